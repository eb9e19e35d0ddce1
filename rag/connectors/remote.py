"""What the sources behind the operator's credentials share: Git, rclone, Notion and Confluence.

Each of them only lists entries and fetches one. Storing, renaming and linking happen here.
"""

import hashlib
import os
import shutil
import subprocess
import tempfile
import threading
import weakref
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar
from urllib.parse import quote

from cachetools import TTLCache
from sqlalchemy import select

from rag import readers
from rag.connectors.base import Item, ItemAway, ListedConnector, Listing, stored_stamp
from rag.core.errors import UnreadableError
from rag.core.results import Addition
from rag.core.settings import Settings
from rag.core.text.encoding import clean
from rag.engine import Engine
from rag.ingest import files, intake
from rag.jobs.queue import RetryLater
from rag.readers.base import Upload
from rag.store import documents, sources
from rag.store.tables import DocumentRow, SourceItemRow, SourceRow, VersionRow

T = TypeVar("T")

NOT_OFFERED = "it is not on offer. Whoever runs SyncBot can list it in SYNCBOT_CONNECTIONS."

_LONGEST_RUN_SECONDS = 1800
_USUAL_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 60, 3600
_MOST_IDLE_WAITS = 5


class Content(NamedTuple):
    data: bytes
    author: str | None = None
    date: datetime | None = None
    link: str | None = None
    anchors: Callable[[list[str]], list[str]] | None = None
    """Given each section's own heading, gives what follows "#" in its link, or nothing."""


class Entry(NamedTuple):
    origin: str
    name: str
    stamp: str | None
    fetch: Callable[[], Content | None]
    """None if it holds nothing. `Refused` and `ItemAway` are about this entry alone."""
    size: int = 0
    suffix: str = ""
    """For a wiki's page, which is no file: the format that `fetch` gives."""
    note: str | None = None


class Refused(UnreadableError):
    """It has been deleted, or the credentials may not read it."""


