"""Explicit roles, the links between channels and vaults, and how the bot replies there."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import delete, select, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from rag.core.errors import SyncBotError
from rag.core.people import EVERYONE, Person, Role
from rag.store import mirrors, vaults
from rag.store.tables import ConversationRow, FactRow, LinkRow, MemberRow, ReplyRuleRow, VaultRow


class Listens(StrEnum):
    """Each includes those above it."""

    MENTIONS = "mentions"
    ASKER = "asker"
    """Follow-ups in the bot's threads, from someone who has asked there."""
    THREADS = "threads"
    """Anyone's follow-ups."""
    QUESTIONS = "questions"
    """Any top-level question that it is sure of."""


class Rule(NamedTuple):
    listens: Listens = Listens.MENTIONS
    private: bool = False
    """Only the asker sees a reply."""


def reply_rule(session: Session, workspace: str, channel_id: str) -> Rule:
    row = session.get(ReplyRuleRow, (workspace, channel_id), populate_existing=True)
    return Rule(Listens(row.listens), row.private) if row else Rule()


def set_reply_rule(session: Session, workspace: str, channel_id: str, rule: Rule) -> None:
    is_sqlite = session.get_bind().dialect.name == "sqlite"
    insert = sqlite.insert(ReplyRuleRow) if is_sqlite else postgresql.insert(ReplyRuleRow)
    key = {"workspace": workspace, "channel_id": channel_id}
    values = {"listens": rule.listens.value, "private": rule.private}
    session.execute(
        insert.values(key | values).on_conflict_do_update(index_elements=list(key), set_=values)
    )


def move_reply_rule(session: Session, workspace: str, old_id: str, new_id: str) -> None:
    rule = reply_rule(session, workspace, old_id)
    if rule != Rule() or links_in(session, workspace, new_id):
        set_reply_rule(session, workspace, new_id, rule)
    forget_reply_rule(session, workspace, old_id)


def forget_reply_rule(session: Session, workspace: str, channel_id: str) -> None:
    session.execute(delete(ReplyRuleRow).filter_by(workspace=workspace, channel_id=channel_id))


def home_workspace(session: Session) -> str:
    """The workspace that the bot serves; empty until it has connected once."""
    fact = session.get(FactRow, "workspace")
    return fact.value if fact else ""


def claim_workspace(session: Session, workspace: str) -> None:
    """Gives the links and roles that the operator made beforehand to the bot's workspace."""
    check_workspace(session, workspace)
    session.merge(FactRow(name="workspace", value=workspace))
    for table in (LinkRow, MemberRow, ReplyRuleRow):
        session.execute(update(table).where(table.workspace == "").values(workspace=workspace))


def check_workspace(session: Session, workspace: str) -> None:
    if (known := home_workspace(session)) not in ("", workspace):
        raise SyncBotError(
            f"This data folder belongs to the workspace {known}, but SLACK_BOT_TOKEN is for "
            f"{workspace}. Use that workspace's token, or set another SYNCBOT_HOME."
        )


def set_role(session: Session, vault_id: int, person: Person, role: Role | None) -> None:
    if person.user_id == EVERYONE and role not in (None, Role.VIEWER):
        raise SyncBotError(
            "Everyone can only be a viewer. To let people add to the vault, give each a role, or "
            "link a channel that they are in."
        )
    if role:
        session.merge(MemberRow(vault_id=vault_id, role=role.value, **person._asdict()))
    elif member := session.get(MemberRow, (vault_id, *person)):
        session.delete(member)


def members(session: Session, vault_id: int) -> dict[Person, Role]:
    """Those who have a role of their own."""
    named = select(MemberRow).where(MemberRow.vault_id == vault_id, MemberRow.user_id != EVERYONE)
    return {Person(row.workspace, row.user_id): Role(row.role) for row in session.scalars(named)}


def is_open_to_everyone(session: Session, vault_id: int) -> bool:
    row = select(MemberRow.role).filter_by(vault_id=vault_id, user_id=EVERYONE)
    return session.scalar(row) is not None


def linked_channels(session: Session, workspace: str) -> set[str]:
    return set(session.scalars(select(LinkRow.channel_id).filter_by(workspace=workspace)))


def owners_by_vault(session: Session) -> dict[int, set[str]]:
    """The user ids, for each vault that has an owner."""
    found: dict[int, set[str]] = {}
    for row in session.scalars(select(MemberRow).filter_by(role=Role.OWNER.value)):
        found.setdefault(row.vault_id, set()).add(row.user_id)
    return found


def link(session: Session, vault_id: int, workspace: str, channel_id: str) -> LinkRow:
    row = session.get(LinkRow, (vault_id, workspace, channel_id))
    if not row:
        # Channels that were linked before this default have no rule, and keep to mentions.
        has_rule = session.get(ReplyRuleRow, (workspace, channel_id))
        if not has_rule and not links_in(session, workspace, channel_id):
            set_reply_rule(session, workspace, channel_id, Rule(Listens.ASKER))
        row = LinkRow(vault_id=vault_id, workspace=workspace, channel_id=channel_id)
        session.add(row)
    return row


def unlink(session: Session, vault_id: int, workspace: str, channel_id: str) -> bool:
    row = session.get(LinkRow, (vault_id, workspace, channel_id))
    if row:
        session.delete(row)
    return row is not None


def links_of(session: Session, vault_id: int) -> list[LinkRow]:
    return list(session.scalars(select(LinkRow).where(LinkRow.vault_id == vault_id)))


def links_in(session: Session, workspace: str, channel_id: str) -> list[tuple[VaultRow, LinkRow]]:
    rows = session.execute(
        select(VaultRow, LinkRow)
        .join(LinkRow)
        .where(LinkRow.workspace == workspace, LinkRow.channel_id == channel_id)
        .order_by(VaultRow.key)
    )
    return [(vault, row) for vault, row in rows]


def move_channel(session: Session, workspace: str, old_id: str, new_id: str) -> None:
    for vault, row in links_in(session, workspace, old_id):
        moved = link(session, vault.id, workspace, new_id)
        moved.open_to_guests, moved.agreed_readers = row.open_to_guests, row.agreed_readers
        moved.files_since, moved.messages_since = row.files_since, row.messages_since
        session.delete(row)
    mirrors.move_channel(session, old_id, new_id)
    move_reply_rule(session, workspace, old_id, new_id)
    vaults.move_threads(session, workspace, old_id, new_id)
    begun_since = select(ConversationRow.thread).where(ConversationRow.channel_id == new_id)
    session.execute(
        update(ConversationRow)
        .where(ConversationRow.workspace == workspace, ConversationRow.channel_id == old_id)
        .where(ConversationRow.thread.not_in(begun_since))
        .values(channel_id=new_id)
    )


def forget_channel(session: Session, workspace: str, channel_id: str) -> None:
    mirrors.forget_channel(session, channel_id)
    forget_reply_rule(session, workspace, channel_id)
    session.execute(
        delete(LinkRow).where(LinkRow.workspace == workspace, LinkRow.channel_id == channel_id)
    )
