"""Fits the weights for prose in rag/answers/quoted/confidence.py, and prints them.

    SYNCBOT_HOME=scratch python scripts/fit_confidence.py SET...

Each SET is a folder with docs/ and questions.jsonl. The weights in use come from team-dxw,
team-civicactions, the tuning parts of squad2 and mmlongbench, and the model-labelled sets in
handbooks/, except hoplab. A files.txt there names a set's documents.
"""

import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from rag import Library
from rag.answers.quoted.answer import NEARLY_AS_GOOD
from rag.answers.quoted.candidates import Candidate, candidates
from rag.answers.quoted.confidence import MERIT, WEIGHTS, Kind, features, merit
from rag.core.settings import RetrievalSettings
from rag.models.reranker import logit
from rag.retrieval.reranking import as_read
from rag.retrieval.search import rank

WRONG_SHARE = 0.12
"""Of the answers to the handbooks' questions, at the default threshold."""
BENCHMARKS = ("squad2", "mmlongbench")
# The weights of a right and a wrong example. A wrong fact in bold, as in squad2, is acted on.
SET_WEIGHTS = {"squad2": (0.5, 1.2), "mmlongbench": (2, 1), "notes": (6, 6), "sample": (6, 6)}


class Example(NamedTuple):
    set_name: str
    options: list[dict[str, float]]
    """The features of each paragraph that was read, best first."""
    right: list[bool]
    is_shown_right: bool


def questions_of(folder: Path) -> list[dict[str, Any]]:
    lines = (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    found = [q for q in map(json.loads, lines) if not q.get("history") and q.get("kind") != "chat"]
    if folder.name not in BENCHMARKS:
        return found
    tuning = [q for q in found if int(hashlib.sha256(q["id"].encode()).hexdigest(), 16) % 3]
    return tuning[::2] if folder.name == "squad2" else tuning


def is_right(question: dict[str, Any], candidate: Candidate) -> bool:
    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    node = candidate.node
    shown = letters(as_read(node, candidate.paragraph.shifted(node.span.start)))
    if "kind" in question:
        return any(letters(each) in shown for fact in question.get("facts", ()) for each in fact)
    place = node.stored.passage
    return any(len(each) > 1 and letters(each) in shown for each in question["answers"]) or any(
        gold["document"] == place.document and place.page in (gold["pages"] or ())
        for gold in question["evidence"]
    )


def examples(library: Library, folder: Path) -> Iterator[Example]:
    if not (vault := library.vault(folder.name, create=True)).documents():
        vault.add(folder / "docs")
    with vault.batch():
        for question in questions_of(folder):
            document = question["meta"]["document"] if folder.name == "mmlongbench" else None
            session = vault.session(document)
            ranking = rank(session.engine, session.scope, question["question"], to_quote=True)
            found = [c for c in candidates(session.engine, ranking) if c.signs.kind is Kind.PROSE]
            shown = [c for c in found if merit(found[0].signs) - merit(c.signs) < NEARLY_AS_GOOD]
            right = [is_right(question, each) for each in found]
            if found:
                options = [features(each.signs) for each in found]
                yield Example(folder.name, options, right, any(right[: len(shown)]))


def logistic(inputs: Any, right: Any, costs: Any) -> Any:
    """Every sign speaks for an answer, so only a constant input may have a weight below 0."""
    scale, signs = inputs.std(axis=0), np.where(right, 1, -1)

    def loss(weights: Any) -> float:
        misfit = costs @ np.logaddexp(0, -signs * (inputs @ weights))
        return float(misfit + np.sum((weights * scale) ** 2))

    bounds = [(0 if varies else None, None) for varies in scale]
    options = {"ftol": 1e-14, "maxiter": 5000, "maxfun": 100_000}
    return minimize(loss, np.zeros(len(scale)), bounds=bounds, options=options).x


def fit_merit(found: list[Example]) -> dict[str, float]:
    pairs = [each for each in found if len(set(each.right[:2])) == 2]
    inputs = np.array([[e.options[0][name] - e.options[1][name] for name in MERIT] for e in pairs])
    weights = logistic(inputs, np.array([e.right[0] for e in pairs]), np.ones(len(pairs)))
    return dict(zip(MERIT, weights.round(2).tolist(), strict=True))


def fit_confidence(found: list[Example]) -> dict[str, float]:
    names = list(WEIGHTS[Kind.PROSE])
    inputs = np.array([[each.options[0][name] for name in names] for each in found], dtype=float)
    right = np.array([each.is_shown_right for each in found])
    costs = [SET_WEIGHTS.get(each.set_name, (1, 1))[not each.is_shown_right] for each in found]
    weights = logistic(inputs, right, np.array(costs))
    everyday = np.array([each.set_name not in SET_WEIGHTS for each in found])
    scores, wrong = (inputs @ weights)[everyday], ~right[everyday]
    cut = next(cut for cut in np.sort(scores) if wrong[scores >= cut].mean() <= WRONG_SHARE)
    weights[names.index("bias")] += logit(RetrievalSettings().answer_threshold) - cut
    return dict(zip(names, weights.round(2).tolist(), strict=True))


if __name__ == "__main__":
    with Library() as opened:
        collected = [each for folder in sys.argv[1:] for each in examples(opened, Path(folder))]
    print(f"MERIT = {json.dumps(fit_merit(collected))}")
    print(f"Kind.PROSE: {json.dumps(fit_confidence(collected), indent=4)}")
