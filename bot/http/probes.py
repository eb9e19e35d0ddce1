"""Health, readiness and metrics. They need no token, and tell nothing of people or documents."""

import threading
from collections.abc import Callable
from contextlib import suppress

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from bot import monitoring
from bot.http.shapes import Output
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


class Health(Output):
    ok: bool
    checks: dict[str, bool]


def health(readiness: Readiness) -> APIRouter:
    router, own_threads = APIRouter(tags=["operating"]), CapacityLimiter(2)

    @router.get("/healthz")
    async def healthz() -> Health:
        """The process is alive. Restart it if this gets no answer."""
        return Health(ok=True, checks={})

    @router.get("/readyz", responses={503: {"model": Health, "description": "A check fails."}})
    async def readyz(response: Response) -> Health:
        """It could answer a question now. Send it none while this fails."""
        checks = await to_thread.run_sync(readiness.check, limiter=own_threads)
        response.status_code = 200 if all(checks.values()) else 503
        return Health(ok=all(checks.values()), checks=checks)

    return router


def prometheus(engine: Engine, readiness: Readiness) -> APIRouter:
    router, own_thread = APIRouter(tags=["operating"]), CapacityLimiter(1)

    @router.get("/metrics", response_class=PlainTextResponse)
    async def get_metrics() -> Response:
        """In Prometheus's text format."""
        text = await to_thread.run_sync(
            lambda: monitoring.exposition(engine, readiness.check()), limiter=own_thread
        )
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return router
