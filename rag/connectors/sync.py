"""Adds what the operator names, registers and refreshes sources, and records how that went."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from rag.connectors import slack_export
from rag.connectors.base import Connector
from rag.connectors.confluence import Confluence
from rag.connectors.folder import Folder
from rag.connectors.git import Git
from rag.connectors.notion import Notion
from rag.connectors.rclone import Rclone
from rag.connectors.remote import NOT_OFFERED, RemoteConnector
from rag.connectors.web.crawl import Page, Site
from rag.core.errors import SyncBotError, UnreadableError
from rag.core.people import Person
from rag.core.progress import Progress
from rag.core.results import Addition
from rag.core.settings import Settings
from rag.core.text.encoding import clean
from rag.engine import Engine
from rag.ingest import files, indexer, intake
from rag.jobs import queue
from rag.store import documents, sources, vaults
from rag.store.tables import SourceRow, now

_KEYWORD_SECONDS = 10.0
CONNECTORS: dict[str, Connector] = {
    connector.kind: connector
    # What someone types is of the first kind that takes it. A site has to be asked for.
    for connector in (
        Git(),
        Rclone(),
        Notion(),
        Confluence(),
        Page(),
        Site(),
        Folder(),
    )
}

REMOTE = {kind: each for kind, each in CONNECTORS.items() if isinstance(each, RemoteConnector)}

_RETRY_INTERVAL = timedelta(hours=1)
LONGEST_TITLE = 300


def connector_for(given: str, *, site: bool = False) -> Connector:
    found = next(each for each in CONNECTORS.values() if each.takes(given))
    return CONNECTORS[Site.kind] if site and found.kind == Page.kind else found


def location_of(given: str) -> str:
    return connector_for(given).location(given)


def offered(settings: Settings) -> list[str]:
    """The connections that a vault's owner may choose from."""
    return [location for each in REMOTE.values() for location in each.offered(settings)]


def within_offer(settings: Settings, offer: str, folder: str) -> str:
    """The location of a folder in one of those."""
    if offer not in offered(settings):
        raise UnreadableError(NOT_OFFERED)
    connector = REMOTE[connector_for(offer).kind]
    if folder and not connector.has_folders:
        raise UnreadableError("it has no folders to choose from. Leave the folder empty.")
    return connector.below(offer, folder)


def register(
    engine: Engine,
    vault_id: int,
    kind: str,
    given: str,
    title: str | None = None,
    description: str | None = None,
    author: Person | None = None,
    author_name: str | None = None,
) -> int:
    """Without an `author` it is the operator's. A title or description left out stays as it is."""
    connector = CONNECTORS[kind]
    location = connector.location(given)
    with engine.db.write() as session:
        vaults.get(session, vault_id)
        source = sources.find(session, vault_id, location)
        held = documents.current(session, vault_id, location)
        adders = {each.author_id for each in (source, held[0] if held else None) if each}
        if author and adders - {author.user_id}:
            # Taking it over would borrow the login of whoever added it.
            raise SyncBotError("Someone else has added that address. Remove it first to change it.")
        source = source or SourceRow(vault_id=vault_id, location=location, kind=kind)
        source.kind = Site.kind if source.kind == Site.kind else kind
        source.author_workspace, source.author_id = author or (None, None)
        source.author_name, source.due_at = author_name, now() + _RETRY_INTERVAL
        _label(source, title, description)
        session.add(source)
        session.flush()
        documents.lift_exclusion(session, vault_id, location)
        if connector.is_costly:
            sources.retry_failed(session, source.id)
        elif title is not None or description is not None or not connector.is_one_document:
            # Asked for by hand, so even what seems unchanged or unreadable is looked at.
            sources.update_items(session, source.id, etag=None, last_modified=None)
        return source.id


def relabel(engine: Engine, source_id: int, title: str, description: str) -> None:
    """It stays its author's. The next refresh puts the new words into its document."""
    with engine.db.write() as session:
        _label(sources.get(session, source_id), title, description)
        sources.update_items(session, source_id, etag=None, last_modified=None)


def _label(source: SourceRow, title: str | None, description: str | None) -> None:
    if title is not None:
        source.title = " ".join(clean(title).split())[:LONGEST_TITLE]
    if description is not None:
        source.description = clean(description).strip()


def refresh(engine: Engine, source_id: int, password: str | None = None) -> Iterator[Addition]:
    """Gives each page's or file's outcome. Stopped at any point, it goes on from there.

    It raises `RetryLater` when the source asks for a pause.
    """
    with engine.db.read() as session:
        source = sources.get(session, source_id)
    try:
        yield from CONNECTORS[source.kind].refresh(engine, source, password)
    except UnreadableError as error:
        yield _failed(engine, source, str(error))
        return
    with engine.db.write() as session:
        source = sources.get(session, source_id)
        source.refreshed_at, source.due_at = now(), now() + _interval(engine, source)
        source.failure = None
        if failed := sources.items(session, source_id, "failed"):
            source.failure = (
                f"{len(failed):,} of its {sources.count_items(session, source_id):,} items "
                f"can't be read, such as {failed[0].origin}: {failed[0].failure}"
            )
        source.failure_told &= bool(failed)


