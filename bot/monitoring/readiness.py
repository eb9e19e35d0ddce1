"""Whether this process could answer a question now."""

import threading
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from rag.core.errors import ModelError, SyncBotError
from rag.engine import Engine
from rag.store.tables import FactRow


class Readiness:
    def __init__(self, engine: Engine, **more: Callable[[], bool]) -> None:
        self._engine = engine
        self._checks = {"database": self._has_database, "models": self._has_models, **more}
        self._loaded = False
        self._loading = threading.Lock()

    def check(self) -> dict[str, bool]:
        return {name: holds() for name, holds in self._checks.items()}

    def _has_database(self) -> bool:
        with suppress(SQLAlchemyError, SyncBotError), self._engine.db.read() as session:
            session.scalar(select(FactRow.name).limit(1))
            return not self._engine.db.is_failing
        return False

    def _has_models(self) -> bool:
        """A probe never waits for a download, and one that failed is tried again."""
        if not self._loaded and self._loading.acquire(blocking=False):
            loader = threading.Thread(target=self._load, name="readiness", daemon=True)
            loader.start()
            loader.join(0.5)
        return self._loaded

    def _load(self) -> None:
        # Not the embedder, which may be hosted: without it, answers go by keywords.
        try:
            with suppress(ModelError):
                self._engine.models.cross_encoder()
                self._engine.models.reader()
                self._loaded = True
        finally:
            self._loading.release()
