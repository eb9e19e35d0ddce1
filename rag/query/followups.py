"""Reads a question in the light of those before it, without a language model."""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from rag.core.text.terms import terms
from rag.query.kinds import Listing, Within, recognise
from rag.query.periods import MONTHS, PERIOD, WEEKDAYS

Likeness = Callable[[str, Sequence[str]], list[float]]
"""How close in meaning some words are to each of the others, from -1 to 1."""

_QUESTIONS_READ = 4
_ALIKE = 0.2
_FEW_WORDS = 2
_LONGEST_FRAGMENT = 6

# Words that say how something is asked, and not what about.
_LIGHT = frozenset(
    terms(
        "get got need take make go know tell say mean meant want like please thanks thank ok okay "
        "yes hi hello hey sorry also just really more else other one ones long often last work use "
        "happen must may might all some up out over here us answer help question explain anyone "
        "someone think wonder wondering thinking m s t re ve don doesn didn isn good great well "
        "whats whos hows wheres whens im ive dont doesnt isnt cant"
    )
)
_MORE = re.compile(
    r"(?:(?:show|give)(?: me)? )?(?:more|the rest|next(?: page)?)(?:,? please)?", re.I
)
_ELLIPSIS = re.compile(
    r"(?:(?:ok(?:ay)?|thanks|no|sorry)[,.!]? )*"
    r"(?:(?:(?:and|but|so),? )?(?:what|how) about|and|same (?:for|with)|i meant?|und|y) (.+)",
    re.IGNORECASE,
)
_PREPOSITION = r"(?:for|in|at|on|of|to|with|from|by|during|after|before)"
_OPENS_A_QUESTION = re.compile(
    r"(?:what|which|who|whom|whose|when|where|why|how|is|are|was|were|do|does|did|can|could|may"
    r"|should|must|has|have|will|would)\b",
    re.IGNORECASE,
)
_PRONOUN = re.compile(
    r"\b(?:[Ii]ts?|[Tt]hey|them|[Tt]heir|[Hh]e|[Ss]he|him|[Hh]is|[Hh]er|[Tt]hese|[Tt]hose"
    r"|(?:[Tt]his|[Tt]hat)(?! (?:year|month|week|company|vault|office|is|are|I|we)\b))\b"
    r"|\bone(?=\W*$)"
)
_EMPTY_IT = re.compile(r"\bit (?:(?:is|was|not) )*\w+ (?:to|that|if|for \w+ to)\b", re.IGNORECASE)
_NEW_SUBJECT = re.compile(
    r"by the way|btw|unrelated|(?:new|another|different) (?:topic|question)", re.I
)
_SMALL_TALK = re.compile(
    r"(?:thanks?|ok|okay|good|great|wow|i see|i understand|got it|that(?:['’]s| is| was))\b[^?]*",
    re.IGNORECASE,
)
_CLARIFIES = re.compile(
    r"\bI(?:['’]m| am| was)? (?:an? )?(?:\w+ )?(?:asking|mean|meant|confused|talking about)\b"
)
_SORTS = [
    re.compile(rf"\b{PERIOD}\b", re.IGNORECASE),
    re.compile(r"@\w+"),
    re.compile(r"\b(?:FY ?)?(?:19|20)\d\d\b"),
    re.compile(rf"\b(?:{WEEKDAYS.replace(' ', '|')})s?\b", re.IGNORECASE),
    re.compile(rf"\b(?:{MONTHS.title().replace(' ', '|')})\b"),
    re.compile(r"\b\d+(?:[.,]\d+)*\b"),
]


class Leaning(Enum):
    NONE = auto()
    PERHAPS = auto()
    """So short that it may as well be a new subject."""
    REPLACES = auto()
    """It asks the last question again about something else."""
    REFERS = auto()


class FollowUp(NamedTuple):
    question: str
    """Made to stand alone."""
    own: str
    """What this message itself brings."""
    leaning: Leaning = Leaning.NONE
    pages_turned: int = 0
    before: str = ""
    """The last question, made to stand alone."""


def read(question: str, earlier: Sequence[str], likeness: Likeness) -> FollowUp:
    reading = None
    asked = [" ".join(text.split()) for text in earlier if not _SMALL_TALK.fullmatch(text)]
    starts = [at for at, text in enumerate(asked) if not _MORE.fullmatch(text.strip("?.!"))]
    for text in asked[starts[-_QUESTIONS_READ:][0] :] if starts else ():
        reading = _after(text, reading, likeness)
        if reading.leaning is Leaning.PERHAPS:
            reading = FollowUp(text, text)
    subject = reading.question if reading and not _NEW_SUBJECT.match(question) else ""
    return _after(question, reading, likeness)._replace(before=subject)


def may_lean(question: str) -> bool:
    """Whether the messages before it could change its meaning."""
    return not _NEW_SUBJECT.match(question) and bool(
        _ELLIPSIS.fullmatch(question)
        or _pronoun(question)
        or _CLARIFIES.search(question)
        or len(telling_terms(question)) <= _FEW_WORDS
    )


def telling_terms(text: str) -> set[str]:
    return set(terms(text)) - _LIGHT


