"""Draws passages to ask about, evenly from a vault's documents."""

import random
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from evals.data.questions import Evidence, Question
from evals.fingerprints import digest
from rag import Document, Vault
from rag.core.text.units import is_heading, lines, size

_FEWEST_WORDS, _MOST_CHARACTERS = 8, 2000


class Source(NamedTuple):
    document: str
    page: int | None
    text: str

    def question(self, question: str, answer: str, quote: str, method: str) -> Question:
        pages = [self.page] if self.page else []
        return Question(
            id=digest(question)[:8],
            question=question,
            answers=[answer],
            evidence=[Evidence(document=self.document, pages=pages, quote=quote)],
            meta={"labelled_by": f"model-labelled ({method})"},
        )


def sources(vault: Vault, seed: int, most_documents: int) -> Iterator[Source]:
    """One paragraph of each document in turn."""
    chance = random.Random(seed)
    documents = sorted(vault.documents(), key=lambda document: document.name)
    chosen = chance.sample(documents, min(len(documents), most_documents))
    for turn in zip_longest(*(_paragraphs(vault, document, chance) for document in chosen)):
        yield from filter(None, turn)


def _paragraphs(vault: Vault, document: Document, chance: random.Random) -> list[Source]:
    found = [
        Source(document.name, section.page, paragraph[:_MOST_CHARACTERS])
        for section in vault.read(document.id)
        for paragraph in section.text.split("\n\n")
        if size(paragraph) >= _FEWEST_WORDS
        and not all(is_heading(line.of(paragraph)) for line in lines(paragraph))
    ]
    chance.shuffle(found)
    return found