def _interval(engine: Engine, source: SourceRow) -> timedelta:
    interval = timedelta(hours=engine.settings.syncbot_refresh_hours)
    return min(interval, CONNECTORS[source.kind].longest_interval)


def _failed(engine: Engine, source: SourceRow, cause: str) -> Addition:
    described = CONNECTORS[source.kind].after_failure(engine, source)
    with engine.db.write() as session:
        row = sources.get(session, source.id)
        has_text = bool(row.refreshed_at or sources.count_items(session, row.id, "read"))
        if has_text or documents.current(session, row.vault_id, row.location):
            # The longer it has been failing, the less often it is tried.
            wait = _interval(engine, row) if row.failure else _RETRY_INTERVAL
            row.failure, row.due_at = cause, now() + min(wait, _interval(engine, row))
        else:  # most likely a typing error, and there is nothing to keep
            session.delete(row)
            vaults.mark_unpurged(session, row.vault_id)
            return intake.failure(source.location, cause)
    kept = "The last good text is kept." if has_text else "Its title and description were added."
    return Addition(
        name=source.location,
        status="failed",
        document_id=described.document_id if described else None,
        message=f"{cause} {kept}",
    )


@dataclass(frozen=True)
class Options:
    password: str | None = None
    title: str | None = None
    description: str | None = None
    site: bool = False
    sync: bool = False
    private_channels: Sequence[str] = ()


def add(
    engine: Engine, vault_id: int, given: Iterable[str | Path], options: Options, progress: Progress
) -> list[Addition]:
    return _collect(engine, vault_id, _add(engine, vault_id, given, options, progress))


def refresh_vault(engine: Engine, vault_id: int, progress: Progress) -> list[Addition]:
    with engine.db.read() as session:
        ids = [source.id for source in sources.of_vault(session, vault_id)]
    results = (each for id_ in ids for each in _refresh_patiently(engine, id_, None, progress))
    return _collect(engine, vault_id, results)


def is_remote(given: str | Path) -> bool:
    return isinstance(given, str) and not connector_for(given).is_local


def _collect(engine: Engine, vault_id: int, work: Iterator[Addition]) -> list[Addition]:
    """Makes what has been read searchable along the way, and lets people in Slack go first."""
    results, indexed_at = [], time.monotonic()
    for result in work:
        results.append(result)
        if result.status in ("added", "replaced"):
            queue.give_way(engine.db)
        if time.monotonic() - indexed_at > _KEYWORD_SECONDS:
            indexer.index_keywords(engine, vault_id)
            indexed_at = time.monotonic()
    indexer.index_keywords(engine, vault_id)
    return results


def _add(
    engine: Engine, vault_id: int, given: Iterable[str | Path], options: Options, progress: Progress
) -> Iterator[Addition]:
    paths: list[Path] = []
    in_folders: set[Path] = set()
    for each in given:
        path = None if is_remote(each) else Path(each).expanduser()
        if path and slack_export.is_export(path):
            threads = slack_export.import_export(engine, vault_id, path, options.private_channels)
            for done, result in enumerate(threads, 1):
                progress("Importing threads", done, 0)
                yield result
        elif not path or (options.sync and path.is_dir()):
            yield from _follow(engine, vault_id, str(each), options, progress)
        elif path.is_dir():
            listing = files.list_folder(path, skip=engine.home)
            paths += listing.files
            in_folders.update(listing.files)
            yield from listing.left_out
        else:
            paths.append(path)
    yield from files.add_paths(engine, vault_id, paths, in_folders, options.password, progress)


def _follow(
    engine: Engine, vault_id: int, location: str, options: Options, progress: Progress
) -> Iterator[Addition]:
    kind = connector_for(location, site=options.site).kind
    try:
        source_id = register(engine, vault_id, kind, location, options.title, options.description)
    except UnreadableError as error:
        yield intake.failure(files.without_login(location), error)
    else:
        yield from _refresh_patiently(engine, source_id, options.password, progress)


def _refresh_patiently(
    engine: Engine, source_id: int, password: str | None, progress: Progress
) -> Iterator[Addition]:
    """There is no job to put back here, so it sits out a rate limit itself."""
    told: set[tuple[str, int | None]] = set()
    done, total = 0, 0
    while True:
        earlier = set(told)
        try:
            for result in refresh(engine, source_id, password):
                if (result.name, result.document_id) in earlier:
                    continue
                told.add((result.name, result.document_id))
                if (done := done + 1) > total:
                    with engine.db.read() as session:
                        total = max(done, sources.count_items(session, source_id))
                progress("Reading sources", done, total)
                yield result
            return
        except queue.RetryLater as wait:
            progress("Waiting, as the source has asked", done, 0)
            time.sleep(wait.seconds)
