"""The asker's side of a request: which colleagues' notes may answer, and asking them.

A match gives ids, and no word of any note.
"""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError, SyncBotError
from rag.core.people import Person
from rag.engine import Engine
from rag.notes import ledger, search
from rag.notes.ledger import Action
from rag.notes.records import Event, Findable, Inquiry, InquiryState, RequestState
from rag.query.message import checked_query
from rag.store.tables import now
from rag.store.tables.notes import AuditRow, InquiryRow, KeeperRow, NoteRow, PieceRow, RequestRow

MOST_OWNERS = 3
THRESHOLD = 0.55
_FINDABLE = (Findable.NAMED, Findable.UNNAMED)
_WITH_A_DIGIT = re.compile(r" ?\b\w*\d\w*")

_Key = tuple[str, int]
IsColleague = Callable[[str], bool]
"""Whether a user is a full member of the workspace now."""
LIFETIME = timedelta(days=7)
QUESTIONS_A_DAY = 10
REQUESTS_A_DAY_TO_ONE_OWNER = 10
WAITING_FROM_ONE_ASKER = 3
"""With those withdrawn that day, so that one asker can't use up an owner's day."""
_DAY = timedelta(days=1)


class Match(NamedTuple):
    owner: str
    piece_id: int
    confidence: float
    signs: search.Signs


def who_may_know(
    engine: Engine, asker: Person, question: str, is_colleague: IsColleague
) -> list[str]:
    """Those whom the asker may be told of. No one else's notes have any bearing on the result."""
    found = matches(engine, asker, question, is_colleague, [Findable.NAMED])
    return [match.owner for match in found]


def matches(
    engine: Engine,
    asker: Person,
    question: str,
    is_colleague: IsColleague,
    findable: Collection[Findable] = _FINDABLE,
) -> list[Match]:
    """Each owner's best piece, for the few surest owners."""
    best: dict[str, Match] = {}
    for match in nearest(engine, asker, question, is_colleague, findable):
        if match.confidence >= THRESHOLD:
            best.setdefault(match.owner, match)
    with engine.db.read() as session:
        pieces = {match: session.get(PieceRow, match.piece_id) for match in best.values()}
        return [
            match
            for match, piece in pieces.items()
            if piece and not is_settled(session, asker, question, piece)
        ][:MOST_OWNERS]


def nearest(
    engine: Engine,
    asker: Person,
    question: str,
    is_colleague: IsColleague,
    findable: Collection[Findable] = _FINDABLE,
) -> list[Match]:
    """Surest first, however unsure."""
    question = checked_query(question)
    # A hint that came for "Is the code 4711?" and for no other figure would give the code away.
    wording = question if Findable.UNNAMED in findable else _WITH_A_DIGIT.sub("", question)
    if not is_colleague(asker.user_id) or not re.search(r"\w", wording):
        return []
    with engine.db.read() as session:
        rows = session.execute(
            select(NoteRow.owner, PieceRow.id, *search.columns(PieceRow))
            .join(NoteRow)
            .join(KeeperRow, KeeperRow.user_id == NoteRow.owner)
            .where(NoteRow.workspace == asker.workspace, KeeperRow.workspace == asker.workspace)
            .where(NoteRow.owner != asker.user_id, NoteRow.offered)
            .where(func.coalesce(KeeperRow.findable, Findable.UNNAMED).in_(findable))
            .order_by(PieceRow.id.desc())
        ).all()
    candidates = [search.Candidate((owner, id_), *rest) for owner, id_, *rest in rows]
    near = _among_colleagues(engine, wording, candidates, is_colleague)
    with engine.db.read() as session:
        ids = [each.key[1] for each in near]
        pieces = {p.id: p for p in session.scalars(select(PieceRow).where(PieceRow.id.in_(ids)))}
    options = [
        (each, search.Text(piece.context, piece.text))
        for each in near
        if (piece := pieces.get(each.key[1]))
    ]
    hits = search.judge(engine, wording, options)
    return [Match(*hit.key, hit.confidence, hit.signs) for hit in hits]


def _among_colleagues(
    engine: Engine,
    question: str,
    candidates: list[search.Candidate[_Key]],
    is_colleague: IsColleague,
) -> list[search.Shortlisted[_Key]]:
    """Only the few owners who come near the top are looked up."""
    while True:
        near = search.shortlist(engine, question, candidates)
        gone = {owner for owner in {each.key[0] for each in near} if not is_colleague(owner)}
        if not gone:
            return near
        candidates = [each for each in candidates if each.key[0] not in gone]


def is_settled(session: Session, asker: Person, question: str, piece: PieceRow) -> bool:
    """The asker has this text already, or was refused it, in whatever words they asked."""
    owner = select(NoteRow.owner).filter_by(id=piece.note_id).scalar_subquery()
    refused = RequestRow.state.in_([RequestState.DECLINED, RequestState.REVOKED])
    same_text = RequestRow.text_key == ledger.key_of(piece.text)
    same_ask = (RequestRow.question_key == ledger.key_of(question)) & (
        RequestRow.note_id == piece.note_id
    )
    earlier = (
        select(RequestRow.id)
        .filter_by(workspace=asker.workspace, asker=asker.user_id, owner=owner)
        .where(
            refused & (same_text | same_ask) | (RequestRow.state == RequestState.SHARED) & same_text
        )
    )
    return session.scalar(earlier.limit(1)) is not None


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
        named = matches(engine, asker, seen.question, is_colleague, [Findable.NAMED])
        found += [match for match in named if match.owner in seen.named]
    if seen.to_anyone:
        found += matches(engine, asker, seen.question, is_colleague)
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
    if is_settled(session, asker, inquiry.question, piece):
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
