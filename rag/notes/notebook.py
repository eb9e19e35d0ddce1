"""A person's notes: keeping, editing, listing and deleting them, and whether they may be found."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError, SyncBotError, UnreadableError
from rag.core.people import Person
from rag.core.text.encoding import clean
from rag.core.text.layout import Layout
from rag.core.text.terms import detect_language
from rag.core.text.units import is_row
from rag.engine import Engine
from rag.ingest import intake
from rag.notes import ledger
from rag.notes.ledger import Action
from rag.notes.pieces import embed_waiting, embedder, of_message, of_section, searchable
from rag.notes.records import Findable, Note, RequestState
from rag.readers import archive
from rag.readers.base import Reading, Upload
from rag.store.tables.notes import KeeperRow, NoteRow, PieceRow, RequestRow


def keeper_row(session: Session, person: Person) -> KeeperRow:
    if not (row := session.get(KeeperRow, person)):
        session.add(row := KeeperRow(**person._asdict()))
    return row


def findable(engine: Engine, person: Person) -> Findable:
    with engine.db.read() as session:
        row = session.get(KeeperRow, person)
    return Findable(row.findable) if row and row.findable else Findable.UNNAMED


def set_findable(engine: Engine, person: Person, how: Findable) -> None:
    with engine.db.write() as session:
        row = keeper_row(session, person)
        row.findable, row.asked_at = how, row.asked_at or "chosen"


def is_first(
    engine: Engine, person: Person, occasion: Literal["told_at", "asked_at"], message: str
) -> bool:
    """True for one message of the person's, however often that one is handled."""
    with engine.db.read() as session:
        first = getattr(session.get(KeeperRow, person), occasion, None)
    if first is None:
        with engine.db.write() as session:
            row = keeper_row(session, person)
            first = getattr(row, occasion) or message
            setattr(row, occasion, first)
    return bool(first == message)


MAX_CHARACTERS = 40_000
MAX_PIECES_OF_A_FILE = 10_000
_EMBED_FIRST_SECONDS = 1.5

Pieces = Sequence[dict[str, Any]]


def remember(engine: Engine, person: Person, name: str, message: str, text: str) -> Note:
    """`message` tells this note from the person's others: the same one again changes nothing."""
    text = _checked(text)
    return _keep(engine, person, name, _of_text(engine, text), message, "", text=text)


def remember_file(
    engine: Engine, person: Person, name: str, message: str, file_id: str, upload: Upload
) -> tuple[Note, str]:
    """Also gives the reader's warnings."""
    if archive.is_archive(upload.name):
        raise UnreadableError(
            "a ZIP can't be a private note. Send its files, or add it to a vault."
        )
    reading = intake.read_upload(engine, upload, private=True)
    pieces = list(_of_file(reading))
    if len(pieces) > MAX_PIECES_OF_A_FILE:
        raise UnreadableError("it is too long for a private note. Split it, or add it to a vault.")
    fields = {"text": "", "file_name": upload.name, "original": upload.data}
    note = _keep(engine, person, name, pieces, message, file_id, **fields)
    return note, " ".join(reading.warnings)


def edit(engine: Engine, person: Person, note_id: int, text: str, as_of: str) -> None:
    """An edit that arrives after a later one is dropped. What was shared stays as it was."""
    text = _checked(text)
    pieces = _of_text(engine, text)
    with engine.db.write() as session:
        row = own(session, person, note_id)
        if as_of <= row.as_of:
            return
        row.text, row.as_of = text, as_of
        session.execute(delete(PieceRow).filter_by(note_id=row.id))
        session.execute(insert(PieceRow), [piece | {"note_id": row.id} for piece in pieces])
        for request in session.scalars(select(RequestRow).filter_by(note_id=row.id)):
            if request.state == RequestState.PENDING:
                ledger.redraw(request)
        ledger.text_was_deleted(session)
    embed_waiting(engine, _EMBED_FIRST_SECONDS)


def notes_of(
    engine: Engine, person: Person, *, message: str | None = None, file_id: str | None = None
) -> list[Note]:
    """Newest first."""
    where = {"workspace": person.workspace, "owner": person.user_id}
    given = {"message": message, "file_id": file_id}
    where |= {name: value for name, value in given.items() if value is not None}
    with engine.db.read() as session:
        rows = session.scalars(select(NoteRow).filter_by(**where).order_by(NoteRow.id.desc()))
        return [Note.model_validate(row) for row in rows]


