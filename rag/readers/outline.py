"""Collects headings and paragraphs into sections, for formats that have no pages."""

import re
from collections.abc import Iterable

from rag.readers import marks
from rag.readers.base import Reading, Section

_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:page|seite|página|p\.)\s*)?\d*(?:\s*(?:of|von|de|/)\s*\d*)?\W*", re.I
)


class Outline:
    def __init__(self) -> None:
        self.title: str | None = None
        self._sections: list[Section] = []
        self._path: list[tuple[int, str]] = []
        self._paragraphs: list[str] = []
        self._notes: list[str] = []
        self._has_body = False
        self._warnings: dict[str, None] = {}

    def warn(self, *warnings: str) -> None:
        self._warnings |= dict.fromkeys(warnings)

    def heading(self, level: int, text: str) -> None:
        text = " ".join(text.split())
        if not text:
            return
        if self._has_body:  # a heading with nothing under it opens the next section
            self._close()
        if level == 1 and not self._path and not self.title:
            self.title = text
        self._path = [*(entry for entry in self._path if entry[0] < level), (level, text)]
        self._paragraphs.append(text)

    def paragraph(self, text: str) -> None:
        if text.strip():
            self._paragraphs.append(text.strip(" \n"))
            self._has_body = True

    def note(self, mark: str, text: str) -> None:
        """A footnote. It goes to the end of its section, where it splits no list."""
        if text:
            self._notes.append(f"{marks.raised(mark)} {text}".strip())

    def margins(self, lines: Iterable[str]) -> None:
        """Headers and footers, which may be all that names the owner or the date. Each once."""
        kept = dict.fromkeys(line for line in lines if not _PAGE_NUMBER.fullmatch(line))
        self._close()
        if kept:
            self._sections.append(Section("\n".join(kept), heading="Header and footer"))

    def reading(self) -> Reading:
        self._close()
        return Reading(self._sections, self.title, warnings=list(self._warnings))

    def _close(self) -> None:
        self._paragraphs += self._notes
        if self._paragraphs:
            heading = " > ".join(text for _, text in self._path if text != self.title)
            self._sections.append(Section("\n\n".join(self._paragraphs), heading=heading or None))
        self._paragraphs, self._notes, self._has_body = [], [], False
