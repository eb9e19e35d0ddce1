"""Tells a note from something to search for. Either reply offers the other reading in one click."""

import re

from rag.core.text.terms import CJK, detect_language, terms
from rag.core.text.units import size
from rag.query.kinds import recognise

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
_COMMANDS = re.compile(
    r"(?:tell|show|list|find|search|look|give|get|explain|describe|summari[sz]e|compare|calculate"
    r"|compute|define|name|help|write|draft|translate|check|read|remind me|let me know|forget"
    r"|zeige?|suche?|finde|liste|nenne?|gib|erkläre?|fasse?|vergleiche?|berechne|sage?|vergiss)\b"
    r"(?!\s*(?::|is\b|are\b))"
    r"|(?:I|we)(?:['’](?:m|d|re)| am| are| was| would)? (?:need|want|like to|wonder|wondering"
    r"|looking for|trying to|asking|meant?|can['’]?t find|don['’]?t (?:know|understand)|forgot)\b"
    r"|ich (?:suche|brauche|möchte|meinte?|will wissen)\b|(?:and|und|same (?:for|with))\b"
    r"|(?:thank|that(?:['’]s| is| was| did)|no\b,|yes\b|got it|i see|never ?mind)",
    re.IGNORECASE,
)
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


def note_in(message: str) -> str | None:
    """The text to keep, or None for a question, a command or bare keywords."""
    text = _after(_GREETING, message)
    if _REMEMBER.match(text) or _REMEMBER_THAT.search(text):
        kept = without_preamble(message)
        return kept if size(kept) > 1 or re.search(r"\d", kept) else None
    if re.search(r"[?？](?!\w)|^[/¿]", text) or _ASKS.match(text) or _COMMANDS.match(text):
        return None
    return message if not recognise(text) and _is_a_statement(text) else None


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