def get(engine: Engine, person: Person, note_id: int) -> Note:
    with engine.db.read() as session:
        return Note.model_validate(own(session, person, note_id))


def original(engine: Engine, person: Person, note_id: int) -> tuple[str, Upload]:
    """An uploaded file's id and bytes."""
    with engine.db.read() as session:
        row = own(session, person, note_id)
        return row.file_id, Upload(row.file_name or "", row.original or b"")


def set_offered(engine: Engine, person: Person, note_id: int, offered: bool) -> None:
    with engine.db.write() as session:
        own(session, person, note_id).offered = offered


def forget(engine: Engine, person: Person, note_ids: Sequence[int]) -> None:
    """With all that was shared from them. One that is gone already is passed over."""
    with engine.db.write() as session:
        mine = select(NoteRow.id).filter_by(workspace=person.workspace, owner=person.user_id)
        remove(session, session.scalars(mine.where(NoteRow.id.in_(note_ids))).all())
        keeper = session.get(KeeperRow, person)
        if keeper and not keeper.findable and not session.scalar(mine.limit(1)):
            keeper.asked_at = None  # their next note is a first one again


def forget_file(engine: Engine, workspace: str, file_id: str) -> None:
    with engine.db.write() as session:
        copies = select(NoteRow.id).filter_by(workspace=workspace, file_id=file_id)
        remove(session, session.scalars(copies).all())


def remove(session: Session, note_ids: Sequence[int]) -> None:
    if not note_ids:
        return
    for request in session.scalars(
        select(RequestRow).where(RequestRow.note_id.in_(note_ids))
    ).all():
        if request.state in (RequestState.PENDING, RequestState.SHARED):
            ledger.settle(session, request, RequestState.NOTE_GONE, Action.NOTE_DELETED)
        request.text_key = None  # a short note can be guessed from its hash
    session.execute(delete(NoteRow).where(NoteRow.id.in_(note_ids)))
    ledger.text_was_deleted(session)


def own(session: Session, person: Person, note_id: int) -> NoteRow:
    row = session.get(NoteRow, note_id)
    if not row or (row.workspace, row.owner) != person:
        raise NotFoundError("That note has been deleted.")
    return row


def _checked(text: str) -> str:
    text = clean(text).strip()
    if not any(map(str.isalnum, text)):
        raise SyncBotError("The note has no words. Write what you want me to remember.")
    if len(text) > MAX_CHARACTERS:
        raise SyncBotError(
            f"The note has {len(text):,} characters, over the limit of {MAX_CHARACTERS:,}. "
            "Send it as a file instead."
        )
    return text


def _of_text(engine: Engine, text: str) -> Pieces:
    language = detect_language(text)
    pieces = of_message(text, embedder(engine))
    return [searchable(piece, "", language) | {"place": {}} for piece in pieces]


def _of_file(reading: Reading) -> Iterator[dict[str, Any]]:
    language = detect_language("\n".join(section.text for section in reading.sections))
    for section in reading.sections:
        layout = Layout(section.text)
        place = {key: getattr(section, key) for key in ("page", "page_label", "heading", "unit")}
        for span in of_section(section.text):
            text, above = span.of(section.text), layout.at(span.start)
            # Rows mean nothing without their columns' names, so those alone are repeated.
            repeats = is_row(text.partition("\n")[0]) and above.table_header not in text
            header = f"{above.table_header}\n" if repeats else ""
            if section.first_row is not None:
                line = section.text.count("\n", 0, span.start) - header.count("\n")
                place["first_row"] = section.first_row + line
            heading = section.heading or above.heading
            context = "" if heading in text else heading
            yield searchable(header + text, context, language) | {"place": dict(place)}


def _keep(
    engine: Engine,
    person: Person,
    name: str,
    pieces: Pieces,
    message: str,
    file_id: str,
    **fields: Any,
) -> Note:
    origin = {"owner": person.user_id, "message": message, "file_id": file_id}
    origin["workspace"] = person.workspace
    with engine.db.write() as session:
        keeper_row(session, person).name = name
        if not (row := session.scalar(select(NoteRow).filter_by(**origin))):
            session.add(row := NoteRow(**origin, **fields))
            session.flush()
            session.execute(insert(PieceRow), [piece | {"note_id": row.id} for piece in pieces])
        note = Note.model_validate(row)
    embed_waiting(engine, _EMBED_FIRST_SECONDS)
    return note
