"""Vault records, their change log, and what people did to them."""

import difflib
import secrets
import unicodedata
from collections.abc import Collection, Iterable
from enum import StrEnum, auto

from sqlalchemy import Select, delete, insert, select, update
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError, SyncBotError
from rag.store.tables import ChangeRow, DocumentRow, FactRow, SegmentRow, VaultRow
from rag.store.tables.vaults import EventRow

_PREFIX = "unpurged "


def mark_unpurged(session: Session, vault_id: int) -> None:
    session.merge(FactRow(name=f"{_PREFIX}{vault_id}", value=secrets.token_hex(8)))


def unpurged_marks(session: Session) -> dict[int, str]:
    """By vault id. A deleted vault keeps its mark."""
    rows = session.scalars(select(FactRow).where(FactRow.name.startswith(_PREFIX)))
    return {int(row.name.removeprefix(_PREFIX)): row.value for row in rows}


def clear_unpurged(session: Session, seen: dict[int, str]) -> None:
    """A vault that has been marked again meanwhile stays marked."""
    for vault_id, value in seen.items():
        session.execute(delete(FactRow).filter_by(name=f"{_PREFIX}{vault_id}", value=value))


MAX_NAME_LENGTH = 80


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def find(session: Session, name: str) -> VaultRow | None:
    key = tidy_name(name).casefold()
    return session.scalar(select(VaultRow).where(VaultRow.key == key, ~VaultRow.hidden))


def named(session: Session, name: str) -> VaultRow:
    if vault := find(session, name):
        return vault
    close = difflib.get_close_matches(name, [vault.name for vault in visible(session)], n=1)
    hint = f"Did you mean {close[0]!r}?" if close else "Adding a file to it creates it."
    raise NotFoundError(f"There is no vault named {name!r}. {hint}")


def get(session: Session, vault_id: int) -> VaultRow:
    if vault := session.get(VaultRow, vault_id):
        return vault
    raise NotFoundError("That vault has been deleted.")


def get_all(session: Session, vault_ids: Collection[int]) -> list[VaultRow]:
    """In that order, with one query."""
    rows = session.scalars(select(VaultRow).where(VaultRow.id.in_(vault_ids)))
    found = {vault.id: vault for vault in rows}
    return [found.get(vault_id) or get(session, vault_id) for vault_id in vault_ids]


def visible(session: Session) -> list[VaultRow]:
    return list(session.scalars(select(VaultRow).where(~VaultRow.hidden).order_by(VaultRow.key)))


def check_name(name: str) -> None:
    if not 0 < len(tidy_name(name)) <= MAX_NAME_LENGTH or not tidy_name(name).isprintable():
        raise SyncBotError(f"A vault's name needs 1 to {MAX_NAME_LENGTH} printable characters.")


def create(session: Session, name: str, embedding_model: str) -> VaultRow:
    name = _free_name(session, name)
    return _insert(session, name=name, key=name.casefold(), embedding_model=embedding_model)


def rename(session: Session, vault_id: int, name: str) -> bool:
    """True if the name is a new one."""
    vault = get(session, vault_id)
    before, vault.name = vault.name, _free_name(session, name, vault)
    vault.key = vault.name.casefold()
    return vault.name != before


def _free_name(session: Session, name: str, holder: VaultRow | None = None) -> str:
    check_name(name)
    name = tidy_name(name)
    if find(session, name) not in (None, holder):
        raise SyncBotError(f"The name {name!r} is taken. Choose another.")
    return name


def _thread_key(workspace: str, channel_id: str, thread: str = "") -> str:
    # No name holds a line break, so no name can take this key.
    return f"{workspace}\n{channel_id}\n{thread}"


def of_thread(session: Session, workspace: str, channel_id: str, thread: str) -> VaultRow | None:
    key = _thread_key(workspace, channel_id, thread)
    return session.scalar(select(VaultRow).where(VaultRow.key == key))


