"""Offers: things that the bot will do if the right person presses a button."""

import secrets
from typing import Any

from sqlalchemy import or_, select, update
from sqlalchemy.orm import Session

from rag.store.tables import OfferRow


def make(session: Session, kind: str, payload: dict[str, Any]) -> str:
    offer = OfferRow(id=secrets.token_urlsafe(16), kind=kind, payload=payload)
    session.add(offer)
    return offer.id


def find(session: Session, offer_id: str) -> OfferRow | None:
    return session.get(OfferRow, offer_id)


def take(session: Session, offer_id: str, job_key: str) -> bool:
    """True for one job only, however often that job is tried."""
    free = or_(OfferRow.taken_by.is_(None), OfferRow.taken_by == job_key)
    claim = update(OfferRow).where(OfferRow.id == offer_id, free).values(taken_by=job_key)
    return session.scalar(claim.returning(OfferRow.id)) is not None


def withdraw_those_with_text(session: Session) -> None:
    """An offer keeps a person's words under "text". All its other values are ids."""
    for offer in session.scalars(select(OfferRow)).all():
        if "text" in offer.payload:
            session.delete(offer)
