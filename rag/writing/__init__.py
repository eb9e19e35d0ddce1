"""The written answer: composed by a language model, and checked sentence by sentence."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import TYPE_CHECKING

from rag.results import Passage
from rag.settings import Settings
from rag.writing.results import Exchange, Sentence, Usage, Written

if TYPE_CHECKING:
    from rag.access import Scope
    from rag.engine import Engine

__all__ = ["Exchange", "Sentence", "Usage", "Written", "is_configured", "write"]


def is_configured(settings: Settings) -> bool:
    """A key alone is not enough: it may be there for embeddings or reranking."""
    return bool(settings.llm_model or settings.llm_provider)


def write(
    engine: "Engine",
    scope: "Scope",
    question: str,
    *,
    passages: Sequence[Passage],
    history: Sequence[Exchange] = (),
    today: date,
    overview: bool = False,
    on_sentence: Callable[[Sentence], None] | None = None,
) -> Written:
    """Answers from `passages`, best first, and from what the tools find within `scope`.

    `passages` and `history` (oldest first) are cut to their budgets here. With `overview`, the
    model is asked to cover all the passages, which then share the budget evenly.

    `on_sentence` gets each of `Written.sentences` as soon as it has been checked. It is never
    called for an answer that ends as "not found".

    Raises `ModelError` if the provider fails, which may be after some sentences were given.
    """
    from rag.writing.composing import Composition

    composition = Composition(engine, scope, question, today, on_sentence)
    return composition.write(passages, history, overview)