class Visit:
    """One refresh. It outlasts the turns of its job, so that nothing is asked for twice."""

    def __init__(self, settings: Settings, source: SourceRow) -> None:
        self.settings, self.source = settings, source
        self.known: dict[str, SourceItemRow] = {}
        self.left_out: list[Addition] = []
        self.memory: dict[Hashable, Any] = {}
        self.idle_waits, self.reached = 0, 0
        self.remark = ""
        """Shown with the source once the listing is whole."""

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self.memory:
            self.memory[key] = make()
        made: T = self.memory[key]
        return made

    def is_due(self, origin: str, stamp: str | None) -> bool:
        return (
            not stamp or origin not in self.known or self.known[origin].etag != stored_stamp(stamp)
        )

    def skip(self, name: str, why: str) -> None:
        self.left_out.append(Addition(name=clean(name), status="skipped", message=why))

    def takes_file(self, path: str) -> bool:
        if not is_document(path) and not _is_hidden(path):
            self.skip(path, "files of this type can't be read.")
        return is_document(path)

    def own_link(self, path: str) -> str | None:
        """By the operator's SYNCBOT_SOURCE_LINKS, for services whose addresses can't be known."""
        links = self.settings.syncbot_source_links
        start = max(filter(self.source.location.startswith, links), key=len, default=None)
        return None if start is None else links[start].replace("{path}", quote(path))

    @cached_property
    def scratch(self) -> Path:
        """Outside the data folder, so that no backup takes what is only passing through."""
        folder = tempfile.mkdtemp(prefix="syncbot-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)


_visits: TTLCache[Hashable, Visit] = TTLCache(64, 2 * _LONGEST_WAIT_SECONDS)
_lock = threading.Lock()


def _key(engine: Engine, source: SourceRow) -> Hashable:
    # Whoever ends a refresh moves `due_at`, in any process. What is remembered is then stale.
    return engine.home, source.id, source.due_at


def _visit(engine: Engine, source: SourceRow) -> Visit:
    key = _key(engine, source)
    with _lock:
        visit = _visits[key] = _visits.get(key) or Visit(engine.settings, source)
    return visit


def _end(engine: Engine, visit: Visit) -> None:
    with _lock:
        _visits.pop(_key(engine, visit.source), None)
    visit.memory.clear()  # it refers back to the visit, which would keep the scratch folder


class RemoteConnector(ListedConnector):
    prefix: ClassVar[str]
    has_folders: ClassVar[bool] = False
    is_costly = True
    longest_interval = timedelta(hours=1)

    @abstractmethod
    def entries(self, visit: Visit) -> Iterable[Entry]:
        """All of them, or else it raises. From an iterator, each is stored as it comes."""

    @abstractmethod
    def check(self, settings: Settings, location: str) -> None:
        """Raises `UnreadableError`, with the mend, unless the connection works."""

    @abstractmethod
    def host(self, settings: Settings, location: str) -> str:
        """Where the requests go."""

    def split(self, location: str) -> tuple[str, list[str]]:
        """The connection, and the steps to the folder in it."""
        return location, []

    def below(self, location: str, folder: str) -> str:
        return location

    def takes(self, given: str) -> bool:
        return given.lstrip().lower().startswith(self.prefix)

    def may_be_offered(self, location: str) -> bool:
        return True

    def offered(self, settings: Settings) -> list[str]:
        """What the operator lets a vault's owner choose from."""
        found = []
        for given in filter(self.takes, settings.syncbot_connections):
            try:
                found.append(self.location(given))
            except UnreadableError:  # `doctor` says what is wrong with it
                continue
        return list(filter(self.may_be_offered, found))

    def offer_above(self, settings: Settings, location: str) -> str:
        connection, folder = self.split(location)
        for offer in sorted(self.offered(settings), key=len, reverse=True):
            other, top = self.split(offer)
            if other == connection and folder[: len(top)] == top:
                return offer
        raise UnreadableError(NOT_OFFERED)

    def refresh(
        self, engine: Engine, source: SourceRow, password: str | None
    ) -> Iterator[Addition]:
        if source.author_id:  # the operator may have withdrawn the offer
            self.offer_above(engine.settings, source.location)
        visit, done = _visit(engine, source), 0
        try:
            for result in super().refresh(engine, source, password):
                done += 1
                yield result
        except RetryLater:
            reached = done + len(visit.memory)
            visit.idle_waits = visit.idle_waits + 1 if reached == visit.reached else 0
            visit.reached = reached
            if visit.idle_waits < _MOST_IDLE_WAITS:
                raise
            _end(engine, visit)
            raise UnreadableError("it keeps limiting requests. Try again later.") from None
        except UnreadableError:
            _end(engine, visit)
            raise
        _end(engine, visit)
        with engine.db.write() as session:
            sources.get(session, source.id).description = visit.remark

    def listing(self, engine: Engine, source: SourceRow, password: str | None) -> Listing:
        visit = _visit(engine, source)
        with engine.db.read() as session:
            visit.known = {row.origin: row for row in sources.items(session, source.id)}
        visit.left_out = []
        entries = self.entries(visit)
        movable: dict[str, str] = {}

        def item(entry: Entry) -> Item:
            add = partial(self._add, engine, source, entry, password, movable)
            return Item(entry.origin, clean(entry.name), entry.stamp, add, entry.note)

        if not isinstance(entries, Sequence):
            return Listing(map(item, entries), visit.left_out)
        if not entries:
            raise UnreadableError(
                "it holds no file that can be read, so nothing was removed. "
                "Check the folder, or remove the source."
            )
        movable |= _by_content(engine, source, visit.known.keys() - {e.origin for e in entries})
        return Listing(list(map(item, entries)), visit.left_out)

    def _add(
        self,
        engine: Engine,
        source: SourceRow,
        entry: Entry,
        password: str | None,
        movable: dict[str, str],
    ) -> list[Addition]:
        name = clean(entry.name)
        try:
            readers.check_readable(name + entry.suffix, entry.size)
        except UnreadableError as error:
            return [intake.failure(name, error)]
        try:
            content = entry.fetch()
        except (Refused, ItemAway) as error:
            self.check(engine.settings, source.location)  # or the fault is not this entry's
            if isinstance(error, Refused):
                _remove(engine, source, entry.origin)
            raise ItemAway(str(error)) from None
        if not content or not content.data.strip():
            return _remove(engine, source, entry.origin)
        if old := movable.pop(hashlib.sha256(content.data).hexdigest(), None):
            with engine.db.write() as session:
                documents.move(session, source.vault_id, old, entry.origin)
        identity = documents.Identity(
            entry.origin,
            name,
            "source" if entry.suffix else "file",
            author_name=content.author and clean(content.author),
            written_at=content.date,
            automatic=True,
        )
        upload = Upload(name + entry.suffix, content.data, password)
        if entry.suffix:  # a title may end in anything
            read = partial(readers.read, upload)
            results = [intake.add_content(engine, source.vault_id, identity, content.data, read)]
        else:
            results = [
                *intake.add_upload(engine, source.vault_id, identity, upload, among_many=True)
            ]
        if content.link:
            for document_id in filter(None, (each.document_id for each in results)):
                _link(engine, source.vault_id, document_id, content)
        return results


def _by_content(engine: Engine, source: SourceRow, origins: set[str]) -> dict[str, str]:
    """A file that goes here and turns up there with the same bytes has been renamed."""
    if not origins:
        return {}
    query = select(VersionRow.content_hash, DocumentRow.origin).join(DocumentRow)
    query = query.where(DocumentRow.vault_id == source.vault_id)
    with engine.db.read() as session:
        return {
            content_hash: origin
            for content_hash, origin in session.execute(query)
            if origin in origins and not sources.held_by_another(session, source, origin)
        }


def _remove(engine: Engine, source: SourceRow, origin: str) -> list[Addition]:
    with engine.db.write() as session:
        names = documents.remove_origin(session, source.vault_id, origin)
    return [Addition(name=name, status="removed") for name in names]


def _link(engine: Engine, vault_id: int, document_id: int, content: Content) -> None:
    with engine.db.write() as session:
        rows = documents.sections(session, vault_id, document_id)
        headings = [(row.heading or "").rpartition(" > ")[2] for row in rows]
        anchors = content.anchors(headings) if content.anchors else [""] * len(rows)
        for row, anchor in zip(rows, anchors, strict=True):
            row.link = f"{content.link}#{anchor}" if anchor else content.link


def is_document(path: str) -> bool:
    """By the rules for a folder on this machine."""
    return files.is_readable(path) and not _is_hidden(path)


def _is_hidden(path: str) -> bool:
    return any(part.startswith(files.NOT_DOCUMENTS) for part in path.split("/"))


def web_page(title: str, body: str) -> bytes:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title>'
    return f"{head}<main><h1>{escape(title)}</h1>{body}</main>".encode(errors="replace")


def steps(folder: str) -> list[str]:
    """A folder as someone typed it. No step of it may lead upwards."""
    found = [step for step in folder.strip().split("/") if step not in ("", ".")]
    if ".." in found or "\\" in folder or not folder.isprintable():
        raise UnreadableError("its folder can't be used. Write it as docs/team, without .. or \\.")
    return found


def run(
    command: Sequence[str], *, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Never pass on what a program prints as an error: it may hold credentials."""
    try:
        return subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            env={**(os.environ if env is None else env), "LC_ALL": "C"},
            timeout=_LONGEST_RUN_SECONDS,
            start_new_session=True,  # without a terminal, it can't wait for a password
        )
    except (FileNotFoundError, PermissionError):
        raise UnreadableError(
            f"the program {command[0]} is not installed. Install it where SyncBot runs, "
            f"as with `apt install {command[0]}`."
        ) from None
    except subprocess.TimeoutExpired:
        raise UnreadableError(
            f"{command[0]} took over {_LONGEST_RUN_SECONDS // 60} minutes. "
            "Try again later, or follow a smaller folder."
        ) from None


def wait_for(retry_after: str | None = None) -> RetryLater:
    asked = int(retry_after) if retry_after and retry_after.isdecimal() else _USUAL_WAIT_SECONDS
    return RetryLater(min(asked, _LONGEST_WAIT_SECONDS))
