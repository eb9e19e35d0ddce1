"""Measures finding who knows: a set's paragraphs are dealt out as people's private notes."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from enum import StrEnum
from typing import NamedTuple

from evals.data.questions import Split, shuffle_key
from evals.data.sets import Dataset
from rag import readers
from rag.core.errors import SyncBotError
from rag.core.people import Person
from rag.core.progress import Progress, silent
from rag.core.settings import Settings
from rag.core.text.units import is_heading
from rag.engine import Engine
from rag.labels.intervals import Figure, Series, figure
from rag.labels.questions import Question
from rag.notes import inquiries, notebook, pieces
from rag.readers.base import Upload
from rag.store.tables.notes import PieceRow

ASKER = Person("evaluation", "asker")
_ONE_IN = 5
"""Of the documents, and then of the other documents' paragraphs, that nobody is dealt."""
_QUOTE_CHARACTERS = 60


class Kind(StrEnum):
    HELD = "held"
    SUBJECT_UNHELD = "subject that nobody holds"
    PARAGRAPH_UNHELD = "paragraph that nobody holds"
    """Other paragraphs of its document are held."""
    UNANSWERABLE = "unanswerable"


class Paragraph(NamedTuple):
    document: str
    text: str
    owner: str | None


class Case(NamedTuple):
    question: Question
    kind: Kind
    owners: frozenset[str]


def deal(dataset: Dataset, people: int) -> list[Paragraph]:
    """It goes by hashes, so the same set is always dealt the same way."""
    texts = dict(dataset.corpus.records)
    for name, content in dataset.corpus.files:
        sections = readers.read(Upload(name, content())).sections
        texts[name] = "\n\n".join(section.text for section in sections)
    dealt = []
    for name, whole in texts.items():
        paragraphs = [each.strip() for each in whole.split("\n\n") if any(map(str.isalnum, each))]
        for text in [each for each in paragraphs if not is_heading(each)] or paragraphs:
            is_held = shuffle_key(name, "held") % _ONE_IN and shuffle_key(text, "held") % _ONE_IN
            owner = f"person {shuffle_key(text, 'owner') % people}" if is_held else None
            dealt.append(Paragraph(name, text[: notebook.MAX_CHARACTERS], owner))
    return dealt


def cases(
    dataset: Dataset, dealt: Sequence[Paragraph], split: Split, sample: int | None
) -> list[Case]:
    """All the questions on one paragraph fall in the same part."""
    held_documents = {each.document for each in dealt if each.owner}
    found = []
    for question in (each for each in dataset.questions if not each.history):
        sources = [
            paragraph
            for place in question.evidence
            for paragraph in dealt
            if paragraph.document == place.document
            and " ".join(place.quote.split())[:_QUOTE_CHARACTERS]
            in " ".join(paragraph.text.split())
        ]
        owners = frozenset(each.owner for each in sources if each.owner)
        if not question.answerable:
            kind = Kind.UNANSWERABLE
        elif not sources:
            continue
        elif owners:
            kind = Kind.HELD
        else:
            is_near = sources[0].document in held_documents
            kind = Kind.PARAGRAPH_UNHELD if is_near else Kind.SUBJECT_UNHELD
        if split.holds(sources[0].text if sources else question.id):
            found.append(Case(question, kind, owners))
    if not found:
        raise SyncBotError(
            f"No question of the part '{split}' has evidence that stands in a paragraph. "
            "Give the questions a document and a quote, or try --split all."
        )
    return sorted(found, key=lambda case: shuffle_key(case.question.id, "sample"))[:sample]


@contextmanager
def kept_as_notes(dealt: Sequence[Paragraph], progress: Progress = silent) -> Iterator[Engine]:
    """In a data folder of its own, so that nobody's real notes are read."""
    with tempfile.TemporaryDirectory() as home:
        settings = Settings.load(
            syncbot_home=home,
            syncbot_database_url=None,
            syncbot_chroma_url=None,
            syncbot_backup_folder=None,
        )
        with closing(Engine(settings)) as engine:
            for n, (_, text, owner) in enumerate(dealt):
                if owner:
                    notebook.remember(engine, Person(ASKER.workspace, owner), owner, str(n), text)
                progress("Keeping notes", n + 1, len(dealt))
            pieces.embed_waiting(engine, float("inf"))
            yield engine


def measure_matching(
    dataset: Dataset, split: Split, people: int, sample: int | None, progress: Progress = silent
) -> dict[str, Figure | None]:
    dealt = deal(dataset, people)
    chosen, asked = cases(dataset, dealt, split, sample), []
    with kept_as_notes(dealt, progress) as engine:
        for case in chosen:
            found = inquiries.matches(engine, ASKER, case.question.question, lambda user: True)
            with engine.db.read() as session:
                asked.append({m.owner: session.get_one(PieceRow, m.piece_id).text for m in found})
            progress("Matching", len(asked), len(chosen))

    def mean(values: Sequence[float], *kinds: Kind, is_share: bool = True) -> Figure | None:
        series = Series.of if is_share else Series.of_amounts
        return figure(series(zip(values, (c.kind in kinds for c in chosen), strict=True)))

    pairs = list(zip(chosen, asked, strict=True))
    bothered = [bool(each) for each in asked]
    return {
        "right_owner_asked": mean([bool(c.owners & a.keys()) for c, a in pairs], Kind.HELD),
        "piece_holds_the_answer": figure(Series.of(_holds_the_answer(*pair) for pair in pairs)),
        "other_owners_asked": mean(
            [len(a.keys() - c.owners) for c, a in pairs], Kind.HELD, is_share=False
        ),
        "anyone_bothered": mean(bothered, Kind.SUBJECT_UNHELD, Kind.PARAGRAPH_UNHELD),
        "anyone_bothered.nobody_holds_the_document": mean(bothered, Kind.SUBJECT_UNHELD),
        "anyone_bothered.other_paragraphs_are_held": mean(bothered, Kind.PARAGRAPH_UNHELD),
        "anyone_bothered_if_labelled_unanswerable": mean(bothered, Kind.UNANSWERABLE),
    }


def _holds_the_answer(case: Case, asked: dict[str, str]) -> tuple[bool, bool]:
    pieces = [text.casefold() for owner, text in asked.items() if owner in case.owners]
    answers = [answer.casefold() for answer in case.question.answers]
    return any(answer in piece for answer in answers for piece in pieces), bool(pieces and answers)
