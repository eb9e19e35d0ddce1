"""Loads a person's pieces and shares through their scope. No answer gets such text another way.

As a passage, each has `NOTE` or `SHARE` in place of a document's version, and its id as `section`.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from rag.access import Private, Scope
from rag.notes import phrases, ranking
from rag.results import Passage
from rag.store.tables.notes import KeeperRow, NoteRow, PieceRow, ShareRow

NOTE, SHARE = -1, -2
_NO_PLACE = dict.fromkeys(["title", "page", "page_label", "heading", "first_row", "link"])

Key = tuple[int, int]


class Loaded(NamedTuple):
    passage: Passage
    context: str


def _own(private: Private) -> ColumnElement[bool]:
    workspace, user_id = private.person
    return (NoteRow.workspace == workspace) & (NoteRow.owner == user_id)


def _granted(private: Private) -> ColumnElement[bool]:
    return ShareRow.id.in_(private.share_ids)


def candidates(session: Session, scope: Scope) -> list[ranking.Candidate[Key]]:
    """Newest first, so that the newer of two like notes is preferred."""
    if not scope.private or scope.private.is_empty:
        return []
    shares = select(ShareRow.id, *ranking.columns(ShareRow)).where(_granted(scope.private))
    pieces = select(PieceRow.id, *ranking.columns(PieceRow)).join(NoteRow)
    queries = {
        SHARE: shares.order_by(ShareRow.id.desc()),
        NOTE: pieces.where(_own(scope.private)).order_by(PieceRow.id.desc()),
    }
    return [
        ranking.Candidate((kind, id_), *rest)
        for kind, query in queries.items()
        for id_, *rest in session.execute(query)
    ]


def pieces_of(session: Session, note_id: int) -> list[Key]:
    """In reading order. `passages` gives their text."""
    ids = select(PieceRow.id).filter_by(note_id=note_id).order_by(PieceRow.id)
    return [(NOTE, id_) for id_ in session.scalars(ids)]


def passages(session: Session, scope: Scope, keys: Collection[Key]) -> dict[Key, Loaded]:
    """Those that still exist, and that the scope may read."""
    if not scope.private or not keys:
        return {}
    found: list[Loaded] = []
    pieces = select(PieceRow, NoteRow.file_name, NoteRow.created_at).join(NoteRow)
    pieces = pieces.where(PieceRow.id.in_([id_ for kind, id_ in keys if kind == NOTE]))
    for piece, file_name, at in session.execute(pieces.where(_own(scope.private))):
        name = file_name or phrases.YOUR_NOTE.filled()
        found.append(
            _loaded(piece, kind="note", version=NOTE, document=name, date=at, **piece.place)
        )
    shares = select(ShareRow).where(ShareRow.id.in_([id_ for kind, id_ in keys if kind == SHARE]))
    for share in session.scalars(shares.where(_granted(scope.private))).all():
        owner = session.get(KeeperRow, (share.workspace, share.owner))
        name = phrases.SHARED_BY.filled(name=owner.name if owner else share.owner)
        found.append(
            _loaded(share, kind="share", version=SHARE, document=name, date=share.created_at)
        )
    return {(each.passage.version, each.passage.section): each for each in found}


def _loaded(row: PieceRow | ShareRow, **place: Any) -> Loaded:
    place = {**_NO_PLACE, "unit": "page", **place}
    passage = Passage(
        **place,
        vault=phrases.PRIVATE.filled(),
        document_id=0,
        section=row.id,
        start=0,
        end=len(row.text),
        text=row.text,
        score=1,
    )
    return Loaded(passage, row.context)
