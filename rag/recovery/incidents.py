"""Makes one incident of a trouble, however many processes see it and however often it flickers."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from rag.recovery.troubles import Trouble
from rag.store.tables import now
from rag.store.tables.operations import IncidentRow

QUIET = timedelta(minutes=30)
"""An incident is over when no process has seen its trouble for this long."""
TIME_TO_TELL = timedelta(minutes=1)
_STILL_SEEN = timedelta(minutes=2)


def record(session: Session, troubles: Iterable[Trouble]) -> list[tuple[Trouble, datetime]]:
    """Gives those that this process is to tell of, each with its beginning.

    If it doesn't call `mark_told` in time, any process is given them again.
    """
    to_tell = []
    for trouble in troubles:
        if not (row := session.get(IncidentRow, trouble.key)):
            row = IncidentRow(key=trouble.key, kind=trouble.kind.value, detail=trouble.detail)
            session.add(row)
            session.flush()
        row.detail, row.seen_at = trouble.detail, now()
        if not row.told and row.tell_at <= now():
            row.tell_at = now() + TIME_TO_TELL
            to_tell.append((trouble, row.opened_at))
    session.execute(delete(IncidentRow).where(IncidentRow.seen_at < now() - QUIET))
    return to_tell


def mark_told(session: Session, trouble: Trouble) -> None:
    session.execute(update(IncidentRow).filter_by(key=trouble.key).values(told=True))


def ongoing(session: Session) -> list[IncidentRow]:
    """What a running process saw just now."""
    query = select(IncidentRow).where(IncidentRow.seen_at > now() - _STILL_SEEN)
    return list(session.scalars(query.order_by(IncidentRow.opened_at)))
