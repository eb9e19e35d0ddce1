"""Holds labels against the documents. One that can't be used is refused or reported."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePath

from rag.core.errors import SyncBotError
from rag.core.results import Document
from rag.labels.questions import Evidence, LineError, Question, named, read_questions
from rag.labels.wording import holds, overlaps, without_addresses
from rag.readers.base import Section
from rag.store.documents import MEMBER_MARK

_SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm")

_PENDING = 'answerable is "?", so the question is left out. Check its labels, and write yes or no.'
_WHOLE_RECORD = "the quote is not used, because a record of a corpus is judged whole."
_QUOTE_ABSENT = "a quote is not in its document's text, so no passage can match it."
_FACT_ABSENT = "a fact is in none of the question's documents, so no quoted reply can hold it."
_ANSWER_ABSENT = (
    "the answer does not stand word for word at its place, so only the citation is judged. "
    "Give facts or a value."
)
_NO_FACTS = "there is no answer, fact or value, so only the citation is judged."
_UNANSWERABLE = "the question is unanswerable, so its answer, facts and value are not used."


@dataclass(frozen=True)
class Documents:
    names: Collection[str]
    records: Collection[str]
    """Those that are lines of a BEIR corpus."""
    read: Callable[[str], list[Section]]
    """The text of every document of that name. Empty if it is not known."""


def is_record(document: Document) -> bool:
    """A ZIP's member has an origin of the same form, so the container has to be a corpus."""
    container = document.origin.removesuffix(f"{MEMBER_MARK}{document.name}")
    return container != document.origin and container.lower().endswith(".jsonl")


def read_for(
    path: Path, vault: str, held: Sequence[Document], read: Callable[[int], list[Section]]
) -> tuple[list[Question], list[str]]:
    """As `checked`, for a file of questions about the documents that a vault holds."""
    questions = read_questions(path)
    if not held:
        raise SyncBotError(f"The vault {vault!r} is empty. Fill it with `syncbot add`.")

    def by_name(name: str) -> list[Section]:
        named = [each for each in held if each.name == name]
        # The last pages may have no text, and can still be labelled.
        ends = [Section("", each.pages) for each in named]
        return [section for each in named for section in read(each.id)] + ends

    names, records = {each.name for each in held}, {each.name for each in held if is_record(each)}
    return checked(path, questions, Documents(names, records, by_name))


def checked(
    path: Path, questions: Sequence[Question], documents: Documents
) -> tuple[list[Question], list[str]]:
    """The questions as they will be judged, and a note on each kind of label that can't be used."""
    read = lru_cache(maxsize=64)(documents.read)
    usable, lines = [], defaultdict(list)
    for question in questions:
        flaws = [_PENDING]
        if not question.pending:
            _check_places(path, question, documents.names, read)
            usable.append(_as_judged(question, documents.records, read))
            flaws = [*question.flaws, *_flaws(question, usable[-1], read)]
        for flaw in dict.fromkeys(flaws):
            lines[flaw].append(question.line)
    if not usable:
        raise SyncBotError(f"{path.name}, every line: {_PENDING}")
    return usable, [f"{path.name}, {named(at)}: {flaw}" for flaw, at in lines.items()]


def _check_places(
    path: Path, question: Question, names: Collection[str], read: Callable[[str], list[Section]]
) -> None:
    """A misspelt name or page would count against the pipeline without anyone noticing."""
    for name in filter(None, [question.document, *(e.document for e in question.evidence)]):
        if name not in names:
            close = difflib.get_close_matches(name, names, n=1)
            remedy = f"Did you mean {close[0]!r}?" if close else "Add it, or correct the name."
            raise LineError(path, question.line, f"there is no document {name!r}. {remedy}")
    for place in question.evidence:
        if place.pages and (sections := read(place.document)):
            last = max(section.page or 0 for section in sections)
            if max(place.pages) > last:
                has = f"only {last} pages. Correct the page" if last else "no pages. Give a quote"
                raise LineError(path, question.line, f"{place.document} has {has}.")


def _as_judged(
    question: Question, records: Collection[str], read: Callable[[str], list[Section]]
) -> Question:
    """A plain answer stands in for the value of a whole sheet, or for the one fact of a text."""
    places = question.evidence
    changes: dict[str, object] = {
        "evidence": [
            place.model_copy(update={"quote": ""}) if place.document in records else place
            for place in places
        ]
    }
    if question.answerable and question.answers and not (question.facts or question.value):
        if places and all(map(_is_whole_sheet, places)):
            changes["value"] = question.answers
        elif not places or any(_stands(question.answers, _text(p, read)) for p in places):
            changes["facts"] = [question.answers]
    return question.model_copy(update=changes)


def _flaws(
    given: Question, judged: Question, read: Callable[[str], list[Section]]
) -> Iterator[str]:
    if not given.answerable:
        if given.answers or given.facts or given.value:
            yield _UNANSWERABLE
        return
    if judged.evidence != given.evidence:
        yield _WHOLE_RECORD
    for place in judged.evidence:
        text = _text(place, read) if place.quote and not place.pages else ""
        if text and not overlaps(text, place.quote):
            yield _QUOTE_ABSENT
    if given.facts:
        names = dict.fromkeys(place.document for place in given.evidence)
        text = "\n".join(section.text for name in names for section in read(name))
        if not all(_stands(fact, text) for fact in given.facts):
            yield _FACT_ABSENT
    if not (judged.facts or judged.value):
        yield _ANSWER_ABSENT if given.answers else _NO_FACTS


def _is_whole_sheet(place: Evidence) -> bool:
    return PurePath(place.document).suffix.lower() in _SHEETS and not place.quote


def _text(place: Evidence, read: Callable[[str], list[Section]]) -> str:
    sections = read(place.document)
    return "\n".join(each.text for each in sections if not place.pages or each.page in place.pages)


def _stands(wordings: Sequence[str], text: str) -> bool:
    """A scan has no text that could tell against a label."""
    return not text.strip() or holds(text, wordings) or holds(without_addresses(text), wordings)
