"""Private notes, requests, shares and notifications."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def _refers(name: str, kind: Any, to: str, on_delete: str, *, nullable: bool) -> sa.Column[Any]:
    return sa.Column(name, kind, sa.ForeignKey(to, ondelete=on_delete), nullable=nullable)


def _searchable() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.Text, "text", "context", "language", "terms"),
        sa.Column("model", sa.Text),
        sa.Column("vector", sa.LargeBinary),
        _refers("note_id", sa.Integer, "notes.id", "CASCADE", nullable=False),
    ]


_INDEXES = {
    "note_pieces": ["note_id", "model"],
    "inquiries": ["workspace asker", "state is_sent"],
    "note_requests": [
        *("workspace owner", "workspace asker"),
        *("inquiry_id", "note_id", "state", "card_is_stale"),
    ],
    "shares": ["workspace recipient", "note_id", "model"],
    "notifications": ["workspace user_id", "inquiry_id", "request_id", "is_delivered"],
    "sharing_audit": ["workspace asker at"],
}


def upgrade() -> None:
    op.create_table(
        "note_keepers",
        sa.Column("workspace", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, primary_key=True),
        *_required(sa.Text, "name"),
        *_optional(sa.Text, "findable", "told_at", "asked_at"),
    )
    op.create_table(
        "notes",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.Text, "workspace", "owner", "message", "file_id", "text", "as_of"),
        *_optional(sa.Text, "file_name"),
        *_optional(sa.LargeBinary, "original"),
        *_required(sa.Boolean, "offered"),
        *_required(sa.DateTime, "created_at"),
        sa.UniqueConstraint("workspace", "owner", "message", "file_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "note_pieces", *_searchable(), *_required(sa.JSON, "place"), sqlite_autoincrement=True
    )
    op.create_table(
        "inquiries",
        sa.Column("id", sa.Text, primary_key=True),
        *_required(sa.Text, "workspace", "asker", "question", "question_key", "state"),
        *_required(sa.JSON, "named"),
        *_required(sa.Integer, "asks"),
        *_required(sa.Boolean, "to_anyone", "is_sent"),
        *_required(sa.DateTime, "created_at", "closes_at"),
    )
    op.create_table(
        "note_requests",
        sa.Column("id", sa.Text, primary_key=True),
        *_required(sa.Text, "workspace", "asker", "owner", "state"),
        _refers("inquiry_id", sa.Text, "inquiries.id", "SET NULL", nullable=True),
        _refers("note_id", sa.Integer, "notes.id", "SET NULL", nullable=True),
        *_optional(sa.Text, "question_key", "text", "text_key", "decided_by", "card"),
        *_optional(sa.Integer, "vault_id"),
        *_required(sa.Integer, "changes"),
        *_required(sa.Boolean, "card_is_stale"),
        *_required(sa.DateTime, "created_at", "expires_at"),
    )
    op.create_table(
        "shares",
        *_searchable(),
        *_required(sa.Text, "workspace", "owner", "recipient"),
        _refers("request_id", sa.Text, "note_requests.id", "CASCADE", nullable=False),
        *_required(sa.DateTime, "created_at"),
        sa.UniqueConstraint("request_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "notifications",
        sa.Column("id", sa.Text, primary_key=True),
        *_required(sa.Text, "workspace", "user_id", "kind"),
        _refers("inquiry_id", sa.Text, "inquiries.id", "CASCADE", nullable=False),
        _refers("request_id", sa.Text, "note_requests.id", "CASCADE", nullable=True),
        *_required(sa.DateTime, "created_at"),
        *_optional(sa.Text, "taken_by"),
        *_required(sa.Boolean, "is_delivered"),
        *_optional(sa.DateTime, "read_at"),
    )
    op.create_table(
        "sharing_audit",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.DateTime, "at"),
        *_required(sa.Text, "workspace", "action"),
        *_optional(sa.Text, "asker", "owner", "inquiry_id", "request_id"),
        *_optional(sa.Integer, "note_id", "vault_id"),
        sqlite_autoincrement=True,
    )
    for table, indexes in _INDEXES.items():
        for columns in map(str.split, indexes):
            op.create_index(f"ix_{table}_{'_'.join(columns)}", table, columns)
