"""What a kind of source has to offer to be kept current. `sync.CONNECTORS` lists the kinds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import ClassVar, NamedTuple

from rag import readers
from rag.core.errors import UnreadableError
from rag.core.results import Addition
from rag.engine import Engine
from rag.ingest import intake
from rag.readers import ocr
from rag.store import documents, sources
from rag.store.tables import SourceItemRow, SourceRow


class Connector(ABC):
    kind: ClassVar[str]
    """Stored with each source, so it never changes."""
    label: ClassVar[str]
    is_local: ClassVar[bool] = False
    """It is given as a path, and nothing leaves the machine for it."""
    is_one_document: ClassVar[bool] = False
    takes_a_title: ClassVar[bool] = False
    longest_interval: ClassVar[timedelta] = timedelta.max

    @abstractmethod
    def takes(self, given: str) -> bool:
        """Whether what someone typed has this kind's form."""

    @abstractmethod
    def location(self, given: str) -> str:
        """The one spelling that is stored, without secrets. It may raise `UnreadableError`."""

    @abstractmethod
    def refresh(
        self, engine: Engine, source: SourceRow, password: str | None
    ) -> Iterator[Addition]:
        """Gives each item's outcome, and may be stopped at any of them.

        `UnreadableError` means that the source as a whole has failed.
        """

    @abstractmethod
    def can_pause(self, engine: Engine, source: SourceRow, last: Addition) -> bool:
        """Whether a refresh that is stopped after `last` and begun again gets further."""

    def is_here(self, source: SourceRow) -> bool:
        """False if another machine may reach it, and this one can't."""
        return True

    def after_failure(self, engine: Engine, source: SourceRow) -> Addition | None:
        """Stores what can be kept of a source that failed as a whole."""
        return None


class Item(NamedTuple):
    origin: str
    name: str
    stamp: str | None
    """Differs whenever the content may. With None, it is read every time."""
    add: Callable[[], Iterable[Addition]]
    """Fetches it and gives it to `intake.add_upload`, as `automatic`.

    A failed outcome stands until the stamp changes, so an outage has to raise `UnreadableError`.
    """


class Listing(NamedTuple):
    items: Sequence[Item]
    left_out: Sequence[Addition] = ()
    """One that has failed shows that the listing is not whole, and then nothing is removed."""


class ListedConnector(Connector):
    """For a source that can list all that it has: reads what changed, and removes what is gone."""

    @abstractmethod
    def listing(self, engine: Engine, source: SourceRow, password: str | None) -> Listing:
        """Raises `UnreadableError` rather than give an empty listing for a source that is away."""

    def refresh(
        self, engine: Engine, source: SourceRow, password: str | None
    ) -> Iterator[Addition]:
        listing = self.listing(engine, source, password)
        present = {item.origin: item for item in listing.items}
        with engine.db.write() as session:
            excluded = {o for o in present if documents.is_excluded(session, source.vault_id, o)}
            sources.add_items(session, source.id, (o for o in present if o not in excluded))
            rows = sources.items(session, source.id)
        for row in rows:
            if item := present.get(row.origin):
                yield from _read_if_changed(engine, source, row, item, again=bool(password))
        for origin in sorted(excluded):
            name = present[origin].name
            yield Addition(name=name, status="skipped", message=intake.REMOVED_BY_HAND)
        yield from listing.left_out
        if closed := [each for each in listing.left_out if each.status == "failed"]:
            raise UnreadableError(f"{closed[0].name} can't be listed, so nothing was removed.")
        for gone in (row for row in rows if row.origin not in present):
            with engine.db.write() as session:
                held = session.get(SourceItemRow, gone.id)
                names = sources.drop_item(session, source, held) if held else []
            yield from (Addition(name=name, status="removed") for name in names)

    def can_pause(self, engine: Engine, source: SourceRow, last: Addition) -> bool:
        """It starts from the top, so it has to end on something gained."""
        return last.status in ("added", "replaced")


def _read_if_changed(
    engine: Engine, source: SourceRow, row: SourceItemRow, item: Item, *, again: bool
) -> list[Addition]:
    # Reading the same bytes again may give more once the readers have changed.
    stamp = item.stamp and f"{item.stamp} {readers.READER_VERSION} {ocr.is_installed()}"
    if stamp and stamp == row.etag and not again:
        if row.failure:
            return [Addition(name=item.name, status="failed", message=row.failure)]
        with engine.db.read() as session:
            held = documents.from_origin(session, source.vault_id, item.origin)
        return [Addition(name=each.name, status="unchanged", document_id=each.id) for each in held]
    with engine.db.read() as session:
        sources.get(session, source.id)  # it may have been removed meanwhile
    results = list(item.add())
    failure = next((each.message for each in results if each.status == "failed"), None)
    with engine.db.write() as session:
        state = "failed" if failure else "read"
        sources.update_item(session, row.id, state=state, failure=failure, etag=stamp)
    return results
