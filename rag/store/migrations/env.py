"""Alembic's entry point. `Database` hands it an open transaction."""

from alembic import context

from rag.store.tables import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    transactional_ddl=True,
    render_as_batch=True,
)
context.run_migrations()
