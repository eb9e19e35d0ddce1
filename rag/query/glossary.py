"""A vault's own abbreviations and terms: found in its text and questions, or written by owners."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Mapped, Session

from rag.core.errors import SyncBotError
from rag.core.text.encoding import clean
from rag.core.text.terms import terms
from rag.store import vaults
from rag.store.tables import DocumentRow, SectionRow, TurnRow
from rag.store.tables.learning import TermRow

LONGEST_TERM, LONGEST_MEANING, MOST_TERMS = 40, 100, 1000

_SHORT = r"[^\W\d_][\w&/.-]{0,9}\w"
_SHORT_IN_BRACKETS = re.compile(rf" \((?:or |aka )?[\"“']?({_SHORT})[\"”']?\)")
_SPELLED_OUT = re.compile(
    rf"(?<![\w&/.-])({_SHORT})(?: \(|: |\t| [-–—=] | (?:stands for|is short for|steht für) )"
    r"(?=[\"“]?([^\W_][\w&'’/ ,-]{4,90}))"
)
_WORD = re.compile(r"[^\W_]+(?:['’]s)?")
_LONGEST_FILLER = 3
_LEAST_LETTERS_SAVED = 4
_MOST_WORDS, _MOST_WORDS_CHANGED = 10, 3


def abbreviates(short: str, words: Sequence[str]) -> bool:
    """Each word gives its beginning, but small ones in between may give nothing."""

    def fits(rest: str, at: int) -> bool:
        if at == len(words):
            return rest in ("", "s")
        word = words[at].casefold()
        is_filler = 0 < at < len(words) - 1 and len(word) <= _LONGEST_FILLER
        heads = (n for n in range(1, len(word) + 1) if rest[:n] == word[:n])
        return any(fits(rest[n:], at + 1) for n in heads) or (is_filler and fits(rest, at + 1))

    letters = "".join(filter(str.isalnum, short)).casefold()
    is_shorter = len("".join(words)) >= len(letters) + _LEAST_LETTERS_SAVED
    return is_shorter and bool(terms(words[0])) and fits(letters, 0)


def defined_in(text: str) -> Iterator[tuple[str, str]]:
    """As in "Professional Development (ProDev)", "TOIL: time off in lieu" or a table's row."""
    for found in _SHORT_IN_BRACKETS.finditer(text):
        before = text[max(0, found.start() - LONGEST_MEANING) : found.start()]
        words = list(_WORD.finditer(re.split(r"[.:;()\n\t]", before)[-1]))[-_MOST_WORDS:]
        yield from _shortest(found[1], (words[-n:] for n in range(2, len(words) + 1)))
    for found in _SPELLED_OUT.finditer(text):
        if not found[1].istitle():  # "Ergonomics: ergonomic chairs" defines nothing
            words = list(_WORD.finditer(found[2]))[:_MOST_WORDS]
            yield from _shortest(found[1], (words[:n] for n in range(2, len(words) + 1)))


def _shortest(short: str, runs: Iterable[Sequence[re.Match[str]]]) -> Iterator[tuple[str, str]]:
    for run in runs:
        if abbreviates(short, [word[0] for word in run]):
            yield short, run[0].string[run[0].start() : run[-1].end()]
            return


def from_documents(session: Session, vault_id: int) -> list[TermRow]:
    """Not yet stored. A term that the vault explains in two ways is left out."""
    sections = (
        select(DocumentRow.id, DocumentRow.version_id, SectionRow.text)
        .join(SectionRow, SectionRow.version_id == DocumentRow.version_id)
        .where(DocumentRow.vault_id == vault_id, ~DocumentRow.superseded)
        .order_by(DocumentRow.id, SectionRow.position)
    )
    meanings: dict[str, dict[str, TermRow]] = defaultdict(dict)
    for document_id, version, text in session.execute(sections.execution_options(yield_per=200)):
        for term, meaning in defined_in(text):
            row = TermRow(vault_id=vault_id, term=term, meaning=meaning, is_on=True)
            row.document_id, row.version = document_id, version
            meanings[key_of(term)].setdefault(" ".join(terms(meaning)), row)
    return [row for found in meanings.values() if len(found) == 1 for row in found.values()]


def key_of(term: str) -> str:
    return re.sub(r"(?<=[A-Z]{2})s$", "", term).casefold()


