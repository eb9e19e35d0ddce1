"""Two machines with no shared disk, and servers that fail. These run with --servers only."""

import secrets
import signal
import time
from contextlib import contextmanager

import chromadb
import pytest
from sqlalchemy import select, text

from rag import Library, SyncBotError
from rag.core import health
from rag.core.errors import StorageUnavailable
from rag.index import remote
from rag.operations import upkeep
from rag.operations.upkeep import Follower
from rag.store import locks, offers, vaults, vectors
from rag.store.tables import OfferRow

pytestmark = pytest.mark.usefixtures("fast_models", "postgres_url", "chroma_url")
BOILER = "The boiler is serviced by Warmhaus."


def eventually(holds):
    deadline = time.monotonic() + 90
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def machine(home):
    with Library(home) as library:
        follower = Follower(library._engine)
        follower.start()
        try:
            yield library
        finally:
            follower.stop()


@pytest.fixture
def there(tmp_path, vault, monkeypatch):
    """The vault, as another machine has it."""
    monkeypatch.setattr(remote, "_CHECK_SECONDS", 0.2)
    with machine(tmp_path / "there") as library:
        yield library.vault("docs")
    health.worked(remote.SUBJECT)


def in_chroma(vault):
    """How many vectors the server has for it. None unless they are exactly those of SQL."""
    with vault._engine.db.read() as session:
        row = vaults.named(session, vault.name)
        count = vectors.count_up_to(session, row, 10**6)
    differences = vault._engine.vectors.compare(row)
    return None if differences is None or any(differences.values()) else count


def found_by(vault, query):
    stages = vault.search(query).stages
    return [[hit.document for hit in stages[stage]] for stage in ("keyword", "vector")]


def test_another_machine_follows_an_addition_a_removal_and_a_purge(
    library, vault, there, write, chroma
):
    def tokens_there():
        return {path.stem for path in there._engine.keyword_root.iterdir()}

    client = chromadb.HttpClient(chroma.url)
    foreign = client.create_collection(f"{secrets.token_hex(12)}-{secrets.token_hex(6)}").name
    vault.add(write("boiler.txt", BOILER), wait=False)
    eventually(lambda: in_chroma(vault) == 1)  # the other machine has embedded it
    assert found_by(there, "boiler") == found_by(vault, "boiler") == [["boiler.txt"]] * 2
    assert not (there._engine.home / "chroma").exists()

    [old] = tokens_there()
    vault.remove("boiler.txt")
    assert not there.search("boiler").passages
    library.purge()
    eventually(lambda: old not in tokens_there() and in_chroma(vault) == 0)
    names = [collection.name for collection in client.list_collections()]
    assert foreign in names and not any(name.startswith(old) for name in names)


def test_sql_stands_in_for_a_chroma_server_that_dies_and_comes_back_empty(
    library, vault, there, write, chroma, caplog
):
    vault.add(write("boiler.txt", BOILER))
    chroma.lose_data()
    vault.add(write("lift.txt", "The lift is inspected by Hochwerk."))
    assert [names[0] for names in found_by(there, "lift")] == ["lift.txt"] * 2
    eventually(lambda: "SYNCBOT_CHROMA_URL" in health.current().get(remote.SUBJECT, ""))
    with pytest.raises(SyncBotError, match="Chroma server could not delete"):
        library.purge()

    chroma.start()
    eventually(lambda: in_chroma(there) == 2)
    assert remote.SUBJECT not in health.current()
    assert "Chroma server is out of order" in caplog.text
    assert "Chroma server works again" in caplog.text


def test_a_chroma_server_that_hangs_is_given_up_on(vault, write, chroma):
    vault.add(write("boiler.txt", BOILER))
    assert in_chroma(vault) == 1
    chroma.process.send_signal(signal.SIGSTOP)
    try:
        assert found_by(vault, "boiler") == [["boiler.txt"]] * 2
        assert "Timeout" in vault._engine.vectors.server.fault.cause
    finally:
        chroma.process.send_signal(signal.SIGCONT)
        health.worked(remote.SUBJECT)


def test_a_dead_database_is_named_and_needs_no_restart(vault, there, write, postgres, postgres_url):
    vault.add(write("boiler.txt", BOILER))
    postgres.stop()
    for use in (lambda: there.search("boiler"), Library):
        with pytest.raises(StorageUnavailable, match="SYNCBOT_DATABASE_URL") as raised:
            use()
        assert postgres_url.split(":")[2].partition("@")[0] not in str(raised.value)
    postgres.start()
    vault.add(write("lift.txt", "The lift is inspected by Hochwerk."), wait=False)
    eventually(lambda: in_chroma(vault) == 2)


def test_what_postgres_would_refuse_is_taken(library, vault, write):
    vault.add(write("boiler.txt", BOILER))
    assert "Warmhaus" in vault.ask("Who services\0 the boiler?").text
    with pytest.raises(SyncBotError, match="no vault named"):
        library.vault("a\0b")
    for reference in ("a\0b", 2**40, str(2**31)):
        with pytest.raises(SyncBotError, match="no document"):
            vault.document(reference)
    with library._engine.db.write() as session:
        offer = offers.make(session, "any", {"text": "a\0 \\u0000 \ud800 \U0001f600"})
        stored = session.scalar(select(OfferRow.payload["text"].as_string()).filter_by(id=offer))
    assert stored == "a\ufffd \\u0000 \ufffd \U0001f600"
    upkeep.tidy(library._engine)
    record = f'{{"_id": "{secrets.token_hex(4000)}", "text": "The roof is flat."}}'
    assert [each.status for each in vault.add(write("corpus.jsonl", record))] == ["added"]


def test_a_bad_address_or_database_is_refused_with_its_remedy(postgres, postgres_url):
    with pytest.raises(SyncBotError, match="encoding=UTF8"):
        Library(syncbot_database_url=postgres.new_database("ENCODING LATIN1 TEMPLATE template0"))
    with pytest.raises(SyncBotError, match="does not exist"):
        Library(syncbot_database_url=f"{postgres_url}x")
    with pytest.raises(SyncBotError, match="SYNCBOT_CHROMA_URL must be"):
        Library(syncbot_chroma_url="127.0.0.1:8000")


def test_a_lock_outlasts_the_servers_patience_and_its_loss_is_noticed(postgres_url):
    impatient = f"{postgres_url}?options=-c%20idle_in_transaction_session_timeout%3D200"
    with Library(syncbot_database_url=impatient) as library:
        db = library._engine.db
        with locks.hold(db, "work"):
            time.sleep(0.6)
            with locks.attempt(db, "work") as taken_twice:
                assert not taken_twice
        holders = "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory'"
        with pytest.raises(StorageUnavailable), locks.hold(db, "work"), db.read() as session:
            session.execute(text(holders))
