"""What a message is for: small talk, files to add, an overview, a note to keep, or a question.

It is learnt from the examples in `intents.toml`, by a local model. In doubt, it is a question.
"""

import hashlib
import logging
import re
import tomllib
from contextlib import suppress
from enum import StrEnum, auto
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from rag.core.errors import ModelError
from rag.core.text.terms import CJK, detect_language, terms
from rag.core.text.units import size
from rag.models.embedder import Embedder
from rag.models.encoder import Array
from rag.models.registry import Models
from rag.query.kinds import recognise

log = logging.getLogger(__name__)

_EXAMPLES = Path(__file__).with_name("intents.toml")
_CHARACTERS_READ = 300
_MOST_WORDS = 20
_SHARPNESS, _RIDGE = 1.5, 0.1
# How far an intent's score has to be above that of a question. Scores are from about 0 to 1.
_CLEAR_LEAD = 0.2
_LEAD_OF_A_STATEMENT = -0.12


class Intent(StrEnum):
    GREETING = auto()
    THANKS = auto()
    CLOSING = auto()
    HELP = auto()
    ADD_FILES = auto()
    OVERVIEW = auto()
    NOTE = auto()
    QUESTION = auto()


def intent_of(models: Models, message: str, *, has_files: bool = False) -> Intent:
    if size(message) > _MOST_WORDS or not message.strip():
        return Intent.QUESTION
    leads = _leads(models, message)
    best = max(leads, key=leads.__getitem__)
    needed = 0 if has_files and best is Intent.ADD_FILES else _CLEAR_LEAD
    if message.rstrip().endswith("?") and best in (Intent.THANKS, Intent.CLOSING):
        return Intent.QUESTION
    return best if leads[best] > needed else Intent.QUESTION


def _leads(models: Models, message: str) -> dict[Intent, float]:
    try:
        scores = _classifier(models.local_embedder()).scores(message[:_CHARACTERS_READ])
    except ModelError as error:
        log.warning("%s", error)
        return dict.fromkeys(Intent, 0.0)
    return dict(zip(Intent, (scores - scores[-1]).tolist(), strict=True))


