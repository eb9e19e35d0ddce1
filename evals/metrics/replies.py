"""Judges a reply as its asker would: by the text that they read, whatever it cites."""

import re
from decimal import Decimal

from markdown_it import MarkdownIt

from evals.data.wording import holds, letters
from evals.records import Outcome, Reply

LONGEST_USEFUL = 1200
"""In characters. The asker of a longer reply has to search it."""

_CLOSEST_READ = 2
_PARSER = MarkdownIt("commonmark", {"html": False})
_MARKER = re.compile(r" \[\d+\]")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_AMOUNT = re.compile(rf"[-−+$€£ ]*({_NUMBER.pattern}) ?[%$€£]?")
_ONE_DECIMAL = Decimal("0.05")


def verdict(outcome: Outcome) -> Reply | None:
    """None if the labels don't say what a reply must hold, or if only a search was made."""
    question, answered = outcome.question, outcome.status == "answered"
    if outcome.status == "searched":
        return None
    if question.is_small_talk:
        return Reply.GREETED if answered and not outcome.citations else Reply.SEARCHED
    if not question.answerable:
        return Reply.WRONG if answered else Reply.RIGHTLY_DECLINED
    if not (question.facts or question.value):
        return None
    if not answered:
        offered = " ".join(outcome.closest[:_CLOSEST_READ])
        is_near = question.facts and all(holds(offered, fact) for fact in question.facts)
        return Reply.NEAR if is_near else Reply.DECLINED
    text, bold = as_read(outcome.shown)
    if question.value:
        return Reply.USEFUL if any(_is_value(bold, v) for v in question.value) else Reply.WRONG
    held = [holds(text, fact) for fact in question.facts]
    if all(held):
        return Reply.USEFUL if len(text) <= LONGEST_USEFUL else Reply.TOO_LONG
    return Reply.PARTLY if any(held) else Reply.WRONG


def as_read(markdown: str) -> tuple[str, str]:
    """The text without markup, link addresses and citation numbers; and its first bold span."""
    text, edges = "", []
    for token in _PARSER.parseInline(_MARKER.sub("", markdown))[0].children or ():
        if token.type in ("strong_open", "strong_close"):
            edges.append(len(text))
        text += "\n" if token.type.endswith("break") else token.content
    return text, text[edges[0] : edges[1]] if edges else ""


def _is_value(shown: str, value: str) -> bool:
    """The sign is left aside, since a difference may be taken either way round."""
    if not (amount := _AMOUNT.fullmatch(value)):
        return letters(shown) == letters(value) != ""
    wanted, *found = (Decimal(n.replace(",", "")) for n in [amount[1], *_NUMBER.findall(shown)])
    rounding = max(_ONE_DECIMAL, wanted / 1000) if wanted % 1 else 0
    return len(found) == 1 and abs(found[0] - wanted) <= rounding
