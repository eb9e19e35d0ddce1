import sqlite3
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from rag import Library, SyncBotError
from rag.core.settings import Settings
from rag.store.tables import Base


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_dotenv_file_is_read_however_it_was_saved(encoding, write, caplog):
    Path(".env").write_bytes("RAG_TOP_K = 3\r\n# Größe\r\nRAG_CHUNK_SIZE=\r\n".encode(encoding))
    with Library() as library:
        vault = library.vault("docs", create=True)
        vault.add(write("a.txt", "The boiler is old."))
        assert (vault.settings.top_k, vault.settings.chunk_size) == (3, 500)
    assert "Chroma" not in caplog.text


def test_a_vault_s_own_value_wins_over_the_environment(monkeypatch):
    monkeypatch.setenv("RAG_TOP_K", "3")
    library = Library()
    library.vault("own", create=True).configure(top_k=5)
    assert [library.vault(name, create=True).settings.top_k for name in ("own", "other")] == [5, 3]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("RAG_TOP_K", "many", "RAG_TOP_K"),
        ("RAG_TOP_K", "0", "top_k"),
        ("RERANK_PROVIDER", "x", "local"),
    ],
)
def test_a_bad_variable_is_named(monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    with pytest.raises(SyncBotError, match=cause):
        Library()


def test_the_migrations_make_the_schema_that_the_code_uses(library):
    with library._engine.db.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_data_from_a_newer_release_is_refused(home):
    Library().close()
    with sqlite3.connect(home / "syncbot.db") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SyncBotError, match="newer SyncBot"):
        Library()


def test_a_damaged_database_is_named_and_left_alone(home):
    home.mkdir()
    (home / "syncbot.db").write_bytes(b"not a database" * 100)
    with pytest.raises(SyncBotError, match=r"syncbot\.db can't be opened"):
        Library()
    assert (home / "syncbot.db").read_bytes() == b"not a database" * 100


def test_choices_are_read_in_any_letter_case(monkeypatch):
    monkeypatch.setenv("SYNCBOT_LOG_FORMAT", "JSON")
    settings = Settings.load()
    assert settings.syncbot_log_format == "json"
    assert settings.retrieval({"rerank_provider": "Local"}).rerank_provider == "local"
