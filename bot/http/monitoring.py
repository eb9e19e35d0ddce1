"""Routes for the operator. They need no token, and tell nothing about people or documents."""

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from bot.http.shapes import Output
from bot.monitoring import metrics
from bot.monitoring.readiness import Readiness
from rag.engine import Engine


class Health(Output):
    ok: bool
    checks: dict[str, bool]


def probes(readiness: Readiness) -> APIRouter:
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
            lambda: metrics.exposition(engine, readiness.check()), limiter=own_thread
        )
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return router
