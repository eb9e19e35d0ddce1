"""Compares by words: which sentences a claim could rest on, and what has to agree exactly.

Numbers, names and negation are what a small model overlooks.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from rag.core.text.terms import CJK, ENGLISH, plain_forms, terms
from rag.core.text.units import size, units

_TOKEN = re.compile(rf"[{CJK}]|(?:(?<![\w)%°])[-−])?\d+(?:[.,:]\d+)*|[^\W\d_{CJK}]+")
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_GERMAN = "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_MONTHS = "january february march april june july august september october november december"
_NEGATIONS = "not no never cannot nobody none nothing neither nor nicht kein keine nie nunca 不"
_IMPLIED_NEGATIONS = "without avoid unable lack lacks unlike except instead rather non"

_REACH = 3

_NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL.split())}
_NUMBER_WORDS |= {word: 20 + 10 * n for n, word in enumerate(_TENS.split())}
_NUMBER_WORDS |= {word: n for n, word in enumerate(_GERMAN.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_MONTHS = {month[:3]: month for month in _MONTHS.split()} | {"sept": "september"}
_NEGATING = frozenset(_NEGATIONS.split())
_NEGATIVE = _NEGATING | frozenset(_IMPLIED_NEGATIONS.split())
_MOST_SENTENCES = 4
_MOST_WORDS = 110


class Word(NamedTuple):
    key: str
    """The same for "Two" and "2", and for "Cars" and "car"."""
    text: str
    is_number: bool = False
    is_content: bool = False
    opens: bool = False
    """It begins a sentence or follows a colon, so its capital says nothing."""


def words_of(text: str, language: str) -> list[Word]:
    text = re.sub(r"(?i)\bcan['’]t\b", "cannot", plain_forms(text))
    text = re.sub(r"(?i)\bnot (?=only\b|just\b)", "", re.sub(r"(?i)n['’]t\b", " not", text))
    words: list[Word] = []
    for match in _TOKEN.finditer(text):
        token, lower = match[0], match[0].lower()
        previous = words[-1] if words else Word("", "")
        countable = previous.is_number and re.fullmatch(r"-?\d+(\.\d+)?", previous.key)
        if lower in _SCALES and countable:
            words[-1] = _number(Decimal(previous.key) * _SCALES[lower], f"{previous.text} {token}")
        elif 0 < _NUMBER_WORDS.get(lower, 0) < 10 and previous.text.lower() in _TENS.split():
            words[-1] = _number(Decimal(previous.key) + _NUMBER_WORDS[lower], previous.text)
        elif lower in _NUMBER_WORDS:
            words.append(_number(Decimal(_NUMBER_WORDS[lower]), token))
        elif token[-1].isdecimal():
            words.append(_written_number(token))
        else:
            stems = terms(_SHORT_MONTHS.get(lower, lower), language)
            is_content = bool(stems) and lower not in _NEGATING
            opens = not words or text[: match.start()].rstrip().endswith((":", ".", "!", "?"))
            words.append(Word(stems[0] if is_content else lower, token, False, is_content, opens))
    return words


def _written_number(token: str) -> Word:
    plain = re.sub(r",(?=\d{3}\b)", "", token).replace("−", "-").removesuffix(":00")
    if re.fullmatch(r"-?\d+(\.\d+)?", plain):
        return _number(Decimal(plain), token)
    return Word(plain, token, is_number=True, is_content=True)


def _number(value: Decimal, text: str) -> Word:
    return Word(f"{value.normalize():f}", text, is_number=True, is_content=True)


def conflict(
    claim: Sequence[Word],
    sentences: Sequence[Sequence[Word]],
    nearest: Sequence[Sequence[Word]],
    is_ordinary: Callable[[str], bool],
) -> str | None:
    """What is wrong with the claim. `nearest` are the sentences it rests on, closest first."""
    known = {word.key for sentence in sentences for word in sentence}
    for at, word in enumerate(claim):
        is_number = word.is_number and word.text.lower() != "one"  # mostly a pronoun
        if is_number or _is_name(claim, at, is_ordinary):
            if word.key not in known:
                return f"The evidence does not have “{word.text}”."
            if other := _in_its_place(claim, at, sentences, nearest):
                return f"The evidence has “{other.text}” where the claim has “{word.text}”."
    if _adds_negation(claim, nearest):
        return "The claim denies what the evidence does not."
    if _drops_negation(claim, nearest[0]):
        return "The evidence denies it."
    return None


def _is_name(claim: Sequence[Word], at: int, is_ordinary: Callable[[str], bool]) -> bool:
    word = claim[at]
    if not (word.is_content and word.text[0].isupper() and len(word.text) > 1):
        return False
    in_opening_label = all(each.text[0].isupper() or not each.is_content for each in claim[:at])
    return not ((word.opens or in_opening_label) and is_ordinary(word.text))


def _content(words: Sequence[Word]) -> list[str]:
    return [word.key for word in words if word.is_content]


def _in_its_place(
    claim: Sequence[Word],
    at: int,
    sentences: Sequence[Sequence[Word]],
    nearest: Sequence[Sequence[Word]],
) -> Word | None:
    """A number or name from elsewhere in the evidence is no better than an invented one."""
    word, stated = claim[at], {each.key for each in claim}

    def fit(words: Sequence[Word], position: int) -> int:
        """How alike the surroundings are: the very next words, and those a little further off."""
        sides = (
            (_content(claim[:at])[::-1], _content(words[:position])[::-1]),
            (_content(claim[at + 1 :]), _content(words[position + 1 :])),
        )
        adjacent = sum(bool(ours) and ours[:1] == theirs[:1] for ours, theirs in sides)
        ours, theirs = ({key for side in sides for key in side[n][:_REACH]} for n in (0, 1))
        return adjacent + len(ours & theirs)

    own = max(fit(s, n) for s in sentences for n, each in enumerate(s) if each.key == word.key)
    for sentence in nearest:
        for position, other in enumerate(sentence):
            is_name = other.is_content and other.text[0].isupper() and not other.opens
            same_kind = other.is_number if word.is_number else is_name
            if same_kind and other.key not in stated and fit(sentence, position) >= own + 2:
                return other
    return None


def _denied(words: Sequence[Word], negations: frozenset[str], reach: int) -> list[set[str]]:
    """For each negation, the content words that follow it."""
    return [
        set(_content(words[at + 1 :])[:reach])
        for at, word in enumerate(words)
        if word.text.lower() in negations
    ]


def _adds_negation(claim: Sequence[Word], nearest: Sequence[Sequence[Word]]) -> bool:
    in_claim = _denied(claim, _NEGATING, _REACH)
    in_nearest = [each for s in nearest for each in _denied(s, _NEGATIVE, _REACH + 1)]
    if any(not any(keys & each or keys == each for each in in_nearest) for keys in in_claim):
        return True
    # A negation in a neighbouring sentence doesn't count if the closest affirms the very words.
    closest = set(_content(nearest[0]))
    return not _denied(nearest[0], _NEGATIVE, 1) and any(k and k <= closest for k in in_claim)


def _drops_negation(claim: Sequence[Word], closest: Sequence[Word]) -> bool:
    if _denied(claim, _NEGATIVE, 1):
        return False
    stated = {word.key for word in claim}
    for at, word in enumerate(closest):
        if word.text.lower() in _NEGATING:
            denied = _content(closest[at + 1 :])[:2]
            affirmed = {each.key for each in closest[:at]}
            subject = _content(closest[:at])[-1:]
            if denied and set(denied) <= stated - affirmed and set(subject) <= stated:
                return True
    return False


def is_verbatim(claim: Sequence[Word], source: Sequence[Word]) -> bool:
    """Word for word, and not cut loose from a negation just before or after it."""
    wanted = [word.text.casefold() for word in claim]
    have = [word.text.casefold() for word in source]
    return any(
        have[at : at + len(wanted)] == wanted
        and _NEGATIVE.isdisjoint([*have[:at], *have[at + len(wanted) :][:1]])
        for at in range(len(have) - len(wanted) + 1)
    )


CHINESE_NUMBER = re.compile("[一二两三四五六七八九十][零一二两三四五六七八九十百千]*")

_CHINESE_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_CHINESE_SCALES = {"十": 10, "百": 100, "千": 1000}
_PLAIN = re.compile(r"\d+(?:\.\d+)?")
_WITH_DECIMAL_COMMA = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?")


def numbers_in(text: str) -> set[Decimal]:
    """Without their signs. "1.200" gives both of its readings, and "9:30" both of its parts."""
    found = {_chinese(number) for number in CHINESE_NUMBER.findall(text)}
    for word in words_of(plain_forms(text), ENGLISH):
        if not word.is_number:
            continue
        digits = word.text.split()[0].lstrip("-−")
        readings = [key for key in (word.key.lstrip("-"), digits) if _PLAIN.fullmatch(key)]
        if _WITH_DECIMAL_COMMA.fullmatch(digits):
            readings.append(digits.replace(".", "").replace(",", "."))
        found |= set(map(Decimal, readings or re.findall(r"\d+", digits)))
    return found


def _chinese(number: str) -> Decimal:
    total = digit = 0
    for character in number:
        if character in _CHINESE_SCALES:
            total, digit = total + (digit or 1) * _CHINESE_SCALES[character], 0
        else:
            digit = _CHINESE_DIGITS[character]
    return Decimal(total + digit)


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
        if _is_proper(words, at, language):
            start = re.escape(_folded(word.text)[:4])
            if not re.search(rf"(?<![a-z]){start}", known):
                return word.text
    return None


def _is_proper(words: Sequence[Word], at: int, language: str) -> bool:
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


class Excerpt(NamedTuple):
    source: int
    """Which piece of evidence it is in."""
    start: int
    text: str
    terms: frozenset[str]


def sentences_of(evidence: Sequence[str], language: str) -> list[Excerpt]:
    return [
        Excerpt(source, span.start, span.of(text), frozenset(terms(span.of(text), language)))
        for source, text in enumerate(evidence)
        for span in units(text)
    ]


def covering(wanted: frozenset[str], sentences: Sequence[Excerpt]) -> list[Excerpt]:
    """The closest sentence, then those that add most of the claim's remaining words."""
    chosen: list[Excerpt] = []
    missing, words = wanted, 0
    while len(chosen) < _MOST_SENTENCES:
        best = max(
            sentences,
            key=lambda s: (len(missing & s.terms), len(wanted & s.terms), -len(s.terms)),
        )
        words += size(best.text)
        if chosen and (not missing & best.terms or words > _MOST_WORDS):
            break
        chosen.append(best)
        missing -= best.terms
    return chosen


def as_premise(sentences: Sequence[Excerpt]) -> str:
    """In reading order, so that a pronoun follows its noun."""
    return " ".join(sentence.text for sentence in sorted(sentences)).replace("\t", " | ")
