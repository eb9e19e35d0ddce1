"""Sources, annotations, threads and table rows.

It only adds tables and nullable columns: rebuilding a table in SQLite would cascade deletes.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_NEW_COLUMNS: list[tuple[str, str, Any]] = [
    ("vaults", "model_chosen_by", sa.Text),
    ("links", "files_since", sa.DateTime),
    ("links", "messages_since", sa.DateTime),
    ("links", "agreed_readers", sa.Text),
    ("versions", "table_row_count", sa.Integer),
    ("documents", "author_name", sa.Text),
    ("documents", "parent_id", sa.Integer),
    ("documents", "parent_page", sa.Integer),
    ("documents", "written_at", sa.DateTime),
]


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def _part_of(table: str, name: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, key, nullable=False)


def upgrade() -> None:
    for table, name, kind in _NEW_COLUMNS:
        op.add_column(table, sa.Column(name, kind))
    op.create_index(op.f("ix_documents_parent_id"), "documents", ["parent_id"])
    op.create_table(
        "sources",
        sa.Column("id", sa.Integer, primary_key=True),
        _part_of("vaults", "vault_id"),
        *_required(sa.Text, "kind", "location", "title", "description"),
        *_optional(sa.Text, "author_workspace", "author_id", "author_name", "failure"),
        *_required(sa.DateTime, "due_at", "created_at"),
        *_optional(sa.DateTime, "refreshed_at"),
        *_required(sa.Boolean, "failure_told"),
        sa.UniqueConstraint("vault_id", "location"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "source_items",
        sa.Column("id", sa.Integer, primary_key=True),
        _part_of("sources", "source_id"),
        *_required(sa.Text, "origin", "state"),
        *_optional(sa.Text, "etag", "last_modified", "failure"),
        sa.UniqueConstraint("source_id", "origin"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "mirrors",
        _part_of("documents", "document_id"),
        *_required(sa.Text, "channel_id", "thread"),
        *_optional(sa.Text, "saved_until", "indexed_until"),
        *_optional(sa.DateTime, "checked_at"),
        sa.PrimaryKeyConstraint("document_id"),
    )
    op.create_index(op.f("ix_mirrors_channel_id_thread"), "mirrors", ["channel_id", "thread"])
    op.create_table(
        "exclusions",
        _part_of("vaults", "vault_id"),
        *_required(sa.Text, "origin_hash"),
        sa.PrimaryKeyConstraint("vault_id", "origin_hash"),
    )
    op.create_table(
        "table_rows",
        _part_of("versions", "version_id"),
        *_required(sa.Integer, "section", "start", "line"),
        *_required(sa.Text, "header", "text", "folded"),
        sa.PrimaryKeyConstraint("version_id", "section", "start"),
    )
    # What was removed before now has never been purged.
    op.execute("INSERT INTO facts (name, value) SELECT 'unpurged ' || id, '' FROM vaults")
