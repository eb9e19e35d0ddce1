"""Offers: things that the bot will do if the right person presses a button."""

import hashlib
import json
import secrets
from typing import Any

from sqlalchemy import or_, select, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from rag.store.tables import OfferRow, now


def make(session: Session, kind: str, payload: dict[str, Any]) -> str:
    offer = OfferRow(id=secrets.token_urlsafe(16), kind=kind, payload=payload)
    session.add(offer)
    return offer.id


def id_of(kind: str, payload: dict[str, Any]) -> str:
    """For an offer that anyone may press any number of times, and that so needs one row only."""
    return hashlib.sha256(json.dumps([kind, payload], sort_keys=True).encode()).hexdigest()[:32]


def put(session: Session, offer_id: str, kind: str, payload: dict[str, Any]) -> None:
    """In place of any offer with that id."""
    dialect = sqlite if session.get_bind().dialect.name == "sqlite" else postgresql
    values = {"kind": kind, "payload": payload, "created_at": now()}
    insert = dialect.insert(OfferRow).values(id=offer_id, **values)
    session.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))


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
