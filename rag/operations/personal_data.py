"""All that is held about one person: to list, to export, to correct and to erase."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel
from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from rag.access import scopes
from rag.access.scopes import Member
from rag.answers import dialogue
from rag.core.people import Person
from rag.engine import Engine
from rag.learning import feedback
from rag.notes import inquiries, ledger, notebook, pieces, requests, shares
from rag.notes.ledger import Action
from rag.store import conversations, tokens
from rag.store.conversations import Conversation
from rag.store.tables import (
    ConversationRow,
    DocumentRow,
    FormRow,
    JobRow,
    MemberRow,
    OfferRow,
    TurnRow,
    VaultRow,
)
from rag.store.tables.learning import ExpertRow
from rag.store.tables.notes import (
    AuditRow,
    InquiryRow,
    KeeperRow,
    NoteRow,
    NotificationRow,
    PieceRow,
    RequestRow,
    ShareRow,
)

Record = dict[str, Any]

_TOKEN_FACTS = ("name", "created_at", "used_at", "revoked_at")


def held_about(engine: Engine, member: Member) -> dict[str, list[Record]]:
    """It tells an asker no more of a request than their own record does."""
    person = member.person
    with engine.db.read() as session:
        scope = scopes.scope_for(session, member)
    records: dict[str, Sequence[BaseModel]] = {
        "notes": notebook.notes_of(engine, person),
        "shares_given": shares.given(engine, person),
        "shares_received": shares.received(engine, scope),
        "questions_to_colleagues": inquiries.of_asker(engine, person),
        "requests_to_you": requests.to_owner(engine, person),
        "notifications": ledger.notifications_of(engine, person),
    }
    held = {name: [each.model_dump() for each in found] for name, found in records.items()}
    held["settings"] = [{"findable": notebook.findable(engine, person)}]
    with engine.db.read() as session:
        for note in (each for each in held["notes"] if each["file_name"]):
            pieces = select(PieceRow.text).filter_by(note_id=note["id"]).order_by(PieceRow.id)
            note["text"] = "\n\n".join(session.scalars(pieces))
        return held | {
            "questions": list(_questions(session, scope, person)),
            "votes": [
                {"helpful": vote.helpful, "reason": vote.reason, "at": vote.at}
                for vote in feedback.votes_of(session, person)
            ],
            "tokens": [
                {name: getattr(each, name) for name in _TOKEN_FACTS}
                | {"made_by_operator": not each.request_key}
                for each in tokens.listing(session, person.user_id, with_revoked=True)
            ],
            "roles": _roles(session, person),
            "added_to_vaults": _contributions(session, scope, person),
            "audit": _own_trail(session, person),
        }


def erase(engine: Engine, person: Person) -> None:
    """What they added to a vault is the team's and stays, as do roles and the audit trail."""
    with engine.db.write() as session:
        erase_in(session, person)


def erase_in(session: Session, person: Person) -> None:
    workspace, user = person
    shares.end_all(session, person, Action.ERASED)
    own = select(NoteRow.id).filter_by(workspace=workspace, owner=user)
    notebook.remove(session, session.scalars(own).all())
    session.execute(delete(InquiryRow).filter_by(workspace=workspace, asker=user))
    for table in (NotificationRow, KeeperRow):
        session.execute(delete(table).filter_by(workspace=workspace, user_id=user))
    feedback.erase_votes(session, person)
    tokens.erase(session, user)
    for conversation in _conversations(session, person):
        conversations.clear(session, conversation, user)
    session.add(AuditRow(workspace=workspace, action=Action.ERASED, owner=user))
    ledger.text_was_deleted(session)


def reword_question(
    session: Session, asker: Person, channel: str, message: str, old: str, new: str
) -> None:
    """Carries a message's edit to every copy of its words. With no `new`, it was deleted."""
    turns = conversations.turns_from(session, asker.workspace, channel, message)
    wordings = {old, *(turn.question for turn in turns if turn.message == message)} - {"", new}
    if new and not wordings:
        return
    taken_out = set().union(*map(_words, wordings)) - _words(new)
    for turn in turns:
        if turn.message == message and new:
            turn.question = new
            turn.text = None if taken_out & _words(turn.text or "") else turn.text
        elif turn.message == message or (
            not turn.suggested_by and taken_out & _words(turn.question)  # from a button under it
        ):
            session.delete(turn)
    here = select(ConversationRow.id).filter_by(workspace=asker.workspace, channel_id=channel)
    for form in session.scalars(select(FormRow).where(FormRow.conversation_id.in_(here))).all():
        if form.state.get("message") == message:
            session.delete(form)
    with_text = select(OfferRow).where(OfferRow.payload["text"].as_string().is_not(None))
    for offer in session.scalars(with_text).all():
        made = offer.payload
        is_under_it = (made.get("channel"), made.get("ts")) == (channel, message)
        is_theirs = made.get("asker") == asker.user_id and _is_one_of(wordings, made["text"])
        if is_theirs or (is_under_it and not made.get("version")):
            session.delete(offer)
    set_aside = select(JobRow).filter_by(state="failed")
    for job in session.scalars(set_aside.where(JobRow.key.endswith(f":{channel}:{message}"))):
        job.payload, job.notes = {}, {}
    theirs = select(InquiryRow).filter_by(workspace=asker.workspace, asker=asker.user_id)
    for inquiry in session.scalars(theirs).all():
        if _is_one_of(wordings, inquiry.question):
            _reword_inquiry(session, inquiry, new)
    ledger.text_was_deleted(session)


