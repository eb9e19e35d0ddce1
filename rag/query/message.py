"""Reads a message once, in the light of those before it, into a `Query`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from rag.access.scopes import Scope
from rag.core.errors import ModelError, SyncBotError
from rag.core.text.encoding import clean
from rag.engine import Engine
from rag.query import followups
from rag.query.followups import Leaning
from rag.query.intent import Intent, intent_of
from rag.query.kinds import Kind, Overview, recognise

log = logging.getLogger(__name__)

History = Sequence[Mapping[str, str]]
"""Earlier messages, oldest first, each with a "role" and its "content"."""

MAX_QUERY_CHARACTERS = 4000
_CHARACTERS_OF_AN_EARLIER_MESSAGE = 500


@dataclass(frozen=True)
class Query:
    question: str
    """Made to stand alone."""
    own: str
    """What this message itself brings."""
    leaning: Leaning
    before: str
    """The last question, made to stand alone."""
    pages_turned: int
    text: str
    """What most answerers go by: `question`, or `own` if that may be a new subject."""
    kind: Kind | None
    """Set if `text` asks for more than the best few passages can give."""
    intent: Intent


def read_message(engine: Engine, scope: Scope, message: str, history: History = ()) -> Query:
    check_history(history)
    earlier = [
        clean(each["content"])[-_CHARACTERS_OF_AN_EARLIER_MESSAGE:]
        for each in history
        if each["role"] == "user"
    ]
    message = checked_query(message)
    read = followups.read(message, earlier, partial(likeness, engine, scope))
    question = read.question[:MAX_QUERY_CHARACTERS]
    text = read.own if read.leaning is Leaning.PERHAPS else question
    kind = recognise(text)
    is_particular = kind and not isinstance(kind, Overview)
    intent = Intent.QUESTION if is_particular else intent_of(engine.models, message)
    if intent is Intent.OVERVIEW and not kind:
        kind = Overview(None)
    return Query(
        question, read.own, read.leaning, read.before, read.pages_turned, text, kind, intent
    )


def checked_query(query: str) -> str:
    query = " ".join(clean(query).split())
    if not query:
        raise SyncBotError("The question is empty. Write what you want to know.")
    if len(query) > MAX_QUERY_CHARACTERS:
        raise SyncBotError(
            f"The question has {len(query):,} characters, over the limit of "
            f"{MAX_QUERY_CHARACTERS:,}. Shorten it, or add the long text as a file."
        )
    return query


def check_history(history: History) -> None:
    def is_message(item: object) -> bool:
        return isinstance(item, dict) and all(
            isinstance(item.get(key), str) for key in ("role", "content")
        )

    if not isinstance(history, list | tuple) or not all(map(is_message, history)):
        raise SyncBotError(
            'The history is not a list of messages. Write [{"role": "user", "content": "..."}].'
        )


def likeness(engine: Engine, scope: Scope, words: str, others: Sequence[str]) -> list[float]:
    try:
        for vault in scope.vaults[:1]:
            model = engine.models.likeness_model(vault.embedding_model)
            vectors = engine.embedder(model).embed([words, *others])
            return [float(cosine) for cosine in vectors[1:] @ vectors[0]]
    except ModelError as error:
        log.warning("%s", error)
    return [0.0] * len(others)
