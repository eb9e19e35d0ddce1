"""What a question asks, in how many parts, and where it says to look."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rag.core.text.terms import terms
from rag.core.text.units import sentences
from rag.query.followups import telling_terms, topic_of

# Whatever else stands beside a question is its context, and stays.
_ABOUT_THE_REPLY = re.compile(
    r"^(?:please )?(?:answer|respond|reply|round)\b|\byour (?:answer|response|reply|judge?ments?)\b"
    r"|\b(?:the|this) (?:following )?question\b",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"^(?:(?:hi|hello|hey|(?:good )?morning|hallo|moin)(?: \w+)? ?[,.!]+ +|(?:hi|hey|hello) )"
    r"|(?<=[?.!]) +(?:thanks|thank you|thx|cheers|danke)\W*$",
    re.IGNORECASE,
)
_ASKS = r"(?:what|which|who|whom|when|where|why|how|does|did|do|is|are|was|were|has|have)\b"
_AFTER_A_LEAD_IN = re.compile(rf"[:,] (?={_ASKS})", re.IGNORECASE)
_ABOUT_THE_FORM = re.compile(r" ?\((?:in|as an?|answer|round)\b[^()]*\)", re.IGNORECASE)
_NO_PLACE = "information|question|following|answer|data|details|line|list|format|in|within|from|and"
_WHERE_TO_LOOK = re.compile(
    rf"\b(?:in|within|from|using|on|and) the ((?:(?!(?:{_NO_PLACE})\b)[\w&'-]+(?: |\b)){{1,5}}?)"
    r"(?= ?(?:[.,:;]|and\b|$))",
    re.IGNORECASE,
)
_NUMBERS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
    "|sixteen|seventeen|eighteen|nineteen|twenty"
)
_ORDINALS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_PAGE = re.compile(
    rf" ?\b(?:(?:on|in|of|at|from|auf) )?(?:(?:page|slide|p\.|seite|página) ?(\d{{1,4}}|{_NUMBERS})"
    rf"|the ({_ORDINALS}|cover|title) (?:page|slide))\b",
    re.IGNORECASE,
)
_ASKS_FOR_A_FIGURE = re.compile(
    r"\b(?:how much|ratios?|margins?|rates?|amount|total|average|percent(?:age)?)\b", re.I
)
_ASKS_FOR_A_RECKONING = re.compile(
    r"\b(?:calculate|compute|ratio|average|difference|year.over.year|compared? (?:to|with)"
    r"|how much (?:higher|lower|more|less)|(?:changed?|increased?|decreased?) (?:between|from))\b",
    re.IGNORECASE,
)
_ASKS_FOR_A_FACT = re.compile(
    r"\b(?:what|which|who|whom|whose|when|where|why|how\b(?! (?:do|can|to|should)\b))", re.I
)
_ASKS_FOR_MORE = re.compile(
    r"^(?:is|are|was|were|do|does|did|can|may|should|must|has|have|will)\b(?!.*\b(?:what|who)\b)"
    r"|\b(?:(?-i:(?<!War )I)|we|my|our|what (?:happens|should)|list|steps|explain|describe"
    r"|policy on|among|ratios?|margins?|gap|in (?:all|total)|all the|calculate)\b",
    re.IGNORECASE,
)


class Question(NamedTuple):
    text: str
    """What is asked."""
    places: tuple[str, ...] = ()
    """Parts of a document that the asker points to, such as "balance sheet"."""
    page: int | None = None
    instructed: bool = False
    """It came with instructions on how to answer."""

    @property
    def wants_a_figure(self) -> bool:
        return _ASKS_FOR_A_FIGURE.search(self.text) is not None

    @property
    def wants_a_number(self) -> bool:
        return re.match("how (?:much|many)|when", self.text, re.IGNORECASE) is not None

    @property
    def is_open(self) -> bool:
        """Its answer is advice, a list, a sum or a yes or no, rather than a few words."""
        asks_for_more = self.instructed or _ASKS_FOR_MORE.search(self.text) is not None
        return asks_for_more or not _ASKS_FOR_A_FACT.search(self.text)

    @property
    def is_careful(self) -> bool:
        return self.text[:1].isupper() and self.text.endswith("?")

    def needs_working_out_from(self, quote: str) -> bool:
        """It asks for a ratio or the like, and the quote has figures but speaks of none."""
        asked, given = (_ASKS_FOR_A_RECKONING.search(text) for text in (self.text, quote))
        return bool(asked and not given and re.search(r"\d", quote))

    def under_its_places(self, text: str) -> str:
        """In the form that a passage has under its heading."""
        return f"{', '.join(self.places)}: {text}" if self.places else text


def question_in(message: str) -> Question:
    asked, instructions = [], []
    message = _COURTESY.sub("", re.sub(r"\?(?=[A-Z])", "? ", message)) or message
    for sentence in sentences(message):
        piece, *rest = _AFTER_A_LEAD_IN.split(sentence.of(message), maxsplit=1)
        if _ABOUT_THE_REPLY.search(piece) and "?" not in piece:
            instructions.append(piece)
            asked += rest
        else:
            asked.append(sentence.of(message))
    text = _ABOUT_THE_FORM.sub("", " ".join(asked)).strip() or message
    places = [place.strip() for each in instructions for place in _WHERE_TO_LOOK.findall(each)]
    page = _PAGE.search(text)
    if page and len(without := _PAGE.sub("", text).strip()) > 10:
        text = without
    return Question(text, tuple(places), _page_number(page) if page else None, bool(instructions))


def _page_number(match: re.Match[str]) -> int:
    word = (match[1] or match[2]).lower()
    for names in (_NUMBERS.split("|"), _ORDINALS.split("|")):
        if word in names:
            return names.index(word) + 1
    return int(word) if word.isdigit() else 1


MAX_PARTS = 4

_WH = r"(?:who|whom|whose|what|which|when|where|why|how)\b"
_VERB = r"(?:is|are|was|were|do|does|did|can|should|must|has|have|will)\b"
_NEXT_QUESTION = re.compile(
    rf"(?<=\?) +(?:and |also,? )?(?=.*\?)|[,;]? and (?:also )?(?=(?:(?:at|by|in|on|for) )?{_WH})"
    rf"|, and (?={_VERB})",
    re.IGNORECASE,
)
_TWO_THINGS = re.compile(
    rf"((?:{_WH}(?: many| much| long| often)?(?: {_VERB})?|tell me|give me) )(.+?),? and (.+)",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:it|its|he|his|she|they|their)\b")
_NAME = re.compile(r"(?<= )\d*[A-Z][\w&]+(?: [A-Z][\w&]+)*|(?<= )\d+[A-Z]\b")
_THING = re.compile(r"\b(?:the|our|my) \w+(?: \w+)?")


def parts_of(question: str, best_texts: Sequence[str]) -> list[str]:
    """The separate questions, or the whole one. `best_texts` are the passages found for it."""
    pieces = [piece.strip(" ?") for piece in _NEXT_QUESTION.split(question)]
    if 1 < len(pieces) <= MAX_PARTS and all(len(piece.split()) > 2 for piece in pieces):
        return [f"{piece[0].upper()}{piece[1:]}?" for piece in _with_their_subject(pieces)]
    if (match := _TWO_THINGS.fullmatch(question.strip(" ?"))) and "between" not in question:
        opening, left, right = match.groups()
        if terms(left) and terms(right) and not _go_together(left, right, best_texts):
            return [f"{opening}{left}?", f"{opening}{right}?"]
    return [question]


def _with_their_subject(pieces: list[str]) -> list[str]:
    """In "Where is Acme based and when was it founded?", "it" becomes "Acme"."""
    first, *rest = pieces
    subject = _NAME.search(first) or _THING.search(first)

    def standing_alone(piece: str) -> str:
        pronoun = _PRONOUN.search(piece)
        if subject and pronoun:
            name = subject[0] + ("'s" if pronoun[0] in ("its", "his", "their") else "")
            return piece[: pronoun.start()] + name + piece[pronoun.end() :]
        is_bare = len(telling_terms(piece)) < 2
        return f"{piece} ({topic_of(first)})" if pronoun or is_bare else piece

    return [first, *map(standing_alone, rest)]


def _go_together(left: str, right: str, texts: Sequence[str]) -> bool:
    """Whether the sources treat the two as one thing, like "research and development"."""
    joint = {terms(left)[-1], terms(right)[0]}
    return any(joint <= set(terms(s.of(text))) for text in texts for s in sentences(text))
