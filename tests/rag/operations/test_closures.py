"""A restore opens nothing again that has been closed since the backup."""

import shutil
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from rag import Library
from rag.core.people import EVERYONE, Person, Role
from rag.core.results import Answer
from rag.learning import experts
from rag.notes import inquiries, notebook, requests, shares
from rag.notes.records import Findable
from rag.operations import backups, checkup, personal_data, tuning
from rag.store import conversations, membership, sources, tokens, vaults
from rag.store.conversations import Conversation
from rag.store.tables import (
    DocumentRow,
    LinkRow,
    MemberRow,
    ReplyRuleRow,
    SourceRow,
    TurnRow,
    VaultRow,
    now,
)
from rag.store.tables.learning import ExpertRow, TuningRow
from rag.store.tables.notes import KeeperRow, NoteRow, ShareRow

AL, BO, CY = (Person("T1", name) for name in ("UAL", "UBO", "UCY"))
EVERYBODY = Person("T1", EVERYONE)
THREAD = Conversation("T1", "C1", "1.0", "")


def state(engine):
    columns = {
        "roles": (MemberRow.user_id, MemberRow.role),
        "links": (LinkRow.channel_id, LinkRow.open_to_guests),
        "experts": (ExpertRow.user_id,),
        "private replies": (ReplyRuleRow.channel_id, ReplyRuleRow.private),
        "connections": (SourceRow.location,),
        "tunings": (TuningRow.id,),
        "shares": (ShareRow.text,),
        "notes": (NoteRow.text, NoteRow.offered),
        "findable": (KeeperRow.user_id, KeeperRow.findable),
        "questions": (TurnRow.question,),
        "attachments": (DocumentRow.name,),
    }
    with engine.db.read() as session:
        found = {name: set(session.execute(select(*each))) for name, each in columns.items()}
        return found | {"tokens": {row.name for row in tokens.listing(session)}}


@pytest.fixture
def team(library, filled, tmp_path):
    engine, vault_id = library._engine, filled._row().id
    with engine.db.write() as session:
        membership.claim_workspace(session, "T1")
        for person in (AL, BO, CY):
            membership.set_role(session, vault_id, person, Role.OWNER)
            tokens.issue(session, person.user_id, person.user_id, read_only=False)
        membership.set_role(session, vault_id, EVERYBODY, Role.VIEWER)
        experts.name(session, vault_id, [AL, BO])
        session.add(SourceRow(vault_id=vault_id, kind="notion", location="notion:1", due_at=now()))
        session.add(TuningRow(vault_id=vault_id, cases=0, report={}))
        for channel in ("C1", "C2", "C3"):
            membership.link(session, vault_id, "T1", channel).open_to_guests = True
        for n in (1, 2):
            answer = Answer.model_construct(status="not_found", citations=[], passages=[])
            conversations.record(session, THREAD, f"{n}.0", "UAL", f"Question {n}?", answer)
    texts = ["The door code is 4711.", "My bike is red.", "Rent is due."]
    notes = [notebook.remember(engine, BO, "Bo", text, text) for text in texts]
    notebook.remember(engine, CY, "Cy", "1", "I am leaving.")
    inquiries.send(engine, inquiries.ask(engine, AL, "What is the door code?").id, lambda _: True)
    requests.share(engine, BO, requests.to_owner(engine, BO)[0].id)
    backup = backups.back_up(engine.settings, tmp_path / "copy.db")
    return SimpleNamespace(engine=engine, vault_id=vault_id, notes=notes, backup=backup)


def close_one_of_each(team):
    engine, before = team.engine, state(team.engine)
    shares.revoke(engine, BO, shares.given(engine, BO)[0].id)
    personal_data.erase(engine, CY)
    tuning.undo(engine, team.vault_id)
    notebook.forget(engine, BO, [team.notes[1].id])
    notebook.set_offered(engine, BO, team.notes[2].id, False)
    notebook.set_findable(engine, BO, Findable.OFF)
    with engine.db.write() as session:
        tokens.revoke(session, tokens.listing(session, "UAL")[0].id)
        membership.set_role(session, team.vault_id, AL, None)
        membership.set_role(session, team.vault_id, CY, Role.VIEWER)
        membership.unlink(session, team.vault_id, "T1", "C1")
        membership.link(session, team.vault_id, "T1", "C2").open_to_guests = False
        membership.set_role(session, team.vault_id, EVERYBODY, None)
        experts.name(session, team.vault_id, [BO])
        membership.set_reply_rule(session, "T1", "C3", membership.Rule(private=True))
        sources.remove(session, session.scalar(select(SourceRow)))
        conversations.forget_turn(session, "T1", "C1", "1.0")
    for role in (None, Role.OWNER):  # closed, and opened again
        with engine.db.write() as session:
            membership.set_role(session, team.vault_id, BO, role)
    after = state(engine)
    assert [name for name in before if before[name] == after[name]] == ["attachments"]
    return after


