"""Widens the answering words to a quote that can be read on its own."""

import re

from rag.core.text.units import LIST_MARKER, MAX_UNIT, Span, is_row, sentences, size, units

MAX_QUOTE = MAX_UNIT

_BOXES = frozenset("☑☒☐")
_BOX_FIRST = re.compile(r"(?P<box>[☑☒☐]) (?P<label>[^☑☒☐\t\n]*[^\s☑☒☐.,;/])")
_LABEL_FIRST = re.compile(r"(?P<label>[^\s☑☒☐:?,;/][^☑☒☐:?\n]*?) (?P<box>[☑☒☐])")
_BOX_LIST = re.compile(r"(?m)^(?:(?:• )?[☑☒☐] [^☑☒☐\n]+(?:\n\n?|\Z)){2,}")
_FIELD = re.compile(
    r"(?m)^(\w[^☑☒☐:?\n]*)(?:[:?]\s+|\n+)((?:[☑☒☐] .+\n)+[☑☒☐] .+|[^\n:.]*[☑☒☐].*[☑☒☐].*)"
)
_REFERS_BACK = re.compile(r"(?:It|Its|They|Their|He|His|She|Her|This|That|These|Those|Such)\b")


def quote_around(text: str, answer: Span) -> Span:
    """The sentences or rows that hold the answer, with what they can't be understood without."""
    spans = list(sentences(text))
    touched = [at for at, span in enumerate(spans) if span.overlap(answer)] or [0]
    first, last = touched[0], touched[-1]

    def fits(start: int, end: int) -> bool:
        return start >= 0 and end < len(spans) and spans[end].end - spans[start].start <= MAX_QUOTE

    def same_paragraph(before: int) -> bool:
        return text.count("\n", spans[before].end, spans[before + 1].start) < 2

    def goes_on(before: int) -> bool:
        rows = {is_row(spans[at].of(text)) for at in (before, before + 1)}
        return same_paragraph(before) and len(rows) == 1

    def listed(at: int) -> bool:
        line_start = text.rfind("\n", 0, spans[at].start) + 1
        return LIST_MARKER.match(text, line_start) is not None

    if not fits(first, last):
        return trimmed(text, Span(spans[first].start, spans[last].end), answer)
    opens_list = fits(first, last + 1) and (text[spans[last].end - 1] == ":" or not listed(last))
    if opens_list and listed(last + 1) and text[spans[last].end - 1] != ".":
        last += 1
    if listed(last):
        # A list is quoted from its lead-in if that fits, else from the answering item on.
        top = first
        while top > 0 and listed(top):
            top -= 1
        first = top if fits(top, last) else first
        while fits(first, last + 1) and listed(last + 1):
            last += 1
    elif text[spans[last].end - 1] in ":?":
        while fits(first, last + 1) and (last == touched[-1] or goes_on(last)):
            last += 1
    elif (
        fits(first - 1, last) and same_paragraph(first - 1) and _refers_back(spans[first].of(text))
    ):
        first -= 1
    return Span(spans[first].start, spans[last].end)


def widest_quote(text: str, paragraph: Span, quote: Span) -> Span:
    """With as many of the paragraph's sentences as a quote may have, those after it first."""
    spans = [span.shifted(paragraph.start) for span in units(paragraph.of(text))]
    following = [span for span in spans if span.end > quote.end]
    for span in [*following, *reversed([span for span in spans if span.start < quote.start])]:
        wider = Span(min(span.start, quote.start), max(span.end, quote.end))
        quote = wider if wider.length <= MAX_QUOTE else quote
    return quote


def _refers_back(sentence: str) -> bool:
    return _REFERS_BACK.match(sentence) is not None and not is_row(sentence)


def trimmed(text: str, whole: Span, answer: Span) -> Span:
    """The clause that holds the answer; failing that, whole words on both sides of it."""
    for clause in units(whole.of(text)):
        clause = clause.shifted(whole.start)
        holds_answer = clause.start <= answer.start and answer.end <= clause.end
        if holds_answer and clause.end - clause.start > MAX_QUOTE / 2:
            return clause
    slack = max(0, MAX_QUOTE - (answer.end - answer.start))
    start = max(whole.start, min(answer.start - slack // 2, whole.end - MAX_QUOTE))
    end = min(whole.end, start + MAX_QUOTE)
    if start > whole.start and (space := text.find(" ", start, answer.start)) >= 0:
        start = space + 1
    if end < whole.end and (space := text.rfind(" ", min(answer.end, end - 30), end)) > start:
        end = space
    return Span(start, end)


def ticked_instead(text: str, quote: Span, words: Span) -> Span | None:
    """Among options with tick boxes, only the ticked one may be shown as the answer."""
    start, end = text.rfind("\n", 0, words.start) + 1, (text + "\n").find("\n", words.end)
    for listed in _BOX_LIST.finditer(text):
        if Span(*listed.span()).overlap(words):
            start, end = listed.span()
    is_label_first = text[start:end].rstrip(" .")[-1:] in _BOXES and not is_row(text[start:end])
    found = list((_LABEL_FIRST if is_label_first else _BOX_FIRST).finditer(text, start, end))
    touched = [each for each in found if Span(*each.span("label")).overlap(words)]
    # On a checklist, a part of a long item is as true before it is ticked as after.
    is_detail = len(touched) == 1 and size(touched[0]["label"]) > size(words.of(text)) + 3
    ticked = [Span(*each.span("label")) for each in found if each["box"] != "☐"]
    if len(found) < 2 or is_detail or (not ticked and "\n" in text[start:end]):
        return words
    if len(ticked) > 1:
        ticked = [label for label in ticked if label.overlap(words) and len(touched) == 1]
    return next((label for label in ticked if label.overlap(quote) == label.length), None)


def ticked_for(question: str, text: str, shown: Span) -> tuple[Span, Span] | None:
    """The options that the question names the field of, and the one that is ticked."""
    asked = set(re.findall(r"\w+", question.lower()))
    for field in _FIELD.finditer(text, *shown) if not _BOXES.isdisjoint(text) else ():
        quote, options = Span(field.start(), field.start() + len(field[0].rstrip())), field.span(2)
        if set(re.findall(r"\w+", field[1].lower())) <= asked and quote.length <= MAX_QUOTE:
            words = ticked_instead(text, quote, Span(*options))
            return (quote, words) if words and words != options else None
    return None
