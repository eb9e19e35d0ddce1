"""Finds which colleagues' notes may answer a question. It gives ids, and no word of any note."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rag.core.people import Person
from rag.engine import Engine
from rag.notes import ledger, search
from rag.notes.records import Findable, RequestState
from rag.query.message import checked_query
from rag.store.tables.notes import KeeperRow, NoteRow, PieceRow, RequestRow

MOST_OWNERS = 3
THRESHOLD = 0.55
_FINDABLE = (Findable.NAMED, Findable.UNNAMED)
_WITH_A_DIGIT = re.compile(r" ?\b\w*\d\w*")

_Key = tuple[str, int]
IsColleague = Callable[[str], bool]
"""Whether a user is a full member of the workspace now."""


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