def _after(text: str, before: FollowUp | None, likeness: Likeness) -> FollowUp:
    if not before or not may_lean(text) or not telling_terms(before.question):
        return FollowUp(text, text)
    bare, last = text.strip(" ?.!"), before.question
    kind = recognise(last)
    if _MORE.fullmatch(bare) and kind:
        return FollowUp(last, text, Leaning.REFERS, before.pages_turned + 1)
    if recognise(text):
        return FollowUp(text, text)
    if isinstance(kind, Listing) and kind.author:  # the reply to "Which Ahmed?"
        named = set(terms(kind.author))
        if named and named < set(terms(bare)) and not _OPENS_A_QUESTION.match(bare):
            return FollowUp(last.replace(kind.author, bare, 1), bare, Leaning.REFERS)
    if not telling_terms(text) and not _pronoun(text):
        return FollowUp(
            f"{last} {text}" if _OPENS_A_QUESTION.match(text) else last, text, Leaning.REFERS
        )
    if ellipsis := _ELLIPSIS.fullmatch(bare):
        bare = ellipsis[1]
        is_fragment = not _OPENS_A_QUESTION.match(bare) and len(bare.split()) <= _LONGEST_FRAGMENT
        if is_fragment and not _pronoun(bare):
            return FollowUp(_swapped(last, bare, likeness), bare, Leaning.REPLACES)
        text = f"{bare[0].upper()}{bare[1:]}?"
    if pronoun := _pronoun(text):
        if not telling_terms(text) and re.search(r"(?i)\b(?:answer|help|know)\b", text):
            return FollowUp(last, text, Leaning.REFERS)
        return FollowUp(_named(text, pronoun, _main_topic(last)), text, Leaning.REFERS)
    if len(telling_terms(text)) <= _FEW_WORDS:
        return FollowUp(f"{text.strip(' ?.!')} ({_main_topic(last)})?", text, Leaning.PERHAPS)
    if _CLARIFIES.search(text):
        return FollowUp(f"{last} {text}", text, Leaning.PERHAPS)
    return FollowUp(text, text)


def _pronoun(text: str) -> re.Match[str] | None:
    """One that points outside the message."""
    for found in _PRONOUN.finditer(text):
        before, after = text[: found.start()], text[found.end() :]
        is_close = found[0] in ("that", "its", "their")
        has_its_own = len(telling_terms(before)) > (0 if is_close else 1)
        if not has_its_own and not _EMPTY_IT.match(found[0] + after):
            return found
    return None


def _named(text: str, pronoun: re.Match[str], topic: str) -> str:
    owns = pronoun[0].lower() in ("its", "their", "his")
    return text[: pronoun.start()] + topic + "'s" * owns + text[pronoun.end() :]


def _runs(text: str) -> list[str]:
    """The stretches of telling words, which are roughly its noun phrases."""
    runs: list[str] = []
    end = None
    for word in re.finditer(r"@?\w+(?:[.&'’-]\w+)*", text):
        if telling_terms(word[0]):
            joins = end is not None and text[end : word.start()] == " "
            runs.append(f"{runs.pop()} {word[0]}" if joins else word[0])
            end = word.end()
    return runs


def topic_of(question: str) -> str:
    return " ".join(_runs(question)) or question.strip(" ?")


def _main_topic(question: str) -> str:
    def weight(run: str) -> int:
        is_name = run != run.lower() and not question.startswith(run)
        return min(len(run.split()), 3) + is_name

    return max(_runs(question), key=weight, default=question.strip(" ?"))


def _swapped(question: str, fragment: str, likeness: Likeness) -> str:
    """The question, with the fragment in place of the words that are most like it."""
    led = re.match(rf"({_PREPOSITION}) (.+)", fragment, re.IGNORECASE)
    for sort in _SORTS:
        new = sort.fullmatch(fragment) or (led and sort.fullmatch(led[2]))
        if new and (old := sort.search(question)):
            return question[: old.start()] + new[0] + question[old.end() :]
        if new:
            return f"{question.strip(' ?.!')} {fragment}?"
    words = re.sub(r"(?i)^(?:the|an?) ", "", led[2] if led else fragment)
    options = _slots(question, is_name=words[0].isupper()) or _runs(question)
    if led:
        same_lead = rf"(?i)\b{led[1]} (?:the |an? )?"
        options = [o for o in options if re.search(same_lead + re.escape(o), question)] or options
    scores = likeness(words, options) if len(options) > 1 else [1.0] * len(options)
    if options and max(scores) >= _ALIKE:
        old_words = re.escape(options[scores.index(max(scores))])
        return re.sub(rf"(?<!\w){old_words}(?!\w)", lambda _: words, question, count=1)
    return f"{question.strip(' ?.!')} {fragment}?"


def _slots(question: str, *, is_name: bool) -> list[str]:
    """The parts that a fragment is most likely to stand for, if the question's form tells."""
    match recognise(question):
        case Within(document, topic):
            return [topic, document]
        case Listing(author=author) if author and is_name:
            return [author]
        case Listing(topic=topic, phrase=phrase, on=on, author=author):
            return [part for part in (topic, phrase, on, author) if part][:1]
    names = re.findall(r"(?<= )[A-Z][\w&-]+(?: [A-Z][\w&-]+)*", question)
    return names if is_name else []
