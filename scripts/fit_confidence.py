"""Fits the weights of rag/answers/confidence.py, and prints them.

    SYNCBOT_HOME=scratch python scripts/fit_confidence.py DATA

DATA holds the labelled sets, each with docs/ and questions.jsonl. Only their tuning parts are
used, with the model-labelled questions in everyday_questions.jsonl, which are put the way that
people write to a bot.
"""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from rag import Library
from rag.answers.quoted import candidates
from rag.answers.quoted.confidence import Kind, Signs, features
from rag.retrieval.search import rank
from rag.sample import SAMPLE_DOCS

# So that each kind of material has about the same say, whatever the size of its set.
SET_WEIGHTS = {"everyday": 3, "squad2": 1.5, "mmlongbench": 2, "financebench": 1, "mtrag": 0.7}
OTHER_LANGUAGES = {"xquad-de": 0.7, "xquad-zh": 0.7}
# A wrong fact in bold is acted on. A row or a list that is beside the point is seen to be so.
COST_OF_A_WRONG_FACT = 4.5
COST_OF_A_MISSED_ANSWER = 1.9
RIDGE = 0.1


class Example(NamedTuple):
    signs: Signs
    right: bool


def lines_of(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def questions_of(name: str, data: Path) -> list[dict[str, Any]]:
    if name == "everyday":
        return lines_of(Path(__file__).with_name("everyday_questions.jsonl"))
    found = [
        question | {"set": name, "document": question["meta"].get("document")}
        for question in lines_of(data / name / "questions.jsonl")
        if int(hashlib.sha256(question["id"].encode()).hexdigest(), 16) % 3
    ]
    if name in OTHER_LANGUAGES:  # all are answerable, so some are put to a wrong document
        names = sorted({question["document"] for question in found})
        misdirected = [
            q | {"document": names[names.index(q["document"]) - 1], "answers": [], "evidence": []}
            for q in found[::8]
        ]
        return [question | {"document": None} for question in found[::3]] + misdirected
    return [q | {"document": q["document"] if name == "mmlongbench" else None} for q in found]


def is_right(question: dict[str, Any], candidate: candidates.Candidate) -> bool:
    passage = candidate.node.stored.passage
    quote = "".join(candidate.quote.of(passage.text).lower().split())
    answers = ["".join(answer.lower().split()) for answer in question["answers"]]
    return any(len(answer) > 1 and answer in quote for answer in answers) or any(
        gold["document"] == passage.document
        and (passage.page in gold["pages"] if gold["pages"] else question["set"] == "mtrag")
        for gold in question.get("evidence", [])
    )


def examples(library: Library, data: Path, name: str, rerank: str) -> Iterator[list[Example]]:
    """Each question's candidates."""
    questions = questions_of(name, data)
    for set_name in {question["set"] for question in questions}:
        docs = SAMPLE_DOCS if set_name == "sample" else data / set_name / "docs"
        if not (vault := library.vault(set_name, create=True)).documents():
            vault.add(docs)
        vault.configure(rerank_provider=rerank)
    with library._engine.vectors.hold():
        for question in questions:
            scope = library.vault(question["set"])._scope(question["document"])
            ranking = rank(library._engine, scope, question["question"])
            found = candidates.candidates(library._engine, ranking, read_all=True)
            yield [Example(each.signs, is_right(question, each)) for each in found]


def fit(by_set: dict[str, list[list[Example]]]) -> dict[str, float]:
    rows = [
        (example, (SET_WEIGHTS | OTHER_LANGUAGES)[name])
        for name, questions in by_set.items()
        for found in questions
        for example in found
    ]
    inputs = np.array([list(features(example.signs).values()) for example, _ in rows])
    signs = np.array([1 if example.right else -1 for example, _ in rows])
    wrong_fact = np.array([e.signs.kind is Kind.FACT and not e.right for e, _ in rows])
    costs = np.array([weight for _, weight in rows]) * np.where(wrong_fact, COST_OF_A_WRONG_FACT, 1)
    costs *= np.where(signs > 0, COST_OF_A_MISSED_ANSWER, 1)

    def loss(weights: Any) -> float:
        misfit = costs @ np.logaddexp(0, -signs * (inputs @ weights))
        return float(misfit + RIDGE * weights @ weights)

    best = minimize(loss, np.zeros(inputs.shape[1])).x
    return dict(zip(features(rows[0][0].signs), best.round(2).tolist(), strict=True))


if __name__ == "__main__":
    with Library() as opened:
        names = SET_WEIGHTS | OTHER_LANGUAGES
        data = Path(sys.argv[1])
        collected = {name: list(examples(opened, data, name, "local")) for name in names}
        for name in OTHER_LANGUAGES:  # for when their reranker can't be had
            collected[name] += examples(opened, data, name, "none")
    print(f"WEIGHTS = {json.dumps(fit(collected), indent=4)}")
