"""Verified answers in answers: first for their own question, and labelled once overdue."""

from rag.access import inventory
from rag.access.scopes import Scope
from rag.answers.request import Request, Response
from rag.citations.extracts import Extract, as_markdown
from rag.core.i18n import Phrase
from rag.core.results import Answer
from rag.core.text.units import Span
from rag.engine import Engine
from rag.learning import verified
from rag.query.message import Query
from rag.store.tables import DocumentRow

OVERDUE = Phrase(
    "[{n}] was due for review on {date}, and may be out of date.",
    "[{n}] hätte am {date} geprüft werden sollen und ist vielleicht veraltet.",
)


def answer_if_verified(request: Request, query: Query) -> Response | None:
    answer = verified_answer(request.engine, request.scope, query.text)
    return Response(answer) if answer else None


def verified_answer(engine: Engine, scope: Scope, question: str) -> Answer | None:
    """It is quoted whole. To a question in other words, it is found like any other document."""
    with engine.db.read() as session:
        found = verified.to_question(session, scope.vault_ids, question)
        visible = (inventory.section(session, scope, each.version, 0) for each in found)
        passage = next((each for each in visible if each and not each.superseded), None)
    if not passage:
        return None
    citation = Extract(passage, Span(0, len(passage.text))).cited(1)
    return Answer(
        status="answered",
        text=as_markdown(citation),
        citations=[citation],
        closest=[],
        confidence=1,
        passages=[passage.model_copy(update={"score": 1})],
        stages={},
        notices=[],
        timings_ms={},
    )


def with_review_notices(engine: Engine, answer: Answer) -> Answer:
    cited = {each.document_id: each.n for each in answer.citations if each.kind == verified.KIND}
    if not cited:
        return answer
    with engine.db.read() as session:
        overdue = verified.overdue(session, DocumentRow.id.in_(cited))
    notices = [
        OVERDUE.filled(n=cited[each.id], date=f"{each.review_at:%Y-%m-%d}") for each in overdue
    ]
    return answer.model_copy(update={"notices": [*answer.notices, *notices]})
