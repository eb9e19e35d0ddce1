"""Cuts a model's stream into sentences, finds what supports each, and lays out those that pass."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rag.answers.written.evidence import NOT_FOUND, Evidence, Sentence, Shelf
from rag.citations import checker
from rag.citations.checker import Judge, only_introduces, restates
from rag.citations.exact import Excerpt, covering, sentences_of
from rag.citations.extracts import Citations, part_of
from rag.citations.markdown import (
    addresses_in,
    as_plain,
    as_safe_markdown,
    escaped,
    without_false_quotes,
)
from rag.citations.multilingual import is_foreign
from rag.core.results import Passage
from rag.core.text import units
from rag.core.text.layout import Layout
from rag.core.text.terms import detect_language, terms
from rag.core.text.units import MAX_UNIT, Span, is_row, sentences
from rag.tools.calculator import CALCULATE

_KEY = r"[\"']?\^?(?:[kK]\d{1,3}|\d{1,2})[\"']?"
_MARKER = re.compile(
    rf" *(?:[\[【]+ ?{_KEY}(?: ?[,;] ?{_KEY})* ?[\]】]+|\(k\d{{1,3}}(?:, ?k\d{{1,3}})*\))"
)
_UNFINISHED = re.compile(r" *(?:[\[【(][^\n.。]{0,60})?\Z")
_BULLET = re.compile(r"(?:(?P<bullet>[-*+•])|(?P<number>\d{1,2})[.)]|(?P<heading>#{1,6})|>)\s+")
_BARE_ANSWER = re.compile(r"\W*(?:yes|no|ja|nein|oui|non|sí)\W*", re.IGNORECASE)
_THINKING, _THOUGHT = "<think>", "</think>"
_MOST_QUOTES = 3
_SEARCHED_BY_MEANING = 8


class Draft(NamedTuple):
    """A sentence as the model wrote it: neither checked nor safe to show."""

    text: str
    keys: Sequence[str] = ()
    gap: str = " "
    """What parts it from the one before: nothing, a space, a line break or a blank line."""
    marker: str = ""
    """"-" or "1." if it begins a list item, "#" if it is a heading."""


class Splitter:
    """A sentence is given out once the next begins, since its keys may follow its full stop."""

    def __init__(self) -> None:
        self._unread = ""
        self._text = ""
        self._given_to = 0
        self._removed = 0
        self._keys: list[tuple[int, str]] = []

    def feed(self, delta: str) -> list[Draft]:
        self._unread += delta
        opening = self._unread.lstrip()[: len(_THINKING)]
        if not self._text and _THINKING.startswith(opening):
            if _THOUGHT not in self._unread:
                return []
            self._unread = self._unread.partition(_THOUGHT)[2]
        unfinished = _UNFINISHED.search(self._unread)
        self._read(unfinished.start() if unfinished else len(self._unread))
        return self._drafts(self._spans()[:-1])

    def cite(self, end: int, keys: Sequence[str]) -> None:
        if end - self._removed > self._given_to:
            self._keys += [(end - self._removed, key) for key in keys]

    def finish(self) -> list[Draft]:
        if self._text or not self._unread.lstrip().startswith(_THINKING):
            self._read(len(self._unread))
        return self._drafts(self._spans())

    def _read(self, end: int) -> None:
        ready, self._unread, at = self._unread[:end], self._unread[end:], 0
        for marker in _MARKER.finditer(ready):
            self._text += ready[at : marker.start()]
            numbers = re.findall(r"\d+", marker[0])
            self._keys += [(len(self._text.rstrip()), f"k{number}") for number in numbers]
            self._removed += len(marker[0])
            at = marker.end()
        self._text += ready[at:]

    def _spans(self) -> list[Span]:
        spans: list[Span] = []
        for span in sentences(self._text[self._given_to :]):
            span = span.shifted(self._given_to)
            # "Yes." says nothing that could be checked, so it stands or falls with what follows.
            if spans and _BARE_ANSWER.fullmatch(spans[-1].of(self._text)):
                span = Span(spans.pop().start, span.end)
            spans.append(span)
        return spans

    def _drafts(self, spans: Sequence[Span]) -> list[Draft]:
        drafts = []
        for span in spans:
            space = self._text[self._given_to : span.start]
            gap = "\n" * min(space.count("\n"), 2) or space[:1].replace("\t", " ")
            text, marker = " ".join(span.of(self._text).split()), ""
            text = re.sub(r"(?<!\.)\.\.$", ".", text)  # one on each side of its key
            if ("\n" in gap or not self._given_to) and (found := _BULLET.match(text)):
                text = text[found.end() :]
                marker = {"bullet": "-", "number": "1.", "heading": "#"}.get(
                    found.lastgroup or "", ""
                )
            keys = [key for at, key in self._keys if at <= span.end]
            self._keys = [(at, key) for at, key in self._keys if at > span.end]
            self._given_to = span.end
            drafts.append(Draft(text, list(dict.fromkeys(keys)), gap, marker))
        return drafts


class Support(NamedTuple):
    evidence: Sequence[Evidence]
    quotes: Sequence[Passage]

    @property
    def text(self) -> str:
        return "\n".join(f"{each.label}\n{each.with_header}" for each in self.evidence)


def find_support(
    claim: str,
    cited: Sequence[Evidence],
    shown: Sequence[Evidence],
    asked: str,
    judge: Judge | None,
) -> Support | None:
    for finding in dict.fromkeys(each.key for each in (*cited, *shown) if each.tool):
        result = next(each for each in shown if each.key == finding)
        support = Support([result], result.passages)
        background = [asked, *(each.text for each in result.passages)]
        if _has_addresses(claim, support) and (
            restates(claim, result.text, background)
            # In other words or another language, a finding is evidence like any passage.
            or (result in cited and checker.check(claim, result.text, judge=judge).supported)
        ):
            return support
    passages = [each for each in shown if not each.tool]
    tried: list[list[str]] = []
    for group in _groups(claim, [each for each in cited if not each.tool], passages):
        keys = sorted(each.key for each in group)
        if group and keys not in tried and _has_addresses(claim, Support(group, ())):
            tried.append(keys)
            # A sentence may say which document or section it speaks of.
            texts = [*(each.with_header for each in group), *(each.label for each in group)]
            verdict = checker.check(claim, texts, judge=judge)
            if verdict.supported and (quoted := _quoted(claim, group, verdict)):
                return quoted
    return None


def _has_addresses(claim: str, support: Support) -> bool:
    return addresses_in(claim) <= addresses_in(support.text)


def _groups(
    claim: str, cited: Sequence[Evidence], shown: Sequence[Evidence]
) -> Iterator[Sequence[Evidence]]:
    """Few tries, since each is another chance to pass a false sentence."""
    yield cited
    if is_foreign(claim, [each.text for each in shown]):
        yield shown[:_SEARCHED_BY_MEANING]
    elif nearest := _nearest(claim, shown):
        yield [shown[nearest[0].source]]
        yield [shown[source] for source in dict.fromkeys(each.source for each in nearest)]


def _nearest(claim: str, group: Sequence[Evidence], first: str | None = None) -> list[Excerpt]:
    """The closest sentence, and those that add a number or several words to it."""
    language = detect_language("\n".join(each.text for each in group))
    sentences = sentences_of([each.text for each in group], language)
    missing = frozenset(terms(claim, language))
    chosen = [each for each in sentences if first and first.startswith(each.text)][:1]
    missing -= chosen[0].terms if chosen else frozenset()
    for sentence in covering(missing, sentences) if sentences else ():
        added = missing & sentence.terms
        if len(added) > bool(chosen) or any(term.isdigit() for term in added):
            chosen.append(sentence)
            missing -= added
    return chosen


def _without_headers(chosen: list[Excerpt], group: Sequence[Evidence]) -> list[Excerpt]:
    """A row's citation carries its table's header, so that needs no citation of its own."""
    headers = {
        (row.source, line)
        for row in chosen
        if is_row(row.text)
        for line in Layout(group[row.source].text).at(row.start).table_header.split("\n")
    }
    return [each for each in chosen if (each.source, each.text) not in headers]


def _quoted(claim: str, group: Sequence[Evidence], verdict: checker.Verdict) -> Support | None:
    spans: list[tuple[int, Span]] = []
    nearest = _without_headers(_nearest(claim, group, verdict.quote), group)
    texts = [each.text for each in group]
    for sentence in sorted(checker.with_items_named(claim, texts, nearest[:_MOST_QUOTES])):
        span = Span(sentence.start, sentence.start + len(sentence.text))
        if spans and spans[-1][0] == sentence.source:
            before = spans[-1][1]
            between = group[sentence.source].text[before.end : span.start]
            if not between.strip() and span.end - before.start <= MAX_UNIT:
                span = Span(spans.pop()[1].start, span.end)
        spans.append((sentence.source, span))
    quotes = [part_of(group[source].passages[0], span) for source, span in spans]
    return Support(group, quotes) if quotes else None


_PROMPT_TAG = re.compile(r"</?(?:passages?|question)\b")


def _is_only_a_heading(claim: str, support: Support) -> bool:
    """It is in the source, but answers nothing."""
    quotes = [each.text for each in support.quotes]
    headings = {each.passages[0].heading for each in support.evidence if each.passages}
    # With a full stop it may be a fact from a slide, unless the reader took it for a heading too.
    if any((each or "").rpartition(" > ")[2] == claim.rstrip(".") for each in headings):
        claim = claim.rstrip(".")
    return bool(quotes) and all(map(units.is_heading, [claim, *quotes]))


def _is_stray_figure(claim: str, support: Support, asked: str) -> bool:
    """A bare "72 hours" takes its meaning from the question, so its quote must be about that."""
    words = [term for term in terms(claim) if term != "answer"]
    figures = sum(map(str.isdigit, words))
    if support.evidence[0].tool or not figures or len(words) - figures > 1:
        return False
    about = [
        *(q.text for q in support.quotes),
        *(f"{e.label} {e.header}" for e in support.evidence),
    ]
    wanted = set(terms(asked.rpartition("\n")[2]))
    return len(wanted & set(terms(" ".join(about)))) < len(wanted) / 2


class Editor:
    def __init__(
        self,
        shelf: Shelf,
        citations: Citations,
        asked: str,
        *,
        marks: bool,
        judge: Judge | None,
        on_sentence: Callable[[Sentence], None] | None,
    ) -> None:
        self._shelf, self._citations, self._asked = shelf, citations, asked
        self._marks, self._judge, self._on_sentence = marks, judge, on_sentence
        self.sentences: list[Sentence] = []
        self.stopped = 0
        self.is_partial = False
        self.findings_used: list[str] = []
        self._seen: set[str] = set()
        self._held: list[tuple[Draft, Sentence]] = []
        """Lead-ins and marked sentences, which are shown only along with a supported one."""
        self._left_out: Draft | None = None
        self._item = 0
        self._in_list = False

    def take(self, draft: Draft) -> None:
        draft = self._with_inherited_break(draft)
        if NOT_FOUND in draft.text.replace("\\", ""):
            self.is_partial = True
            return
        claim = as_plain(draft.text)
        words = " ".join(re.findall(r"\w+", claim.casefold()))
        if not words or (words in self._seen and not draft.marker):  # weak models loop
            return
        if claim.endswith(("?", "？")) or _PROMPT_TAG.match(claim):  # or echo their prompt
            return
        self._seen.add(words)
        shown = list(self._shelf.by_key.values())
        everything = [self._asked, *(f"{each.label}\n{each.text}" for each in shown)]
        is_heading = draft.marker == "#" or re.fullmatch(r"\*\*[^*.]+\*\*:?", draft.text)
        if (is_heading or claim.endswith((":", "："))) and only_introduces(claim, everything):
            self._hold_lead_in(draft, claim, is_heading=bool(is_heading))
            return
        cited = [self._shelf.by_key[key] for key in draft.keys if key in self._shelf.by_key]
        # Mentions are taken out, and what is left of "@here pings everyone" has no subject.
        is_headless = draft.text.startswith("@") and claim[0].islower()
        support = (
            None if is_headless else find_support(claim, cited, shown, self._asked, self._judge)
        )
        if support and not draft.marker and _is_only_a_heading(claim, support):
            self._hold_lead_in(draft, claim, is_heading=True)
            return
        if support and (draft.marker or not _is_stray_figure(claim, support, self._asked)):
            self._release()
            self._give(draft, self._supported(draft, claim, support))
            return
        self.stopped += 1
        if self._marks:
            text = as_safe_markdown(without_false_quotes(draft.text, ""), ())
            self._held.append((draft, Sentence(text=text, unsupported=True)))
            self._left_out = None
            if self.sentences:
                self._release()

    def forget_held(self) -> None:
        """What came before a tool call was the model thinking aloud."""
        self._held.clear()
        self.is_partial = False

    def _with_inherited_break(self, draft: Draft) -> Draft:
        """When a paragraph's or item's first sentence is left out, the next takes its place."""
        if (before := self._left_out) and "\n" not in draft.gap:
            draft = draft._replace(gap=before.gap, marker=before.marker)
        elif before and len(before.gap) > len(draft.gap):
            draft = draft._replace(gap=before.gap)
        self._left_out = draft
        return draft

    def _hold_lead_in(self, draft: Draft, claim: str, *, is_heading: bool) -> None:
        # A lead-in gives way to the next one of its kind if nothing under it was kept.
        if self._held and (last := self._held[-1]) and not last[1].unsupported:
            was_heading = last[1].text.startswith("**")
            if was_heading == is_heading and last[0].marker == draft.marker:
                self._held.pop()
        text = escaped(without_false_quotes(claim, ""), ())
        self._held.append((draft, Sentence(text=f"**{text}**" if is_heading else text)))
        self._left_out = None

    def _supported(self, draft: Draft, claim: str, support: Support) -> Sentence:
        evidence = support.text
        text = as_safe_markdown(without_false_quotes(draft.text, evidence), addresses_in(evidence))
        source = support.evidence[0]
        if source.tool and source.key not in self.findings_used:
            self.findings_used.append(source.key)
            if source.tool == CALCULATE.name:
                text += f" ({escaped(source.text, ())})"
        return Sentence(text=text, citations=self._citations.numbers(support.quotes, claim))

    def _release(self) -> None:
        held, self._held = self._held, []
        for draft, sentence in held:
            self._give(draft, sentence)

    def _give(self, draft: Draft, sentence: Sentence) -> None:
        gap, marker = draft.gap, ""
        if "\n" in gap or not self.sentences:
            is_item = draft.marker in ("-", "1.")
            # Numbered here, so that a removed item leaves no hole.
            self._item = self._item + (draft.marker == "1.") if is_item else 0
            marker = {"-": "- ", "1.": f"{self._item}. "}.get(draft.marker, "")
            gap = "\n" if is_item and self._in_list else "\n\n"
            self._in_list = is_item
        lead = (gap if self.sentences else "") + marker
        self.sentences.append(sentence.model_copy(update={"text": lead + sentence.text}))
        self._left_out = None
        if self._on_sentence:
            self._on_sentence(self.sentences[-1])