def create_for_thread(
    session: Session, workspace: str, channel_id: str, thread: str, embedding_model: str
) -> VaultRow:
    key = _thread_key(workspace, channel_id, thread)
    return _insert(
        session, name="this thread", key=key, hidden=True, embedding_model=embedding_model
    )


def move_threads(session: Session, workspace: str, old_channel: str, new_channel: str) -> None:
    old = _thread_key(workspace, old_channel)
    moved = select(VaultRow).where(VaultRow.key.startswith(old, autoescape=True))
    for vault in session.scalars(moved).all():
        thread = vault.key.removeprefix(old)
        if not of_thread(session, workspace, new_channel, thread):
            vault.key = _thread_key(workspace, new_channel, thread)


def _insert(session: Session, **fields: object) -> VaultRow:
    vault = VaultRow(token=secrets.token_hex(12), **fields)
    session.add(vault)
    session.flush()
    return vault


def remove(session: Session, vault_id: int) -> None:
    session.execute(delete(DocumentRow).where(DocumentRow.vault_id == vault_id))
    session.execute(delete(VaultRow).where(VaultRow.id == vault_id))
    mark_unpurged(session, vault_id)


def set_model(session: Session, vault: VaultRow, model: str, chosen_by: str | None) -> None:
    """Vectors that the vault has go on serving until the new model's are whole."""
    embedded = select(SegmentRow.chunk_id).filter_by(model=vault.embedding_model)
    embedded = embedded.join(DocumentRow, DocumentRow.version_id == SegmentRow.version_id)
    if session.scalar(embedded.where(DocumentRow.vault_id == vault.id).limit(1)) is None:
        vault.embedding_model = model
    vault.next_embedding_model = None if model == vault.embedding_model else model
    vault.model_chosen_by = chosen_by
    log_change(session, vault.id, [])


def log_change(
    session: Session, vault_id: int, document_ids: Iterable[int], *, vectors_only: bool = False
) -> None:
    """Raises the vault's revision, in the transaction that made the change."""
    revision = session.scalar(
        update(VaultRow)
        .where(VaultRow.id == vault_id)
        .values(revision=VaultRow.revision + 1)
        .returning(VaultRow.revision)
    )
    change = {"vault_id": vault_id, "revision": revision, "vectors_only": vectors_only}
    if rows := [change | {"document_id": document_id} for document_id in document_ids]:
        session.execute(insert(ChangeRow), rows)


def changes(vault_id: int, since: int) -> Select[int]:
    """The ids of the documents that were added, changed, embedded or removed after a revision."""
    query = select(ChangeRow.document_id).filter_by(vault_id=vault_id)
    return query.where(ChangeRow.revision > since)


def changed_documents(
    session: Session, vault_id: int, since: int, *, with_vectors: bool
) -> list[int]:
    query = changes(vault_id, since)
    if not with_vectors:
        query = query.where(~ChangeRow.vectors_only)
    return sorted(session.scalars(query.distinct()))


class Deed(StrEnum):
    CREATED = auto()
    RENAMED = auto()
    TOOK_OVER = auto()
    MADE_VIEWER = auto()
    MADE_CONTRIBUTOR = auto()
    MADE_OWNER = auto()
    REMOVED_MEMBER = auto()
    LINKED = auto()
    UNLINKED = auto()
    OPENED = auto()
    CLOSED = auto()
    OPENED_TO_EVERYONE = auto()
    CLOSED_TO_EVERYONE = auto()
    REMOVED_DOCUMENT = auto()
    REMOVED_SOURCE = auto()
    SUPERSEDED = auto()
    RESTORED = auto()
    MADE_OFFICIAL = auto()
    MADE_UNOFFICIAL = auto()


def record_event(
    session: Session, vault_id: int, actor: str, deed: Deed, subject: object = ""
) -> None:
    session.add(EventRow(vault_id=vault_id, actor=actor, deed=deed.value, subject=str(subject)))


def latest_events(session: Session, vault_id: int, most: int) -> list[EventRow]:
    query = select(EventRow).filter_by(vault_id=vault_id).order_by(EventRow.id.desc())
    return list(session.scalars(query.limit(most)))
