"""Removal at a person's wish, which no refresh may undo."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from rag.store import documents, exclusions, sources
from rag.store.tables import DocumentRow, SourceItemRow, SourceRow, VaultRow


def remove_document(session: Session, vault_id: int, document_id: int) -> None:
    document = session.get(DocumentRow, document_id)
    if not document or document.vault_id != vault_id:
        return
    origin = document.origin
    if document.kind != "annotation":
        exclusions.add(session, vault_id, origin)
    if (source := sources.find(session, vault_id, origin)) and source.kind == "page":
        session.delete(source)
    in_vault = SourceItemRow.source_id.in_(select(SourceRow.id).filter_by(vault_id=vault_id))
    session.execute(delete(SourceItemRow).where(in_vault, SourceItemRow.origin == origin))
    documents.remove(session, vault_id, document_id)
    # A file that was added from a thread would live on as that thread's attachment.
    attached = select(DocumentRow).join(VaultRow).where(VaultRow.hidden)
    for copy in session.scalars(attached.where(DocumentRow.origin == origin)).all():
        documents.remove(session, copy.vault_id, copy.id)
