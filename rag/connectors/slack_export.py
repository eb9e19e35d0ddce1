"""Imports a standard Slack workspace export, from its ZIP or its folder."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo, is_zipfile

from rag import readers
from rag.connectors.threads import KIND, Post, Thread, order, parse, save_thread
from rag.core.errors import UnreadableError
from rag.core.results import Addition
from rag.engine import Engine
from rag.ingest import intake
from rag.readers.zipped import blocks
from rag.store import membership, mirrors
from rag.store.tables import FactRow

OWN_USER_FACT = "bot user"
_PUBLIC, _PRIVATE = "channels.json", ("groups.json", "mpims.json", "dms.json")
_USERS = ("users.json", "org_users.json")
# An export doesn't name its workspace's address. This one leads a member there.
_ANY_WORKSPACE = "https://slack.com"
_UTF8_NAME = 0x800
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, RecursionError)

Files = dict[str, Callable[[], bytes]]


class _Channel(NamedTuple):
    id: str
    folder: str
    private: bool


def is_export(path: Path) -> bool:
    with suppress(OSError, BadZipFile):
        if path.is_dir():
            return (path / _PUBLIC).is_file() and any((path / name).is_file() for name in _USERS)
        if path.suffix.lower() == ".zip" and path.is_file() and is_zipfile(path):
            with _opened(path) as files:
                return _PUBLIC in files and any(name in files for name in _USERS)
    return False


def import_export(
    engine: Engine, vault_id: int, path: Path, private_channels: Collection[str]
) -> Iterator[Addition]:
    named = {name.removeprefix("#") for name in private_channels}
    with _opened(path) as files:
        try:
            channels = _channels(files)
            names = {user["id"]: _name(user) for file in _USERS for user in _listed(files, file)}
        except (UnreadableError, OSError, *_MALFORMED):
            yield intake.failure(path.name, "its lists are damaged. Export the workspace again.")
            return
        for unknown in sorted(named - {name for each in channels for name in each[:2]}):
            yield intake.failure(unknown, "the export has no such channel. Check its name.")
        wanted = [each for each in channels if not each.private or named & {each.id, each.folder}]
        if left_out := len(channels) - len(wanted):
            why = f"{left_out:,} private channels and direct messages. --private NAME adds one."
            yield Addition(name=path.name, status="skipped", message=why)
        for channel in wanted:
            yield from _import_channel(engine, vault_id, files, channel, names)


def _import_channel(
    engine: Engine, vault_id: int, files: Files, channel: _Channel, names: dict[str, str]
) -> Iterator[Addition]:
    with engine.db.read() as session:
        workspace, own = membership.home_workspace(session), session.get(FactRow, OWN_USER_FACT)
    threads: dict[str, dict[str, Post]] = defaultdict(dict)
    # A reply is filed under its own day, so a thread is whole only when all days are read.
    for day in sorted(name for name in files if name.startswith(f"{channel.folder}/")):
        try:
            for raw in _listed(files, day):
                known = (raw.get("user_profile") or {}).get("real_name")
                if known and "user" in raw:
                    names.setdefault(raw["user"], known)
                own_user = own.value if own else None
                if post := parse(raw, lambda id_: names.get(id_, id_), own_user):
                    threads[post.thread][post.ts] = post
        except (UnreadableError, OSError, *_MALFORMED):
            yield intake.failure(day, "it is damaged. Export the workspace again.")
    for ts, by_ts in threads.items():
        with engine.db.read() as session:
            held = mirrors.of_thread(session, channel.id, ts)
        if any(d.vault_id == vault_id and d.kind == KIND and m.checked_at for d, m in held):
            continue  # the copy from the workspace itself is newer
        posts = sorted(by_ts.values(), key=lambda post: order(post.ts))
        thread = Thread(workspace, _ANY_WORKSPACE, channel.id, f"#{channel.folder}", ts)
        if added := save_thread(engine, vault_id, thread, posts, automatic=False):
            if added.document_id and added.status != "unchanged":
                place = {"channel_id": channel.id, "thread": ts, "saved_until": posts[-1].ts}
                with engine.db.write() as session:
                    mirrors.record(session, added.document_id, **place)
            yield added


def _channels(files: Files) -> list[_Channel]:
    return [
        _Channel(
            entry["id"],
            unicodedata.normalize("NFC", entry.get("name") or entry["id"]),
            private=listing != _PUBLIC or bool(entry.get("is_private")),
        )
        for listing in (_PUBLIC, *_PRIVATE)
        for entry in _listed(files, listing)
    ]


def _name(user: dict[str, Any]) -> str:
    profile = user.get("profile") or {}
    return str(profile.get("real_name") or user.get("real_name") or user.get("name") or user["id"])


def _listed(files: Files, name: str) -> list[dict[str, Any]]:
    return list(json.loads(files[name]())) if name in files else []


@contextmanager
def _opened(path: Path) -> Iterator[Files]:
    """The JSON files by their path inside the export. Each is read only when it is needed."""
    if path.is_dir():
        found = [*path.glob("*.json"), *path.glob("*/*.json")]
        yield _rooted({file.relative_to(path).as_posix(): file.read_bytes for file in found})
        return
    with ZipFile(path) as archive:
        yield _rooted({_path(info): partial(_unpack, archive, info) for info in archive.filelist})


def _rooted(files: Files) -> Files:
    """Zipped again by hand, an export lies one folder down."""
    tops = (name.removesuffix(_PUBLIC) for name in files if name.rpartition("/")[2] == _PUBLIC)
    root = min(tops, key=len, default="")
    return {
        unicodedata.normalize("NFC", name.removeprefix(root)): read
        for name, read in files.items()
        if name.startswith(root) and name.endswith(".json") and "/." not in name
    }


def _path(info: ZipInfo) -> str:
    # Slack writes names in UTF-8 without saying so.
    if info.flag_bits & _UTF8_NAME:
        return info.filename
    return info.filename.encode("cp437").decode(errors="replace")


def _unpack(archive: ZipFile, info: ZipInfo) -> bytes:
    readers.check_readable("", info.file_size)
    return b"".join(blocks(archive, info))
