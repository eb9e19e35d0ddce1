"""A file that is added under a name that the vault has: another document, or a new edition?

Only a person can tell. Both are kept until one says that the newer replaces the older.
"""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from rag.core.errors import NotFoundError
from rag.store import documents, vaults
from rag.store.tables import DocumentRow, MirrorRow, SourceItemRow, SourceRow, VersionRow, now

_FROM_THE_NEWER = ("version_id", "origin", "name", "written_at")
_AUTHOR = ("author_workspace", "author_id", "author_name")


def older_namesakes(session: Session, document_id: int) -> list[int]:
    """Without those that a source keeps current, as it would bring them back."""
    if not (new := session.get(DocumentRow, document_id)):
        return []
    query = select(DocumentRow).filter_by(vault_id=new.vault_id, kind="file", name=new.name)
    older = session.scalars(query.where(DocumentRow.version_id < new.version_id))
    followed = select(SourceItemRow.id).join(SourceRow).where(SourceRow.vault_id == new.vault_id)

    def is_followed(origin: str) -> bool:
        parts = origin.split(documents.MEMBER_MARK)
        holders = [documents.MEMBER_MARK.join(parts[: n + 1]) for n in range(len(parts))]
        return bool(session.scalar(followed.where(SourceItemRow.origin.in_(holders)).limit(1)))

    return sorted(each.id for each in older if not is_followed(each.origin))


def replace(session: Session, old_id: int, new_id: int) -> None:
    """The older keeps its id and annotations, and becomes the newer in all else."""
    if old_id not in older_namesakes(session, new_id):
        raise NotFoundError("One of the two has changed since. Add the file again to choose anew.")
    old, new = session.get_one(DocumentRow, old_id), session.get_one(DocumentRow, new_id)
    values = {name: getattr(new, name) for name in (*_FROM_THE_NEWER, *_AUTHOR)}
    vault_id, old_version, notes = (
        old.vault_id,
        old.version_id,
        documents.annotation_ids(session, [new_id]),
    )
    documents.exclude(session, vault_id, old.origin)  # or a followed channel would bring it back
    session.execute(delete(MirrorRow).filter_by(document_id=old_id))
    session.execute(update(MirrorRow).filter_by(document_id=new_id).values(document_id=old_id))
    session.execute(update(DocumentRow).filter_by(parent_id=new_id).values(parent_id=old_id))
    session.execute(delete(DocumentRow).filter_by(id=new_id))
    renewed = update(DocumentRow).filter_by(id=old_id)
    session.execute(renewed.values(superseded=False, updated_at=now(), **values))
    session.execute(delete(VersionRow).filter_by(id=old_version))
    vaults.log_change(session, vault_id, [old_id, new_id, *notes])
    vaults.mark_unpurged(session, vault_id)