def _reword_inquiry(session: Session, inquiry: InquiryRow, new: str) -> None:
    """What has been shared for it stays shared. Its key stays too, or an edit would lift a cap."""
    if not new:
        inquiries.end(session, inquiry, Action.WITHDRAWN)
    inquiry.question = new or "…"
    for request in session.scalars(select(RequestRow).filter_by(inquiry_id=inquiry.id)).all():
        ledger.redraw(request)
        if share := session.scalar(select(ShareRow).filter_by(request_id=request.id)):
            share.terms = pieces.searchable(share.text, new, share.language)["terms"]
            share.context, share.model, share.vector = new, None, None
    # The reply that brought a share has a turn of its own, under the notification's id.
    told = select(NotificationRow.id).filter_by(inquiry_id=inquiry.id)
    for turn in session.scalars(select(TurnRow).where(TurnRow.message.in_(told))):
        turn.question = inquiry.question


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _is_one_of(wordings: set[str], text: str) -> bool:
    """A copy may have a person's name where the message has their id."""
    for wording in wordings:
        first, *rest = re.split(r"(?<=@)[UW][A-Z0-9]+", " ".join(wording.split()))
        left = " ".join(text.split())
        if not rest and left == first:
            return True
        if rest and left.startswith(first) and all(piece in left for piece in rest):
            return True
    return False


def audit_trail(engine: Engine, user: str | None = None) -> list[Record]:
    """For the operator. Oldest first."""
    query = select(*AuditRow.__table__.columns).order_by(AuditRow.id)
    query = query.where(or_(AuditRow.asker == user, AuditRow.owner == user)) if user else query
    with engine.db.read() as session:
        return [row._asdict() for row in session.execute(query)]


def _conversations(session: Session, person: Person) -> list[Conversation]:
    took_part = ConversationRow.id.in_(
        select(TurnRow.conversation_id).filter_by(asker=person.user_id)
    ) | ConversationRow.id.in_(select(FormRow.conversation_id).filter_by(user_id=person.user_id))
    rows = select(ConversationRow).filter_by(workspace=person.workspace).where(took_part)
    return [
        Conversation(row.workspace, row.channel_id, row.thread, row.reader)
        for row in session.scalars(rows.order_by(ConversationRow.id))
    ]


def _questions(session: Session, scope: scopes.Scope, person: Person) -> Iterator[Record]:
    for conversation in _conversations(session, person):
        for turn in dialogue.replay(session, scope, conversation):
            if turn.asker == person.user_id:
                said = {"question": turn.question, "answer": turn.answer}
                yield {"channel": conversation.channel_id, "at": turn.at} | said


def _roles(session: Session, person: Person) -> list[Record]:
    roles = select(VaultRow.name, MemberRow.role).join(MemberRow).filter_by(**person._asdict())
    expert = select(VaultRow.name).join(ExpertRow).filter_by(**person._asdict())
    found = [*session.execute(roles), *((name, "expert") for name in session.scalars(expert))]
    return [{"vault": name, "role": role} for name, role in found]


def _contributions(session: Session, scope: scopes.Scope, person: Person) -> list[Record]:
    added = (
        select(VaultRow.name.label("vault"), DocumentRow.name, DocumentRow.added_at)
        .join(VaultRow, VaultRow.id == DocumentRow.vault_id)
        .where(DocumentRow.author_id == person.user_id, VaultRow.id.in_(scope.vault_ids))
    )
    return [row._asdict() for row in session.execute(added.order_by(DocumentRow.id))]


def _own_trail(session: Session, person: Person) -> list[Record]:
    """An asker's part of it is that they asked. What became of that is the owners'."""
    theirs = (AuditRow.owner == person.user_id) | (
        (AuditRow.asker == person.user_id) & (AuditRow.action == Action.ASKED)
    )
    rows = select(AuditRow.at, AuditRow.action, AuditRow.asker, AuditRow.owner).where(theirs)
    # The operator can make a token before the workspace is known.
    rows = rows.where(AuditRow.workspace.in_([person.workspace, ""])).order_by(AuditRow.id)
    return [row._asdict() for row in session.execute(rows)]
