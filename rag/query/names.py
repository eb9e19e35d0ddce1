"""Finds the documents and people that a question names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rag.access.inventory import Entry
from rag.core.text.terms import terms
from rag.query.kinds import unquoted

# What people call a document, whatever its name is.
_GENERIC = frozenset(
    terms("report paper document doc file pdf article deck slides page spreadsheet presentation")
)
_USER_ID = re.compile(r"@([UW][A-Z0-9_]+)")


class Author(NamedTuple):
    id: str | None
    name: str

    @property
    def reference(self) -> str:
        """What names this person and no other."""
        return f"@{self.id}" if self.id else f'"{self.name}"'


def documents_named(reference: str, entries: Sequence[Entry]) -> list[Entry]:
    """Those with all of the reference's telling words in their name or title."""
    reference = unquoted(reference)
    documents = [entry for entry in entries if entry.kind != "annotation"]
    exact = reference.casefold()
    if found := [entry for entry in documents if exact in (entry.name.casefold(), f"#{entry.id}")]:
        return found
    wanted = set(terms(_apart(reference)))
    if not (telling := wanted - _GENERIC or wanted):
        return []
    initials = {word.lower() for word in re.findall(r"\b[A-Z]{2,5}\b", reference)}
    fits = {}
    for entry in documents:
        label = f"{entry.name} {_apart(entry.name)} {entry.title or ''}"
        words = set(terms(label))
        if initials:
            spelled = "".join(word[0] for word in (entry.title or _apart(entry.name)).split())
            words |= {short for short in initials if short in spelled.lower()}
        if telling <= words:
            fits[entry] = (len(wanted & words), len(wanted & set(terms(_apart(entry.name)))))
    best = max(fits.values(), default=None)
    return [entry for entry, fit in fits.items() if fit == best]


def _apart(name: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name)


def user_ids_in(text: str) -> list[str]:
    return _USER_ID.findall(text)


def author_of(entry: Entry) -> Author:
    return Author(entry.author_id, entry.author_name or "")


def authors_named(reference: str, entries: Sequence[Entry], names: dict[str, str]) -> list[Author]:
    """`names` has the mentioned users' names, for what was added under a name alone."""
    # One person may have written under several names. The newest comes last, and stays.
    known = {entry.author_id or entry.author_name: author_of(entry) for entry in entries[::-1]}
    authors = [author for key, author in known.items() if key]
    if (mention := _USER_ID.fullmatch(reference)) and (mention[1] in known or mention[1] in names):
        if mention[1] in known:
            return [known[mention[1]]]
        reference = f'"{names[mention[1]]}"'
    if reference != (exact := unquoted(reference)):
        return [each for each in authors if not each.id and each.name == exact]
    wanted = _name_parts(reference)
    return [author for author in authors if wanted and wanted <= _name_parts(author.name)]


def _name_parts(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))
