"""Closes again, in a backup that is being restored, what has been closed since it was made.

It only ever narrows: what was granted since is lost with the rest.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from rag.connectors import sync
from rag.core.people import Person, Role
from rag.ingest.files import without_login
from rag.notes import ledger, notebook
from rag.notes.ledger import Action
from rag.notes.records import Findable, RequestState
from rag.operations import personal_data, tuning
from rag.store import closures, documents, membership, sources, tokens, vaults
from rag.store.closures import Closure
from rag.store.tables import (
    ConversationRow,
    DocumentRow,
    ExclusionRow,
    LinkRow,
    MemberRow,
    SourceRow,
    TurnRow,
    VaultRow,
    now,
)
from rag.store.tables.learning import ExpertRow, TuningRow
from rag.store.tables.notes import NoteRow, RequestRow
from rag.store.tables.vaults import ClosureRow, TokenRow


@dataclass
class Outcome:
    """Under each heading, a label for each thing. That of a private thing is empty."""

    closed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    back: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """What was removed from the vaults since, and has been left in."""


def apply(session: Session, known: Iterable[Closure], *, keep_removals: bool) -> Outcome:
    own = closures.stored(session.connection()) or []
    seen = set(own)
    new = [each for each in dict.fromkeys(known) if each not in seen]
    last_id = session.scalar(select(func.max(ClosureRow.id))) or 0
    in_order = sorted([*own, *new], key=lambda each: each.at)
    last_words = {(each.kind, each.subject, each.born): each for each in in_order}
    due = [each for each in last_words.values() if each not in seen]

    outcome = Outcome()
    for kind, (heading, close) in _ACCESS.items():
        for closure in (each for each in due if each.kind == kind):
            if (label := close(session, closure)) is not None:
                outcome.closed[heading].append(label)
            session.flush()
    _remove_contents(session, due, outcome, keep_removals)
    # What a connected service has withdrawn since is to go at once, not when its turn comes.
    session.execute(update(SourceRow).where(SourceRow.kind.in_(sync.REMOTE)).values(due_at=now()))

    session.flush()
    session.execute(delete(ClosureRow).where(ClosureRow.id > last_id))  # the triggers' echoes
    if new:
        session.execute(insert(ClosureRow), [each.model_dump() for each in new])
    return outcome


def _row(session: Session, table: Any, closure: Closure) -> Any:
    """After a loss an id may have been given out again, so the time of creation must match too."""
    row = session.get(table, closure.subject if table is RequestRow else int(closure.subject))
    born = row and (row.added_at if table is DocumentRow else row.created_at)
    return row if row and born == closure.born else None


def _person(closure: Closure) -> Person:
    return Person(*closure.subject.split(" ", 1))


def _erase(session: Session, closure: Closure) -> str:
    personal_data.erase_in(session, _person(closure))
    return _person(closure).user_id


def _end_request(session: Session, closure: Closure) -> str | None:
    request = _row(session, RequestRow, closure)
    if not request or request.state not in (RequestState.PENDING, RequestState.SHARED):
        return None
    state = RequestState(closure.state)
    action = Action.NOTE_DELETED if state is RequestState.NOTE_GONE else Action(state.value)
    ledger.settle(session, request, state, action)
    return ""


def _revoke_token(session: Session, closure: Closure) -> str | None:
    token = _row(session, TokenRow, closure)
    return f"#{token.id} of {token.user_id}" if token and tokens.revoke(session, token.id) else None


def _lower_role(session: Session, closure: Closure) -> str | None:
    vault_id, user = closure.subject.split(" ", 1)
    member = session.scalar(select(MemberRow).filter_by(vault_id=int(vault_id), user_id=user))
    if not member or (closure.state and Role(closure.state).includes(Role(member.role))):
        return None
    if closure.state:
        member.role = closure.state
    else:
        session.delete(member)
    return f"{user} in {vaults.get(session, member.vault_id).name}"


def _narrow_link(session: Session, closure: Closure) -> str | None:
    vault_id, channel = closure.subject.split(" ", 1)
    link = session.scalar(select(LinkRow).filter_by(vault_id=int(vault_id), channel_id=channel))
    if not link:
        return None
    if left := closure.state.split():
        link.open_to_guests &= "guests" in left
        link.files_since = link.files_since if "files" in left else None
        link.messages_since = link.messages_since if "messages" in left else None
        if not session.is_modified(link):
            return None
    else:
        session.delete(link)
    return f"{channel} in {vaults.get(session, link.vault_id).name}"


def _unname_expert(session: Session, closure: Closure) -> str | None:
    vault_id, user = closure.subject.split(" ", 1)
    expert = session.scalar(select(ExpertRow).filter_by(vault_id=int(vault_id), user_id=user))
    if closure.state or not expert:
        return None
    session.delete(expert)
    return f"{user} in {vaults.get(session, expert.vault_id).name}"


def _keep_replies_private(session: Session, closure: Closure) -> str | None:
    workspace, channel = closure.subject.split(" ", 1)
    rule = membership.reply_rule(session, workspace, channel)
    if not closure.state or rule.private:
        return None
    membership.set_reply_rule(session, workspace, channel, rule._replace(private=True))
    return channel


def _disconnect(session: Session, closure: Closure) -> str | None:
    """It would go on reading with the operator's login. Connecting it again loses nothing."""
    source = _row(session, SourceRow, closure)
    if not source or source.kind not in sync.REMOTE:
        return None
    label = f"{without_login(source.location)} in {vaults.get(session, source.vault_id).name}"
    sources.remove(session, source)
    return label