def restored_state(syncbot, *arguments):
    said = syncbot("restore", *arguments)
    assert said.ok, said.err
    with Library() as library:
        return state(library._engine), said.out


def test_the_replaced_database_says_what_was_closed(syncbot, library, team, home):
    expected = close_one_of_each(team)
    library.close()
    shutil.rmtree(home / "backups")
    for _ in range(2):  # the restored database knows it in its turn
        found, said = restored_state(syncbot, team.backup, "--replace")
        assert found == expected
        assert "Shares and requests ended: 1" in said and "People erased: 1 (UCY)" in said
        assert "UAL in docs" in said and "C1 in docs" in said and "not known" not in said


@pytest.mark.embedded
@pytest.mark.parametrize("left", [None, b"noise" * 999])
def test_without_it_the_record_beside_the_backups_does(syncbot, library, team, home, left):
    expected = close_one_of_each(team)
    library.close()
    (home / "syncbot.db").write_bytes(left) if left else (home / "syncbot.db").unlink()
    [record] = (home / "backups").glob("closures-*")
    assert b"4711" not in record.read_bytes() and b"Question" not in record.read_bytes()
    record.write_bytes(record.read_bytes() + b'\n{"at": "20')  # a crash cut this line short
    found, said = restored_state(syncbot, team.backup, "--replace")
    assert found == expected and str(record) in said and "damaged lines" in said


@pytest.mark.embedded
def test_a_restore_says_when_it_cannot_know(syncbot, library, team, home):
    before = state(team.engine)
    close_one_of_each(team)
    library.close()
    shutil.rmtree(home)
    found, said = restored_state(syncbot, team.backup)
    assert found == before and "not known" in said


def test_going_back_and_forth_loses_nothing_that_was_never_closed(syncbot, library, team):
    close_one_of_each(team)
    notebook.remember(team.engine, CY, "Cy", "2", "I am back.")
    with team.engine.db.write() as session:
        membership.set_role(session, team.vault_id, AL, Role.CONTRIBUTOR)
    latest, later = state(team.engine), backups.back_up(team.engine.settings)
    library.close()
    assert ("UAL", "contributor") in restored_state(syncbot, team.backup, "--replace")[0]["roles"]
    assert restored_state(syncbot, later, "--replace")[0] == latest


def test_a_deleted_vault_comes_back_whole_and_named_unless_that_is_refused(syncbot, library, team):
    before = state(team.engine)
    with team.engine.db.write() as session:
        vaults.remove(session, team.vault_id)
    library.close()
    found, said = restored_state(syncbot, team.backup, "--replace")
    assert found == before and "lift.txt in docs" in said and "--keep-removals" in said
    restored_state(syncbot, team.backup, "--replace", "--keep-removals")
    with Library() as reopened, reopened._engine.db.read() as session:
        assert not session.scalar(select(VaultRow.id))


@pytest.mark.embedded
def test_another_databases_closures_do_not_count(syncbot, library, team, tmp_path):
    with Library(tmp_path / "other") as other:
        other.vault("docs", create=True).set_member("UAL", "owner")
        foreign = backups.back_up(other._engine.settings, tmp_path / "foreign.db")
    close_one_of_each(team)
    library.close()
    assert restored_state(syncbot, foreign, "--replace")[0]["roles"] == {("UAL", "owner")}


def test_a_record_that_cannot_be_written_stops_no_revocation_and_is_reported(library, team, home):
    shutil.rmtree(home / "backups")
    (home / "backups").write_text("in the way")
    close_one_of_each(team)
    assert any("not in the backup folder" in line for _, line in checkup.backup(team.engine))
    (home / "backups").unlink()
    backups.back_up_nightly(team.engine, backups.night_due(team.engine))
    assert not any("not in the backup folder" in line for _, line in checkup.backup(team.engine))
