"""Adds whatever the operator names, however much it is: files, folders, exports and addresses."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rag.connectors import slack_export, sync
from rag.core.errors import UnreadableError
from rag.core.progress import Progress
from rag.core.results import Addition
from rag.engine import Engine
from rag.ingest import files, indexer, intake
from rag.jobs import queue
from rag.store import sources

_KEYWORD_SECONDS = 10.0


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


def refresh(engine: Engine, vault_id: int, progress: Progress) -> list[Addition]:
    with engine.db.read() as session:
        ids = [source.id for source in sources.of_vault(session, vault_id)]
    results = (each for id_ in ids for each in _refresh(engine, id_, None, progress))
    return _collect(engine, vault_id, results)


def is_remote(given: str | Path) -> bool:
    return isinstance(given, str) and not sync.connector_for(given).is_local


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
    for done, path in enumerate(paths):
        progress("Reading", done, len(paths))
        yield from files.add_path(
            engine, vault_id, path, options.password, progress, among_many=path in in_folders
        )
    if paths:
        progress("Reading", len(paths), len(paths))


def _follow(
    engine: Engine, vault_id: int, location: str, options: Options, progress: Progress
) -> Iterator[Addition]:
    kind = sync.connector_for(location, site=options.site).kind
    try:
        source_id = sync.register(
            engine, vault_id, kind, location, options.title, options.description
        )
    except UnreadableError as error:
        yield intake.failure(files.without_login(location), error)
    else:
        yield from _refresh(engine, source_id, options.password, progress)


def _refresh(
    engine: Engine, source_id: int, password: str | None, progress: Progress
) -> Iterator[Addition]:
    """There is no job to put back here, so it sits out a rate limit itself."""
    told: set[tuple[str, int | None]] = set()
    done, total = 0, 0
    while True:
        earlier = set(told)
        try:
            for result in sync.refresh(engine, source_id, password):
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
