"""The asker's side of a request.

Asking only records the question. A job matches it later, so that neither the reply nor the time
that it takes can tell whether anyone was reached.
"""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError, SyncBotError
from rag.core.people import Person
from rag.engine import Engine
from rag.notes import ledger, matches
from rag.notes.ledger import Action
from rag.notes.matches import MOST_OWNERS, IsColleague, Match
from rag.notes.records import Event, Findable, Inquiry, InquiryState, RequestState
from rag.query.message import checked_query
from rag.store.tables import now
from rag.store.tables.notes import AuditRow, InquiryRow, NoteRow, PieceRow, RequestRow

LIFETIME = timedelta(days=7)
QUESTIONS_A_DAY = 10
REQUESTS_A_DAY_TO_ONE_OWNER = 10
WAITING_FROM_ONE_ASKER = 3
"""With those withdrawn that day, so that one asker can't use up an owner's day."""
_DAY = timedelta(days=1)


class TooManyQuestions(SyncBotError):
    """The asker's own cap. It counts questions, whether they reached anyone or not."""


def ask(engine: Engine, asker: Person, question: str, named: Sequence[str] = ()) -> Inquiry:
    """To the `named`, who come from `who_may_know`; or, with none, to anyone who may know."""
    question = checked_query(question)
    same = {"workspace": asker.workspace, "asker": asker.user_id}
    same |= {"question_key": ledger.key_of(question), "state": InquiryState.WAITING}
    with engine.db.write() as session:
        if not (row := session.scalar(select(InquiryRow).filter_by(**same))):
            _check_cap(session, asker)
            row = InquiryRow(**same, question=question, named=[], closes_at=now() + LIFETIME)
            session.add(row)
            session.flush()
            ids = {"workspace": row.workspace, "asker": row.asker, "inquiry_id": row.id}
            session.add(AuditRow(action=Action.ASKED, **ids))
        wider = (list(dict.fromkeys([*row.named, *named])), row.to_anyone or not named)
        if wider != (row.named, row.to_anyone):
            row.named, row.to_anyone = wider
            row.closes_at = now() + LIFETIME
        row.asks, row.is_sent = row.asks + 1, False  # someone may have written a note meanwhile
        return Inquiry.model_validate(row)


def _check_cap(session: Session, asker: Person) -> None:
    today = (
        select(func.count())
        .select_from(AuditRow)
        .filter_by(workspace=asker.workspace, asker=asker.user_id, action=Action.ASKED)
        .where(AuditRow.at > now() - _DAY)
    )
    if session.execute(today).scalar_one() >= QUESTIONS_A_DAY:
        raise TooManyQuestions(
            f"You have put {QUESTIONS_A_DAY} questions to colleagues within a day, which is the "
            "limit. Try again tomorrow."
        )


def of_asker(engine: Engine, asker: Person, *, waiting_only: bool = False) -> list[Inquiry]:
    """Newest first."""
    query = select(InquiryRow).filter_by(workspace=asker.workspace, asker=asker.user_id)
    query = query.filter_by(state=InquiryState.WAITING) if waiting_only else query
    with engine.db.read() as session:
        rows = session.scalars(query.order_by(InquiryRow.created_at.desc()))
        return [Inquiry.model_validate(row) for row in rows]


def withdraw(engine: Engine, asker: Person, inquiry_id: str) -> None:
    with engine.db.write() as session:
        row = session.get(InquiryRow, inquiry_id)
        if not row or (row.workspace, row.asker) != asker:
            raise NotFoundError("You have no such question waiting.")
        end(session, row, Action.WITHDRAWN)


def end(session: Session, inquiry: InquiryRow, action: Action) -> None:
    """Without a closing message."""
    if inquiry.state == InquiryState.WAITING:
        inquiry.state = InquiryState.CLOSED
    pending = select(RequestRow).filter_by(inquiry_id=inquiry.id, state=RequestState.PENDING)
    for request in session.scalars(pending).all():
        ledger.settle(session, request, RequestState.WITHDRAWN, action)


def send(engine: Engine, inquiry_id: str, is_colleague: IsColleague) -> None:
    """Makes a request of each owner who matches and may be asked. It is safe to repeat."""
    with engine.db.read() as session:
        seen = session.get(InquiryRow, inquiry_id)
    if not seen or seen.is_sent:
        return
    asker, found = Person(seen.workspace, seen.asker), []
    if seen.named:
        named = matches.matches(engine, asker, seen.question, is_colleague, [Findable.NAMED])
        found += [match for match in named if match.owner in seen.named]
    if seen.to_anyone:
        found += matches.matches(engine, asker, seen.question, is_colleague)
    with engine.db.write() as session:
        row = session.get(InquiryRow, inquiry_id)
        if not row or row.state != InquiryState.WAITING:
            return
        for match in found:
            _request(session, row, match)
        row.is_sent = row.asks == seen.asks
        if not found:  # a request that a cap held back has to look like silence
            ledger.close_if_nobody_is_left(session, row)


def _request(session: Session, inquiry: InquiryRow, match: Match) -> None:
    asker, piece = Person(inquiry.workspace, inquiry.asker), session.get(PieceRow, match.piece_id)
    if not piece or not session.get_one(NoteRow, piece.note_id).offered:
        return
    if matches.is_settled(session, asker, inquiry.question, piece):
        return
    recent = select(RequestRow).where(
        RequestRow.workspace == asker.workspace, RequestRow.expires_at > now()
    )
    from_asker = session.scalars(recent.filter_by(asker=asker.user_id)).all()
    same_question = [each for each in from_asker if each.question_key == inquiry.question_key]
    if any(each.inquiry_id == inquiry.id and each.owner == match.owner for each in same_question):
        return
    if len({match.owner, *(each.owner for each in same_question)}) > MOST_OWNERS:
        return
    to_owner, since = [each for each in from_asker if each.owner == match.owner], now() - _DAY
    waiting = [each for each in to_owner if each.state == RequestState.PENDING]
    taken_back = [r for r in to_owner if r.state == RequestState.WITHDRAWN and r.created_at > since]
    text_key = ledger.key_of(piece.text)
    is_a_repeat = any(each.text_key == text_key for each in waiting)
    today = recent.filter_by(owner=match.owner).where(
        RequestRow.created_at > since, RequestRow.state != RequestState.MERGED
    )
    if not is_a_repeat and (
        len(waiting) + len(taken_back) >= WAITING_FROM_ONE_ASKER
        or len(session.scalars(today).all()) >= REQUESTS_A_DAY_TO_ONE_OWNER
    ):
        return
    request = RequestRow(
        workspace=asker.workspace,
        asker=asker.user_id,
        owner=match.owner,
        inquiry_id=inquiry.id,
        note_id=piece.note_id,
        question_key=inquiry.question_key,
        text=None if is_a_repeat else piece.text,
        text_key=text_key,
        state=RequestState.MERGED if is_a_repeat else RequestState.PENDING,
        expires_at=inquiry.closes_at,
    )
    session.add(request)
    session.flush()
    if not is_a_repeat:
        ledger.log(session, Action.REQUESTED, request)
        ledger.notify(session, Event.REQUEST, request)
