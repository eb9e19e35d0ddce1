"""What tells one database from another, and a lost database from a new one."""

import secrets
import shlex
from pathlib import Path

from sqlalchemy import Connection, insert, select
from sqlalchemy.exc import DBAPIError

from rag.core.errors import SyncBotError
from rag.store import folder, snapshots
from rag.store.tables import FactRow, VaultRow

_FACT = "installation"
_USED = "used-by-a-database"


def id_of(connection: Connection) -> str | None:
    """It stays the same through backups, restores and moves. Older releases gave few one."""
    return connection.scalar(select(FactRow.value).filter_by(name=_FACT))


def establish(connection: Connection, inherited: str | None = None) -> str:
    if not (found := id_of(connection)):
        found = inherited or secrets.token_hex(8)
        connection.execute(insert(FactRow).values(name=_FACT, value=found))
    return found


def marks(connection: Connection) -> set[object]:
    """Two states of one database share one: its id, or the microsecond when a vault was made."""
    return {id_of(connection), *connection.scalars(select(VaultRow.created_at))} - {None}


def marks_in(file: Path) -> set[object] | None:
    """None if it can't be read."""
    try:
        with snapshots.opened(file) as connection:
            return marks(connection)
    except DBAPIError:
        return None


def note_use(home: Path) -> None:
    if not (home / _USED).exists():
        (home / _USED).touch()


def refuse_if_lost(database: str, home: Path, backups: Path) -> None:
    """For a database that is missing or empty."""
    try:
        found = folder.backups_in(backups)
    except OSError as error:
        raise folder.unreachable(backups, error) from None
    indexes = [*home.glob("keywords/*"), *home.glob("chroma/*")]
    if not (found or indexes or (home / _USED).exists()):
        return
    # A copy from before a restore may be the damaged file that was set aside.
    newest = next((path for _, path in found if marks_in(path) is not None), None)
    way_back = (
        f"`syncbot restore {shlex.quote(str(newest))}` puts the newest backup in its place."
        if newest
        else f"There is no backup in {backups}; `syncbot restore FILE` takes one from elsewhere."
    )
    raise SyncBotError(
        f"The database {database} is missing or empty, but {backups if found else home} shows that "
        f"there was one. Check SYNCBOT_HOME and SYNCBOT_DATABASE_URL. If it is lost, {way_back} "
        "To begin with no data, run `syncbot start-afresh`."
    )