def _undo_tuning(session: Session, closure: Closure) -> str | None:
    if not (row := _row(session, TuningRow, closure)):
        return None
    tuning.take_back(session, row)
    return vaults.get(session, row.vault_id).name


def _delete_note(session: Session, closure: Closure) -> str | None:
    if not (note := _row(session, NoteRow, closure)):
        return None
    notebook.remove(session, [note.id])
    return ""


def _withhold_note(session: Session, closure: Closure) -> str | None:
    note = _row(session, NoteRow, closure)
    if closure.state or not (note and note.offered):
        return None
    note.offered = False
    return ""


def _hide_keeper(session: Session, closure: Closure) -> str | None:
    keeper, order = notebook.keeper_row(session, _person(closure)), list(Findable)
    if order.index(Findable(closure.state)) <= order.index(Findable(keeper.findable or "unnamed")):
        return None
    keeper.findable = closure.state
    return ""


def _delete_question(session: Session, closure: Closure) -> str | None:
    if not (turn := _row(session, TurnRow, closure)):
        return None
    where = session.get_one(ConversationRow, turn.conversation_id)
    asker = Person(where.workspace, turn.asker)
    personal_data.reword_question(session, asker, where.channel_id, turn.message, "", "")
    return ""


# In this order, what goes with a person is not counted a second time.
_ACCESS: dict[str, tuple[str, Callable[[Session, Closure], str | None]]] = {
    "findable": ("People made harder to find", _hide_keeper),
    "person": ("People erased", _erase),
    "request": ("Shares and requests ended", _end_request),
    "token": ("Tokens revoked", _revoke_token),
    "role": ("Members removed or demoted", _lower_role),
    "link": ("Channels unlinked or narrowed", _narrow_link),
    "expert": ("Experts no longer named", _unname_expert),
    "replies": ("Channels whose replies are private", _keep_replies_private),
    "source": ("Connections removed", _disconnect),
    "tuning": ("Tunings undone", _undo_tuning),
    "note": ("Notes deleted", _delete_note),
    "offer": ("Notes kept from colleagues", _withhold_note),
    "question": ("Deleted or edited questions erased", _delete_question),
}


def _remove_contents(session: Session, due: list[Closure], outcome: Outcome, keep: bool) -> None:
    """Undoing a removal is a reason to restore. A question's attachment is its asker's affair."""
    tables = {"document": DocumentRow, "source": SourceRow, "vault": VaultRow}
    for kind, table in tables.items():
        for closure in (each for each in due if each.kind == kind):
            if not (row := _row(session, table, closure)):
                continue
            vault = row if table is VaultRow else vaults.get(session, row.vault_id)
            removes = keep or vault.hidden
            if not vault.hidden:
                name = row.location if table is SourceRow else row.name
                label = name if row is vault else f"{name} in {vault.name}"
                heading = f"{kind.capitalize()}s{' removed' * removes}"
                (outcome.closed if removes else outcome.back)[heading].append(label)
            if removes and table is DocumentRow:
                documents.remove(session, vault.id, row.id)
            elif removes and table is SourceRow:
                session.execute(delete(SourceRow).filter_by(id=row.id))
            elif removes:
                vaults.remove(session, vault.id)
    for closure in (each for each in due if keep and each.kind == "exclusion"):
        vault_id, origin_hash = closure.subject.split()
        if session.get(VaultRow, int(vault_id)):
            session.merge(ExclusionRow(vault_id=int(vault_id), origin_hash=origin_hash))
