"""Finds the places in the best passages that may answer, and says how sure each is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from llama_index.core.schema import NodeWithScore

from rag.engine import Engine
from rag.retrieval.nodes import PassageNode, node_of
from rag.retrieval.windows import best_windows, bm25, context_of
from rag.text.terms import ENGLISH, terms
from rag.text.units import Span, units

_PASSAGES_READ = 3


@dataclass(frozen=True)
class Candidate:
    node: PassageNode
    span: Span
    """Offsets into the node's text."""
    exact: bool
    """The span is the answering words, rather than a sentence or row that holds them."""
    confidence: float


def candidates(engine: Engine, question: str, hits: Sequence[NodeWithScore]) -> list[Candidate]:
    """Surest first."""
    nodes = [node_of(hit) for hit in hits[:_PASSAGES_READ]]
    found = []
    for node, window in zip(nodes, best_windows(question, nodes), strict=True):
        window, relevance = max(node.evidence, key=lambda e: e[1], default=(window, 0.5))
        local = window.shifted(-node.span.start)
        text = local.of(node.text)
        if node.stored.language == ENGLISH:
            context = context_of(node, window) + "\n"
            [finding] = engine.models.reader().read(question, [context + text])
            span = Span(max(finding.start - len(context), 0), max(finding.end - len(context), 1))
            odds = 0.5 * finding.margin + 0.3 * math.log(relevance / (1 - relevance + 1e-6) + 1e-6)
            found.append(
                Candidate(node, span.shifted(local.start), True, 1 / (1 + math.exp(1 - odds)))
            )
        else:
            wanted = terms(question, node.stored.language)
            spans = units(text)
            scores = bm25(wanted, [terms(span.of(text), node.stored.language) for span in spans])
            best = spans[scores.index(max(scores))]
            covered = len(set(wanted) & set(terms(text, node.stored.language))) / max(
                1, len(set(wanted))
            )
            found.append(Candidate(node, best.shifted(local.start), False, min(1, covered * 1.3)))
    return sorted(found, key=lambda candidate: candidate.confidence, reverse=True)