class _Classifier:
    """Kernel ridge regression, which needs no training run and suits any embedder."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        examples = tomllib.loads(_EXAMPLES.read_text(encoding="utf-8"))
        labels = [at for at, intent in enumerate(Intent) for _ in examples[intent]]
        self._vectors = _embedded(embedder, [text for each in Intent for text in examples[each]])
        cosines = self._vectors @ self._vectors.T
        self._usual_distance = 1 - cosines.mean()
        kernel = self._kernel(cosines) + _RIDGE * np.eye(len(labels))
        self._weights = np.linalg.solve(kernel, np.eye(len(Intent))[labels])

    def scores(self, text: str) -> Array:
        vector = self._embedder.embed_query(text)
        scores: Array = self._kernel(self._vectors @ vector) @ self._weights
        return scores

    def _kernel(self, cosines: Array) -> Array:
        nearness: Array = np.exp(_SHARPNESS * (cosines - 1) / self._usual_distance)
        return nearness


_classifier = cache(_Classifier)


def _embedded(embedder: Embedder, texts: list[str]) -> Array:
    """Kept on disk, or every `syncbot ask` would wait seconds for them."""
    key = hashlib.sha256("\n".join([embedder.fingerprint, *texts]).encode()).hexdigest()
    path = user_cache_path("syncbot", appauthor=False) / f"intents-{key[:24]}.npz"
    with suppress(Exception), np.load(path) as kept:  # a damaged archive raises many kinds
        return np.asarray(kept["vectors"])
    vectors = np.stack([embedder.embed_query(text) for text in texts])
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, vectors=vectors)
    return vectors


_GREETING = re.compile(
    r"(?:(?:hi|hey|hello|hallo|ok(?:ay)?|please|pls|bitte|thanks|danke|sorry|syncbot)\b[\s,.!:]*)+",
    re.IGNORECASE,
)
_REMEMBER = re.compile(
    r"(?:(?:(?:can|could|would) you (?:please )?)?(?:remember|keep in mind|don['’]?t forget)"
    r"(?! (?:when|what|where|who|how|why|which|if)\b)(?: (?:that|this)\b)?"
    r"|note(?: to self| that| down|(?=\s*:))|fyi|for the record|save this"
    r"|merke? dir(?: bitte)?|notiere?|notiz(?=\s*:)|zur info)\b[\s,:–—-]*",
    re.IGNORECASE,
)
_REMEMBER_THAT = re.compile(
    r"[\s,]*(?:(?:can|could) you |please )*remember (?:that|this|it)\W*$", re.I
)
_ASKS = re.compile(
    r"(?:(?:and|but|so|in|on|at|for|to|from|by|of|with|during|und|in|ab|bis|seit|mit|für) )?"
    r"(?:what|whats|which|who|whom|whose|where|why|how|when(?! [^,]{3,60},)"
    r"|wer|wen|wem|wessen|wo|woher|wohin|wann|warum|wieso|wie|wieviel|welche[mnrs]?|was)\b"
    r"|(?:is|are|were|do(?! not)|does|did|can|could|should|would|has|have|am I|any(?:one|body)?"
    r"|(?:may|must|will) (?:I|we|you|the)|ist|sind|gibt|ha(?:t|be|ben|st)|kann(?:st)?|können|darf"
    r"|muss|soll|weißt?)\b",
    re.IGNORECASE,
)
_CARRIES_ON = re.compile(r"(?:and|but|so|also|und|aber),? ", re.IGNORECASE)
_CLAUSE_END = re.compile(r"(?:[,.!:;]| [–-]) +(?=[^.!]+$)")
_STATES = re.compile(
    r"\w (?:is|are|was|were|has|have|had|will|won['’]t|must|should|can|cannot|\w+n['’]t"
    r"|ist|sind|war|waren|hat|haben|wird|werden|muss|lautet|liegt|steht) +\S"
    r"|^(?:I|we|he|she|they|it|ich|wir)\b\S* \S+ \S|\w ?[:=] +\S",
    re.IGNORECASE,
)
_OPENS_A_SENTENCE = re.compile(r"(?:the|our|my|der|die|das|unsere?|meine?) ", re.IGNORECASE)
_VERB_AND_OBJECT = re.compile(r"\w(?:s|ed) (?:the|a|an|our|my|to|at|on|every|from) \S", re.I)
_WORDS_OF_A_SENTENCE = 4
_MOST_KEYWORDS = 7


def note_in(models: Models, message: str) -> str | None:
    """The text to keep. None if it could be a question: its answer then offers to keep it."""
    text = _after(_GREETING, message)
    _, *clauses = _CLAUSE_END.split(text)
    ends_by_asking = any(map(_ASKS.match, clauses[-1:]))
    if _REMEMBER.match(text) or _REMEMBER_THAT.search(text):
        kept = without_preamble(message)
        return kept if size(kept) > 1 or re.search(r"\d", kept) else None
    if ends_by_asking or _ASKS.match(text) or re.search(r"[?？](?!\w)|^[/¿]", text):
        return None
    if recognise(text):
        return None
    leads = _leads(models, message)
    lead = leads.pop(Intent.NOTE) - max(leads.values())
    needed = _LEAD_OF_A_STATEMENT if _is_a_statement(text) else _CLEAR_LEAD
    return message if lead > needed else None


def reads_as_a_question(models: Models, message: str) -> bool:
    """For what was not said to the bot by name. People often leave the question mark out."""
    text = _after(_CARRIES_ON, _after(_GREETING, message))
    if text.lower().strip(" .") in ("more", "show more"):
        return True
    asks = _ASKS.match(text) and not text.endswith((".", "!"))
    is_worded = text.endswith("?") and (size(text) > 1 or text != message)
    return bool(asks or is_worded) and intent_of(models, message) is Intent.QUESTION


def without_preamble(message: str) -> str:
    """Without its "Remember that"."""
    text = _after(_GREETING, message)
    if not _REMEMBER.match(text) and not _REMEMBER_THAT.search(text):
        return message
    return _REMEMBER_THAT.sub("", _after(_REMEMBER, text)).strip()


def _after(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.match(text)
    return text[found.end() :] if found else text


def _is_a_statement(text: str) -> bool:
    words = size(text)
    if _STATES.search(text):
        return True
    if words < _WORDS_OF_A_SENTENCE:
        return False
    if text.rstrip("\"'”)").endswith((".", "!", "。")):
        return True
    if re.search(f"[{CJK}]", text):
        return False
    small_words = words - len(terms(text, detect_language(text)))
    has_a_verb = _VERB_AND_OBJECT.search(text) and (_OPENS_A_SENTENCE.match(text) or words > 4)
    return bool(has_a_verb) or (words > _MOST_KEYWORDS and small_words > 1)
