"""Verified answers: the answer to their own question alone, and labelled once overdue.

No model here tells "import" from "export" reliably, so a similar question is only pointed to.
"""

from rag.access import inventory
from rag.access.scopes import Scope
from rag.answers.request import Request, Response
from rag.citations.extracts import Extract, as_markdown, opening
from rag.core.i18n import Phrase
from rag.core.results import Answer
from rag.core.text.units import Span
from rag.engine import Engine
from rag.learning import verified
from rag.query.message import Query
from rag.retrieval.spelling import mended
from rag.store.tables import DocumentRow

_PASSAGES_SEEN = 3
_SIMILAR = 0.6

OVERDUE = Phrase("[{n}] was due for review on {date}, and may be out of date.")


def answer_if_verified(request: Request, query: Query) -> Response | None:
    answer = verified_answer(request.engine, request.scope, query.text)
    return Response(answer) if answer else None


def verified_answer(engine: Engine, scope: Scope, question: str) -> Answer | None:
    """It is quoted whole, for a question that differs in spelling and filler at most."""
    with engine.db.read() as session:
        if not verified.any_in(session, scope.vault_ids):
            return None
    with engine.answering():
        wordings = dict.fromkeys([question, mended(engine, scope, question)[0]])
    with engine.db.read() as session:
        found = [
            v for each in wordings for v in verified.to_question(session, scope.vault_ids, each)
        ]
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


def with_a_similar_question(answer: Answer) -> Answer:
    """Its question stands above it, so that the reader sees whether it is theirs."""
    similar = (each for each in answer.passages[:_PASSAGES_SEEN] if each.kind == verified.KIND)
    passage = next(similar, None)
    is_cited = any(each.kind == verified.KIND for each in answer.citations)
    if not passage or passage.score < _SIMILAR or is_cited or answer.style == "listed":
        return answer
    quote = opening(passage).cited(1)
    rest = passage.text[quote.end - passage.start :]
    first = quote.model_copy(update={"path": passage.title, "after": rest})
    others = [each.model_copy(update={"n": 2}) for each in answer.closest[:1]]
    return answer.model_copy(update={"closest": [first, *others]})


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
