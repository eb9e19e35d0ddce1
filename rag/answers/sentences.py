"""Picks the answering sentence where the reader, which knows English only, can't."""

from collections.abc import Sequence

from rag.answers.quotes import MAX_QUOTE
from rag.answers.wanted import Wanted
from rag.models.reranking import Reranker, logit
from rag.text.units import Span

_MOST_JUDGED = 6
_QUESTION_CHARACTERS = 400
# Both in logits.
_WORTH_OF_ALL_WORDS = 4.0
_NEARLY_AS_GOOD = 2.5


def best_sentence(
    model: Reranker, question: str, wanted: Wanted, text: str, spans: Sequence[Span]
) -> tuple[Span, float]:
    """With its relevance. If its neighbour is nearly as good, the span covers both."""
    shares = {span: wanted.share_in(span.of(text)) for span in spans}
    judged = sorted(spans, key=shares.__getitem__, reverse=True)[:_MOST_JUDGED]
    scores = model.score(question[:_QUESTION_CHARACTERS], [span.of(text) for span in judged])
    relevance = dict(zip(judged, map(logit, scores), strict=True))
    worth = {span: relevance[span] + _WORTH_OF_ALL_WORDS * shares[span] for span in judged}
    best, *others = sorted(judged, key=worth.__getitem__, reverse=True)
    if others and worth[best] - worth[others[0]] <= _NEARLY_AS_GOOD:
        first, second = sorted([best, others[0]])
        if text[first.end : second.start] in ("", " ") and second.end - first.start <= MAX_QUOTE:
            return Span(first.start, second.end), relevance[best]
    return best, relevance[best]
