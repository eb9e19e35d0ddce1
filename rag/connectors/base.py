"""What a kind of source has to offer to be kept current. `sync.CONNECTORS` lists the kinds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import filterfalse
from typing import ClassVar, NamedTuple

from sqlalchemy import select

from rag import readers
from rag.core.errors import UnreadableError
from rag.core.results import Addition
from rag.engine import Engine
from rag.ingest import intake
from rag.readers import ocr
from rag.store import documents, sources
from rag.store.tables import DocumentRow, SourceItemRow, SourceRow


class Connector(ABC):
    kind: ClassVar[str]
    """Stored with each source, so it never changes."""
    label: ClassVar[str]
    is_local: ClassVar[bool] = False
    """It is given as a path, and nothing leaves the machine for it."""
    is_costly: ClassVar[bool] = False
    """Adding it again only resumes: what has not changed is not fetched anew."""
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
    note: str | None = None
    """The connector's own. It is stored with the stamp, as the item's `last_modified`."""


class ItemAway(UnreadableError):
    """One item can't be had for now. The refresh goes on, and the next one tries it again."""


class Listing(NamedTuple):
    items: Iterable[Item]
    """From an iterator, each is read as it comes, and `left_out` may grow until its end."""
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
        with engine.db.write() as session:
            is_excluded = documents.exclusions(session, source.vault_id)
            if isinstance(listing.items, Sequence):  # so that progress has a total
                origins = (item.origin for item in listing.items)
                sources.add_items(session, source.id, filterfalse(is_excluded, origins))
            rows = {row.origin: row for row in sources.items(session, source.id)}
            query = select(DocumentRow.origin, DocumentRow.name, DocumentRow.id)
            held = session.execute(query.filter_by(vault_id=source.vault_id))
            unchanged = {o: Addition(name=n, status="unchanged", document_id=i) for o, n, i in held}
        present = set()
        for item in listing.items:
            if item.origin in present:
                continue
            present.add(item.origin)
            row = rows.get(item.origin)
            if not row and is_excluded(item.origin):
                yield Addition(name=item.name, status="skipped", message=intake.REMOVED_BY_HAND)
            elif password or not (row and item.stamp and row.etag == stored_stamp(item.stamp)):
                yield from _read(engine, source, item)
            elif row.failure:
                yield Addition(name=item.name, status="failed", message=row.failure)
            elif item.origin in unchanged:
                yield unchanged[item.origin]
            else:  # an archive, or something without text
                inside = item.origin + documents.MEMBER_MARK
                yield from (each for o, each in unchanged.items() if o.startswith(inside))
        yield from listing.left_out
        if closed := [each for each in listing.left_out if each.status == "failed"]:
            raise UnreadableError(f"{closed[0].name} can't be listed, so nothing was removed.")
        for gone in (row for row in rows.values() if row.origin not in present):
            with engine.db.write() as session:
                row = session.get(SourceItemRow, gone.id)
                names = sources.drop_item(session, source, row) if row else []
            yield from (Addition(name=name, status="removed") for name in names)

    def can_pause(self, engine: Engine, source: SourceRow, last: Addition) -> bool:
        """It starts from the top, so it has to end on something gained."""
        return last.status in ("added", "replaced")


def stored_stamp(stamp: str) -> str:
    """Reading the same bytes again may give more once the readers have changed."""
    return f"{stamp} {readers.READER_VERSION} {ocr.is_installed()}"


def _read(engine: Engine, source: SourceRow, item: Item) -> list[Addition]:
    with engine.db.read() as session:
        row_id = sources.item_id(session, source.id, item.origin)
    if not row_id:  # first, or a crash could leave a document that no source answers for
        with engine.db.write() as session:
            row_id = sources.add_item(session, source.id, item.origin)
    stamp = item.stamp and stored_stamp(item.stamp)
    try:
        results = list(item.add())
    except ItemAway as error:
        results, stamp = [intake.failure(item.name, error)], None
    failure = next((each.message for each in results if each.status == "failed"), None)
    outcome = {"state": "failed" if failure else "read", "failure": failure}
    with engine.db.write() as session:
        sources.update_item(session, row_id, etag=stamp, last_modified=item.note, **outcome)
    return results
