"""The data folder, which holds everyone's documents and notes and so is its owner's alone."""

import stat
from contextlib import suppress
from pathlib import Path

from rag.core.errors import SyncBotError
from rag.core.settings import Settings

BACKUPS = "backups"


def home_of(settings: Settings) -> Path:
    return settings.syncbot_home.expanduser().absolute()


def backups_of(settings: Settings) -> Path:
    return (settings.syncbot_backup_folder or home_of(settings) / BACKUPS).expanduser().absolute()


def database_url(settings: Settings) -> str | None:
    url = settings.syncbot_database_url
    return url.get_secret_value() if url else None


def make_private(home: Path, database_file: Path | None) -> None:
    """Creates both if need be. SQLite gives its log the mode of the database file."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    _close_to_others(home)
    if database_file:
        # Only if it is new: closing any descriptor drops this process's SQLite locks on it.
        if not database_file.exists():
            database_file.touch(mode=0o600)
        _close_to_others(database_file)


def unusable(home: Path, error: OSError) -> SyncBotError:
    return SyncBotError(
        f"The data folder {home} can't be used: {error.strerror}. "
        "Set SYNCBOT_HOME to a folder that you may write to."
    )


def _close_to_others(path: Path) -> None:
    mode = path.stat().st_mode
    # A sticky folder, such as /tmp, is other people's too. `doctor` reports what stays open.
    if mode & 0o077 and not mode & stat.S_ISVTX:
        with suppress(PermissionError):
            path.chmod(stat.S_IMODE(mode) & ~0o077)
