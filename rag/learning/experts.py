"""A vault's experts, and the open questions that have been put to them."""

from collections.abc import Iterable

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from rag.core.people import Person, Role
from rag.store import membership
from rag.store.tables import ConversationRow, TurnRow
from rag.store.tables.learning import ExpertRow, ReferralRow


def of_vault(session: Session, vault_id: int) -> list[Person]:
    """One whom the operator named before the bot first connected has no workspace stored."""
    home = membership.home_workspace(session)
    rows = select(ExpertRow).filter_by(vault_id=vault_id).order_by(ExpertRow.user_id)
    return [Person(row.workspace or home, row.user_id) for row in session.scalars(rows)]


def name(session: Session, vault_id: int, people: Iterable[Person]) -> None:
    """In place of those who were named before."""
    session.execute(delete(ExpertRow).filter_by(vault_id=vault_id))
    session.add_all(ExpertRow(vault_id=vault_id, **person._asdict()) for person in set(people))


def owners(session: Session, vault_id: int) -> list[Person]:
    members = membership.members(session, vault_id)
    return sorted(person for person, role in members.items() if role is Role.OWNER)


def may_verify(session: Session, vault_id: int, user_id: str) -> bool:
    people = [*of_vault(session, vault_id), *owners(session, vault_id)]
    return any(person.user_id == user_id for person in people)


def refer(session: Session, turn_id: int, job_key: str) -> bool:
    """True for one job only, however often that job is tried."""
    session.get(TurnRow, turn_id, with_for_update=True)
    if earlier := session.get(ReferralRow, turn_id):
        return earlier.job_key == job_key
    session.add(ReferralRow(turn_id=turn_id, job_key=job_key))
    return True


def latest_referral(session: Session, channel_id: str, thread: str) -> ReferralRow | None:
    query = select(ReferralRow).join(TurnRow).join(ConversationRow)
    here = query.where(ConversationRow.channel_id == channel_id, ConversationRow.thread == thread)
    return session.scalar(here.order_by(ReferralRow.at.desc()).limit(1))
