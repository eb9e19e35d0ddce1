"""Measures how often the highlight on a cited PDF page covers the quote.

    python scripts/measure_highlights.py SET [SET...] [--count 100] [--save FOLDER]

A SET is a folder with docs/*.pdf and questions.jsonl. Its questions are asked in a seeded order
until enough citations have come back. The check shares nothing with the highlighter: it takes the
finished image, sees which pixels the pen has changed, and asks pdfminer (the highlighter uses
PDFium) which characters lie there.
"""

import argparse
import io
import json
import random
import tempfile
import time
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import pdfplumber
import pypdfium2
from numpy.typing import NDArray
from PIL import Image

from rag import Citation, Library, SyncBotError, Vault

COVERED = 0.95
"""A highlight passes if this share of the quote's characters is under it..."""
STRAY = 0.10
"""...and at most this share of what is under it is not in the quote."""


class Score(NamedTuple):
    covered: float
    stray: float

    @property
    def passes(self) -> bool:
        return self.covered >= COVERED and self.stray <= STRAY


def characters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).lower()))


def score(marked: str, quote: str) -> Score:
    """By whole words, so that neither a table's order of cells nor stray letters count."""
    marked, words = characters(marked), [characters(word) for word in quote.split()]
    size, found = len(marked), 0
    for word in sorted(filter(None, words), key=len, reverse=True):
        if word in marked:
            marked, found = marked.replace(word, " ", 1), found + len(word)
    return Score(found / max(sum(map(len, words)), 1), 1 - found / max(size, 1))


def marked_text(pdf: bytes, page: int, png: bytes) -> str:
    drawn = Image.open(io.BytesIO(png)).convert("RGB")
    sheet = pypdfium2.PdfDocument(pdf)[page - 1]
    plain = sheet.render(scale=max(drawn.size) / max(sheet.get_size())).to_pil().convert("RGB")
    inked = _inked(drawn, plain)
    with pdfplumber.open(io.BytesIO(pdf), pages=[page]) as document:
        left, top, right, bottom = document.pages[0].cropbox
        chars = document.pages[0].chars
    text = ""
    for char in chars:
        x0, x1 = (round((char[k] - left) / (right - left) * plain.width) for k in ("x0", "x1"))
        y0, y1 = (round((char[k] - top) / (bottom - top) * plain.height) for k in ("top", "bottom"))
        area = inked[max(y0, 0) : max(y1, 0), max(x0, 0) : max(x1, 0)]
        if area.size and area.mean() > 0.45:
            text += char["text"]
    return text


def _inked(drawn: Image.Image, plain: Image.Image) -> NDArray[np.bool_]:
    """The pixels that have become yellower. The drawn page may have been turned upright."""
    before = np.asarray(plain, dtype=np.int16)
    turns = [drawn.rotate(angle, expand=True) for angle in (0, 90, 180, 270)]
    options = [np.asarray(each.resize(plain.size), dtype=np.int16) for each in turns]
    after = min(options, key=lambda option: int(np.abs(option - before).sum()))
    return np.asarray((after[..., 0] - after[..., 2]) - (before[..., 0] - before[..., 2]) > 20)


def citations(library: Library, sets: list[Path]) -> Iterator[tuple[Vault, Citation]]:
    vault = library.vault("highlights", create=True)
    files = {file.name: file for folder in sets for file in sorted(folder.glob("docs/*.pdf"))}
    vault.add(*files.values(), wait=False)
    lines = [line for each in sets for line in (each / "questions.jsonl").read_text().splitlines()]
    random.Random(0).shuffle(lines)
    seen = set()
    for line in lines:
        for citation in vault.ask(json.loads(line)["question"]).citations:
            place = (citation.version, citation.section, citation.start)
            if citation.page and place not in seen:
                seen.add(place)
                yield vault, citation
                break  # one for each question, so that no long list outweighs the rest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--save", type=Path, help="a folder for the images")
    parser.add_argument("--home", type=Path, help="a data folder to keep, for a quicker next run")
    arguments = parser.parse_args()
    tally, documents, seconds, previous = Counter[str](), set(), [], ""
    with tempfile.TemporaryDirectory() as scratch:
        found = citations(Library(arguments.home or scratch), arguments.sets)
        for n, (vault, citation) in zip(range(1, arguments.count + 1), found, strict=False):
            began = time.perf_counter()
            try:
                png = vault.draw(citation)
            except SyncBotError as error:
                print(f"{n}: {citation.source}: {error}", flush=True)
                tally.update(all=1)
                continue
            seconds.append(time.perf_counter() - began)
            marked = marked_text(vault.original(citation.document_id), citation.page or 1, png)
            result = score(marked, citation.quote)
            tally.update(
                all=1,
                passed=result.passes,
                rows="\t" in citation.quote,
                control=score(marked, previous).passes,
            )
            documents.add(citation.document_id)
            previous = citation.quote
            if not result.passes:
                shares = f"{result.covered:.0%} covered, {result.stray:.0%} stray"
                print(f"{n}: {citation.source}: {shares}", flush=True)
            if arguments.save:
                arguments.save.mkdir(parents=True, exist_ok=True)
                (arguments.save / f"{n}.png").write_bytes(png)
                (arguments.save / f"{n}.txt").write_text(f"{citation.source}\n{citation.quote}\n")
    print(
        f"The highlight covers the quote in {tally['passed']} of {tally['all']} citations, from "
        f"{len(documents)} PDFs; {tally['rows']} quote table rows.\n"
        f"As a control, {tally['control']} pass when checked against the previous one's quote.\n"
        f"Drawing a page takes {median(seconds or [0]):.1f} s (median)."
    )


if __name__ == "__main__":
    main()
