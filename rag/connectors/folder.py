"""Keeps a vault in step with a folder."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rag import readers
from rag.core.errors import UnreadableError
from rag.core.results import Addition
from rag.engine import Engine
from rag.ingest import files, intake
from rag.readers import ocr
from rag.store import documents, sources
from rag.store.tables import SourceItemRow, SourceRow


def refresh_folder(
    engine: Engine, source: SourceRow, password: str | None = None
) -> Iterator[Addition]:
    listing = files.list_folder(Path(source.location), skip=engine.home)
    if not listing.files:
        raise UnreadableError(
            "the folder is missing, empty or closed, so nothing was removed. "
            "Check that its disk is there, or remove the source."
        )
    present = {files.origin_of(path): path for path in listing.files}
    with engine.db.write() as session:
        wanted = [
            each for each in present if not documents.is_excluded(session, source.vault_id, each)
        ]
        sources.add_items(session, source.id, wanted)
        items = sources.items(session, source.id)
    for item in items:
        if item.origin in present:
            yield from _read_if_changed(engine, source, item, present[item.origin], password)
    for origin in sorted(present.keys() - set(wanted)):
        name = files.shown(present[origin].name)
        yield Addition(name=name, status="skipped", message=intake.REMOVED_BY_HAND)
    yield from listing.left_out
    if closed := [each for each in listing.left_out if each.status == "failed"]:
        raise UnreadableError(f"{closed[0].name} can't be listed, so nothing was removed.")
    for gone in (item for item in items if item.origin not in present):
        with engine.db.write() as session:
            row = session.get(SourceItemRow, gone.id)
            names = sources.drop_item(session, source, row) if row else []
        yield from (Addition(name=name, status="removed") for name in names)


def _read_if_changed(
    engine: Engine, source: SourceRow, item: SourceItemRow, path: Path, password: str | None
) -> list[Addition]:
    stamp = None
    with suppress(OSError):  # reading it will say what is wrong
        status = path.stat()
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {_abilities()}"
    if stamp and stamp == item.etag and not password:
        with engine.db.read() as session:
            held = documents.from_origin(session, source.vault_id, item.origin)
        if item.failure:
            return [Addition(name=files.shown(path.name), status="failed", message=item.failure)]
        return [Addition(name=each.name, status="unchanged", document_id=each.id) for each in held]
    with engine.db.read() as session:
        sources.get(session, source.id)  # it may have been removed meanwhile
    results = list(
        files.add_path(engine, source.vault_id, path, password, automatic=True, among_many=True)
    )
    failure = next((each.message for each in results if each.status == "failed"), None)
    with engine.db.write() as session:
        state = "failed" if failure else "read"
        sources.update_item(session, item.id, state=state, failure=failure, etag=stamp)
    return results


def _abilities() -> str:
    """Changes when reading the same file again may give more."""
    return f"{readers.READER_VERSION} {ocr.is_installed()}"
