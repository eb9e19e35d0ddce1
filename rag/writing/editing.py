"""Checks each draft sentence, and lays out those that may be shown."""

import re
from collections.abc import Callable

from rag.grounding.checker import Judge
from rag.grounding.findings import only_introduces
from rag.text import units
from rag.text.terms import terms
from rag.tools.calculator import CALCULATE
from rag.writing.citing import Citations
from rag.writing.evidence import Shelf
from rag.writing.prompt import NOT_FOUND
from rag.writing.results import Sentence
from rag.writing.sanitising import (
    addresses_in,
    as_plain,
    as_safe_markdown,
    escaped,
    without_false_quotes,
)
from rag.writing.splitting import Draft
from rag.writing.support import Support, find_support

_PROMPT_TAG = re.compile(r"</?(?:passages?|question)\b")


def _is_only_a_heading(claim: str, support: Support) -> bool:
    """It is in the source, but answers nothing."""
    quotes = [each.text for each in support.quotes]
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
        support = find_support(claim, cited, shown, self._asked, self._judge)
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
