"""The schema's versions, and the way from one to the next."""

from functools import cache

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from rag.core.errors import SyncBotError


class NewerDataError(SyncBotError):
    def __init__(self, version: str) -> None:
        super().__init__(
            f"This data was written by a newer SyncBot (schema {version}) and was left "
            "untouched. Upgrade SyncBot to open it."
        )


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", "rag.store:migrations")
    return config


@cache
def versions() -> tuple[str, ...]:
    """Oldest first."""
    scripts = ScriptDirectory.from_config(_config()).walk_revisions()
    return tuple(script.revision for script in scripts)[::-1]


def version_of(connection: Connection) -> str | None:
    """None if there are no tables yet. A version that this release doesn't know is refused."""
    version = MigrationContext.configure(connection).get_current_revision()
    if version and version not in versions():
        raise NewerDataError(version)
    return version


def allow_pauses(connection: Connection) -> None:
    """PostgreSQL would end a transaction that waits for other work, or only holds a lock."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(
            "SELECT set_config(name, '0', true) FROM pg_settings "
            "WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')"
        )


def upgrade(connection: Connection, to: str = "head") -> None:
    """All steps are in the caller's transaction, so a crash leaves the old version whole."""
    config = _config()
    config.attributes["connection"] = connection
    command.upgrade(config, to)
