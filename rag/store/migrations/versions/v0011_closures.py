"""A record of what was revoked, erased or removed, and tokens that are kept when revoked."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_VAULT_STAYS = "EXISTS (SELECT 1 FROM vaults WHERE id = OLD.vault_id)"
_ID, _BORN, _NONE = "CAST(OLD.id AS TEXT)", "OLD.created_at", "NULL"
_MEMBER = "CAST({0}.vault_id AS TEXT) || ' ' || {0}.user_id"
_LINK = "CAST({0}.vault_id AS TEXT) || ' ' || {0}.channel_id"
_LINK_STATE = (
    "'linked' || CASE WHEN NEW.open_to_guests THEN ' guests' ELSE '' END"
    " || CASE WHEN NEW.files_since IS NULL THEN '' ELSE ' files' END"
    " || CASE WHEN NEW.messages_since IS NULL THEN '' ELSE ' messages' END"
)
_CHANNEL = "NEW.workspace || ' ' || NEW.channel_id"
_REPLIES = "CASE WHEN NEW.private THEN 'private' ELSE '' END"
_ENDED = "OLD.state <> NEW.state AND NEW.state NOT IN ('pending', 'shared', 'merged')"
_ERASED = "NEW.action = 'erased' AND NEW.request_id IS NULL AND NEW.inquiry_id IS NULL"
_EDITED = "NEW.question NOT IN (OLD.question, '')"
_EXCLUSION = "CAST(NEW.vault_id AS TEXT) || ' ' || NEW.origin_hash"

# The table, the event and its condition; then the closure's kind, subject, born and state.
_TRIGGERS = (
    ("members", "INSERT", "TRUE", "role", _MEMBER.format("NEW"), _NONE, "NEW.role"),
    ("members", "UPDATE", "TRUE", "role", _MEMBER.format("NEW"), _NONE, "NEW.role"),
    ("members", "DELETE", _VAULT_STAYS, "role", _MEMBER.format("OLD"), _NONE, "''"),
    ("links", "INSERT", "TRUE", "link", _LINK.format("NEW"), _NONE, _LINK_STATE),
    ("links", "UPDATE", "TRUE", "link", _LINK.format("NEW"), _NONE, _LINK_STATE),
    ("links", "DELETE", _VAULT_STAYS, "link", _LINK.format("OLD"), _NONE, "''"),
    ("experts", "INSERT", "TRUE", "expert", _MEMBER.format("NEW"), _NONE, "'named'"),
    ("experts", "DELETE", _VAULT_STAYS, "expert", _MEMBER.format("OLD"), _NONE, "''"),
    ("reply_rules", "INSERT", "TRUE", "replies", _CHANNEL, _NONE, _REPLIES),
    ("reply_rules", "UPDATE", "TRUE", "replies", _CHANNEL, _NONE, _REPLIES),
    (
        "tokens",
        "UPDATE",
        "OLD.revoked_at IS NULL AND NEW.revoked_at IS NOT NULL",
        "token",
        _ID,
        _BORN,
        "''",
    ),
    ("tokens", "DELETE", "TRUE", "token", _ID, _BORN, "''"),
    ("note_requests", "UPDATE", _ENDED, "request", _ID, _BORN, "NEW.state"),
    (
        "sharing_audit",
        "INSERT",
        _ERASED,
        "person",
        "NEW.workspace || ' ' || NEW.owner",
        _NONE,
        "''",
    ),
    (
        "note_keepers",
        "UPDATE",
        "NEW.findable <> COALESCE(OLD.findable, '')",
        "findable",
        "NEW.workspace || ' ' || NEW.user_id",
        _NONE,
        "NEW.findable",
    ),
    (
        "notes",
        "UPDATE",
        "OLD.offered <> NEW.offered",
        "offer",
        _ID,
        _BORN,
        "CASE WHEN NEW.offered THEN 'offered' ELSE '' END",
    ),
    ("notes", "DELETE", "TRUE", "note", _ID, _BORN, "''"),
    ("turns", "UPDATE", _EDITED, "question", _ID, _BORN, "''"),
    ("turns", "DELETE", "TRUE", "question", _ID, _BORN, "''"),
    ("documents", "DELETE", "TRUE", "document", _ID, "OLD.added_at", "''"),
    ("exclusions", "INSERT", "TRUE", "exclusion", _EXCLUSION, _NONE, "''"),
    ("sources", "DELETE", _VAULT_STAYS, "source", _ID, _BORN, "''"),
    ("vaults", "DELETE", "TRUE", "vault", _ID, _BORN, "''"),
)
_CLOCKS = {
    "sqlite": "strftime('%Y-%m-%d %H:%M:%f000', 'now')",
    "postgresql": "timezone('UTC', clock_timestamp())",
}


def upgrade() -> None:
    op.add_column("tokens", sa.Column("revoked_at", sa.DateTime))
    op.add_column("tokens", sa.Column("told_at", sa.DateTime))
    op.add_column("sharing_audit", sa.Column("token_id", sa.Integer))
    op.create_table(
        "closures",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("born", sa.DateTime),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("is_copied", sa.Boolean, nullable=False, index=True),
        sqlite_autoincrement=True,
    )
    _add_triggers(*_TRIGGERS)


def record_deletions(table: str, kind: str) -> None:
    """For a later migration's table of things that belong to a vault."""
    _add_triggers((table, "DELETE", _VAULT_STAYS, kind, _ID, _BORN, "''"))


def _add_triggers(*triggers: tuple[str, ...]) -> None:
    dialect = op.get_bind().dialect.name
    for table, event, condition, kind, subject, born, state in triggers:
        name = f"closure_after_{event.lower()}_on_{table}"
        head = f"CREATE TRIGGER {name} AFTER {event} ON {table} FOR EACH ROW"
        insert = (
            "INSERT INTO closures (at, kind, subject, born, state, is_copied) "
            f"SELECT {_CLOCKS[dialect]}, '{kind}', {subject}, {born}, {state}, FALSE "
            f"WHERE {condition};"
        )
        if dialect == "sqlite":
            op.get_bind().exec_driver_sql(f"{head} BEGIN {insert} END")
        else:
            op.execute(
                f"CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql "
                f"AS $$ BEGIN {insert} RETURN NULL; END $$"
            )
            op.execute(f"{head} EXECUTE FUNCTION {name}()")
