"""Names and negation, by rules that need no dictionary and hold for several languages."""

import re
import unicodedata
from collections.abc import Sequence

from rag.grounding.exact import Word

_NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|nobody|none|nothing|neither|nor|without"
    r"|nicht|nichts|kein(?:e[mnrs]?)?|nie|niemals|niemand|ohne|weder"
    r"|nunca|nadie|ningun[ao]?|ningún|sin|ne|jamais|aucune?|sans|non|nessuno|senza"
    r"|não|nenhuma?|sem|niet|geen|nooit|zonder|не|нет|без)\b|n['’]t\b|\bn['’]"
    r"|不(?![同过仅])|没|无|未(?!来)|禁止|ない|ません",
    re.IGNORECASE,
)
_BEFORE_A_GERMAN_NAME = re.compile("in|aus|nach|von|bei|herrn?|frau|heißt|namens|ist")
_GERMAN_NOUN = re.compile(r".*(?:ung|heit|keit|schaft|tion|tät|zeit|lauf|höhe|bedarf)(?:en)?")


def denies(text: str) -> bool:
    return _NEGATION.search(text) is not None


def unknown_name(words: Sequence[Word], language: str, evidence: str) -> str | None:
    """The first name that the evidence lacks. Four letters decide, since "Londres" is "London"."""
    known = _folded(evidence)
    for at, word in enumerate(words):
        if _is_name(words, at, language):
            start = re.escape(_folded(word.text)[:4])
            if not re.search(rf"(?<![a-z]){start}", known):
                return word.text
    return None


def _is_name(words: Sequence[Word], at: int, language: str) -> bool:
    def is_capitalised(position: int) -> bool:
        within = 0 <= position < len(words)
        return within and words[position].is_content and words[position].text[0].isupper()

    word = words[at]
    if not is_capitalised(at) or len(word.text) < 2:
        return False
    if word.text.isupper():
        return True
    if language == "german":  # where every noun has a capital
        introduced = at > 0 and _BEFORE_A_GERMAN_NAME.fullmatch(words[at - 1].text.lower())
        return bool(introduced) and not _GERMAN_NOUN.fullmatch(word.text.lower())
    return not word.opens or is_capitalised(at + 1)


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