def reworded(first: str, second: str) -> tuple[str, str] | None:
    """The few words that were changed in a question, and what they became."""
    old, new = (_WORD.findall(text.lower()) for text in (first, second))
    changes = [
        (" ".join(old[a:b]), " ".join(new[c:d]))
        for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if tag != "equal" and terms(" ".join([*old[a:b], *new[c:d]]))
    ]
    if len(changes) != 1 or not set(terms(first)) & set(terms(second)):
        return None
    [(term, meaning)] = changes
    for words, question in ((term, first), (meaning, second)):
        is_brief = 0 < len(terms(words)) <= _MOST_WORDS_CHANGED and len(words) <= LONGEST_TERM
        if not is_brief or words not in question.lower():
            return None
    return term, meaning


class Term(NamedTuple):
    term: str
    meaning: str
    is_owners: bool = False

    def is_in(self, text: str) -> bool:
        return any(form_in(text, words) for words in (self.term, self.meaning))


def form_in(text: str, words: str) -> re.Match[str] | None:
    """In any case, in the singular or plural, and with hyphens or spaces."""
    parts = re.split(r"[ -]+", re.sub(r"(?<=[A-Z]{2})s$|(?<=[a-z]{2}[a-rt-z])s$", "", words))
    if parts[0].casefold() not in text.casefold():  # spares compiling a pattern for each term
        return None
    pattern = "[ -]+".join(map(re.escape, parts))
    return re.search(rf"(?<![\w@/.&-]){pattern}s?(?![\w@/&-]|\.\w)", text, re.IGNORECASE)


def in_force(session: Session, *vault_ids: int) -> list[Term]:
    query = select(TermRow.term, TermRow.meaning, TermRow.document_id, TermRow.turn_id)
    query = query.where(TermRow.vault_id.in_(vault_ids), TermRow.is_on, _still_asked())
    rows = session.execute(query.order_by(TermRow.vault_id))
    return [Term(term, meaning, not any(origin)) for term, meaning, *origin in rows]


def listing(session: Session, vault_id: int) -> list[TermRow]:
    rows = session.scalars(select(TermRow).where(TermRow.vault_id == vault_id, _still_asked()))
    return sorted(rows, key=lambda row: row.term.casefold())


def _still_asked() -> ColumnElement[bool]:
    """A deleted question takes its term along, but an edited one leaves it behind."""

    def holds(turn_id: Mapped[int | None], words: Mapped[str]) -> ColumnElement[bool]:
        turn = select(TurnRow.id).where(TurnRow.id == turn_id)
        return turn.where(TurnRow.question.icontains(words)).exists()

    both = holds(TermRow.turn_id, TermRow.term) & holds(TermRow.later_turn_id, TermRow.meaning)
    return TermRow.turn_id.is_(None) | both


def define(session: Session, vault_id: int, term: str, meaning: str) -> None:
    """An owner's words. They take the place of what the term meant before."""
    term, meaning = (" ".join(clean(text).split()) for text in (term, meaning))
    if not (terms(term) or term.isupper()) or not terms(meaning) or key_of(term) == key_of(meaning):
        raise SyncBotError("A term and its meaning each need a telling word, and have to differ.")
    if len(term) > LONGEST_TERM or len(meaning) > LONGEST_MEANING:
        raise SyncBotError(
            f"A term has at most {LONGEST_TERM} characters, and its meaning {LONGEST_MEANING}."
        )
    for row in listing(session, vault_id):
        if key_of(row.term) == key_of(term):
            _remove(session, row)
    if room_for(session, vault_id) <= 0:
        raise SyncBotError(f"A glossary holds at most {MOST_TERMS} terms. Remove some first.")
    session.add(TermRow(vault_id=vault_id, term=term, meaning=meaning, is_on=True))


def room_for(session: Session, vault_id: int) -> int:
    held = select(func.count()).where(TermRow.vault_id == vault_id)
    return MOST_TERMS - (session.scalar(held) or 0)


def switch(session: Session, term_id: int, *, on: bool) -> None:
    """An owner's decision outlasts an undo. A found term is kept, or it would be found again."""
    if row := session.get(TermRow, term_id):
        row.is_on, row.tuning_id = on, None
        if row.is_owners and not on:
            _remove(session, row)


def _remove(session: Session, row: TermRow) -> None:
    session.delete(row)
    vaults.mark_unpurged(session, row.vault_id)


def erase_leftovers(session: Session) -> None:
    """Deletes the terms that are no longer in the document or the questions that they came from."""
    session.execute(delete(TermRow).where(~_still_asked()))
    changed = select(TermRow, DocumentRow.version_id).join(DocumentRow)
    for row, version in session.execute(
        changed.where(DocumentRow.version_id != TermRow.version)
    ).all():
        texts = session.scalars(select(SectionRow.text).filter_by(version_id=version)).all()
        if any((row.term, row.meaning) in defined_in(text) for text in texts):
            row.version = version
        else:
            session.delete(row)
