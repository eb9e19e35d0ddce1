"""The people to whom a vault's open questions are put."""

from collections.abc import Iterable

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from rag.people import Person, Role
from rag.store import membership
from rag.store.tables.learning import ExpertRow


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
