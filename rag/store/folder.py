"""The data folder, which holds everyone's documents and notes and so is its owner's alone."""

import errno
import shutil
import stat
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path

from filelock import FileLock, Timeout

from rag.core.errors import SyncBotError, Unavailable
from rag.core.settings import Settings

BACKUPS = "backups"
NIGHTLY = "nightly-????-??-??*.db"
SAFETY_COPIES = ("before-upgrade-from-*.db", "before-restore-*.db")
LOCK_SECONDS = 600.0
"""The longest wait for a lock that another process holds."""
_ANSWER_SECONDS = 10.0

_probes: dict[Path, Future[int]] = {}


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


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Holds a lock among the processes of this machine."""
    file.touch(mode=0o600)  # filelock would keep trying if the file can't be made
    lock = FileLock(file, timeout=LOCK_SECONDS)
    try:
        lock.acquire()
    except Timeout:
        raise still_held(str(file)) from None
    try:
        yield
    finally:
        lock.release()


def still_held(lock: str) -> Unavailable:
    return Unavailable(
        f"The lock {lock} has not been free for {LOCK_SECONDS / 60:.0f} minutes. Try again when "
        "the other work has ended, or stop the SyncBot process that is stuck."
    )


def free_bytes(path: Path) -> int:
    """Call it before using a folder that may be a dead mount, where any call blocks for good."""

    def ask(answer: Future[int]) -> None:
        try:
            answer.set_result(shutil.disk_usage(path).free)
        except OSError as error:
            answer.set_exception(error)

    probe = _probes.get(path)
    if not probe or probe.done():  # so a dead mount costs one thread, however often it is asked
        probe = _probes[path] = Future()
        threading.Thread(target=ask, args=[probe], name="disk", daemon=True).start()
    try:
        return probe.result(_ANSWER_SECONDS)
    except TimeoutError:
        raise TimeoutError(errno.ETIMEDOUT, "its disk does not answer") from None


def exists(path: Path) -> bool:
    """It raises `OSError` for a folder that is out of reach."""
    try:
        free_bytes(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def backups_in(backups: Path) -> list[tuple[datetime, Path]]:
    """Newest first."""
    patterns = (NIGHTLY, "manual-*.db", *SAFETY_COPIES) if exists(backups) else ()
    found = (path for each in patterns for path in backups.glob(each))
    return sorted(
        ((datetime.fromtimestamp(path.stat().st_mtime, UTC), path) for path in found), reverse=True
    )


def unused_name(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem}-{n}") for n in count(2))
    return next(each for each in chain([path], numbered) if not each.exists())


def unreachable(backups: Path, error: OSError) -> SyncBotError:
    return SyncBotError(
        f"The backup folder {backups} can't be read: {error.strerror}. Check it, or set "
        "SYNCBOT_BACKUP_FOLDER to another."
    )


def _close_to_others(path: Path) -> None:
    mode = path.stat().st_mode
    # A sticky folder, such as /tmp, is other people's too. `doctor` reports what stays open.
    if mode & 0o077 and not mode & stat.S_ISVTX:
        with suppress(PermissionError):
            path.chmod(stat.S_IMODE(mode) & ~0o077)
