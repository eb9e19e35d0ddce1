"""Which documents mirror which threads, so that edits and deletions there reach the vaults."""

from datetime import datetime

from sqlalchemy import Select, bindparam, select, update
from sqlalchemy.orm import Session

from rag.store import documents
from rag.store.tables import DocumentRow, LinkRow, MirrorRow, now

Mirrored = tuple[DocumentRow, MirrorRow]
_FOLLOWED = LinkRow.files_since.is_not(None) | LinkRow.messages_since.is_not(None)


def thread_origin(channel_id: str, thread: str) -> str:
    return f"slack:thread:{channel_id}:{thread}"


def file_origin(file_id: str) -> str:
    return f"slack:file:{file_id}"


def file_id(origin: str) -> str:
    return origin.removeprefix(file_origin("")).partition(documents.MEMBER_MARK)[0]


def _in_channel(channel_id: str) -> Select[DocumentRow, MirrorRow]:
    return select(DocumentRow, MirrorRow).join(MirrorRow).where(MirrorRow.channel_id == channel_id)


def of_thread(session: Session, channel_id: str, thread: str) -> list[Mirrored]:
    query = _in_channel(channel_id).where(MirrorRow.thread == thread)
    return [(document, mirror) for document, mirror in session.execute(query)]


def of_channel(session: Session, channel_id: str) -> list[Mirrored]:
    return [(document, mirror) for document, mirror in session.execute(_in_channel(channel_id))]


def record(session: Session, document_id: int, **values: object) -> None:
    if session.get(DocumentRow, document_id):  # else it was removed meanwhile
        session.merge(MirrorRow(document_id=document_id, **values))


def mark_checked(session: Session, channel_id: str, thread: str) -> None:
    here = update(MirrorRow).filter_by(channel_id=channel_id, thread=thread)
    session.execute(here.where(MirrorRow.checked_at.is_not(None)).values(checked_at=now()))


def unchecked_threads(session: Session, channel_id: str, since: datetime) -> list[str]:
    query = select(MirrorRow.thread).filter_by(channel_id=channel_id).distinct()
    return list(session.scalars(query.where(MirrorRow.checked_at < since)))


# Built once, because it is asked about every message before that is acknowledged.
_A_FOLLOWER = select(LinkRow.vault_id).filter_by(channel_id=bindparam("channel")).where(_FOLLOWED)


def has_followers(session: Session, channel_id: str) -> bool:
    return session.connection().scalar(_A_FOLLOWER, {"channel": channel_id}) is not None


def followers(session: Session, channel_id: str) -> list[LinkRow]:
    """The links through which the channel's files or messages are being added."""
    return list(session.scalars(select(LinkRow).filter_by(channel_id=channel_id).where(_FOLLOWED)))


def channels_to_check(session: Session) -> set[str]:
    mirrored = select(MirrorRow.channel_id).where(MirrorRow.checked_at.is_not(None)).distinct()
    return {
        *session.scalars(mirrored),
        *session.scalars(select(LinkRow.channel_id).where(_FOLLOWED)),
    }


def file_ids(session: Session) -> list[str]:
    """The files that any vault has a copy of."""
    query = select(DocumentRow.origin).where(DocumentRow.origin.startswith(file_origin("")))
    return sorted(set(map(file_id, session.scalars(query))))


def forget_file(session: Session, deleted_id: str) -> None:
    """Removes every copy, in hidden vaults too."""
    query = select(DocumentRow).where(documents.comes_from(file_origin(deleted_id)))
    for document in session.scalars(query).all():
        documents.remove(session, document.vault_id, document.id)


def move_channel(session: Session, old_id: str, new_id: str) -> None:
    for document, mirror in of_channel(session, old_id):
        origin = thread_origin(new_id, mirror.thread)
        if document.kind != "thread":
            mirror.channel_id = new_id
        elif documents.current(session, document.vault_id, origin):
            documents.remove(session, document.vault_id, document.id)
        else:
            document.origin, mirror.channel_id = origin, new_id


def forget_channel(session: Session, channel_id: str) -> None:
    for document, mirror in of_channel(session, channel_id):
        if mirror.checked_at:
            documents.remove(session, document.vault_id, document.id)
