"""A verified answer may be a bare "Yes", which holds only for the question that it was given to."""

from rag.answers.opposites import are_opposed
from rag.engine import Engine
from rag.errors import ModelError
from rag.retrieval.nodes import node_of
from rag.retrieval.search import Ranking
from rag.text.terms import terms

_SAME_QUESTION = 0.75


def is_for_another_question(engine: Engine, ranking: Ranking, rank: int) -> bool:
    """True of the answer to "Can I bring my dog?" when the question is "Can I bring my kids?"."""
    stored = node_of(ranking.hits[rank]).stored
    if stored.passage.kind != "verified":
        return False
    vault, plan = ranking.plans[stored.vault_id]
    its_own = stored.passage.title or ""
    if are_opposed(plan.wording, its_own):
        return True
    asked, answered = (set(terms(text, stored.language)) for text in (plan.wording, its_own))
    if answered <= asked or asked <= answered | set(terms(stored.passage.text, stored.language)):
        return False
    try:
        one, other = engine.embedder(vault.embedding_model).embed([plan.wording, its_own])
    except ModelError:
        return True
    return bool(one @ other < _SAME_QUESTION)
