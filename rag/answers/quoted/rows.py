"""Finds the table row, and the cell, that a question asks for. The reader is poor at tables."""

import re
from typing import NamedTuple

from rag.answers.quoted.quotes import trimmed
from rag.core.text.layout import Layout, has_figures
from rag.core.text.terms import terms
from rag.core.text.units import MAX_UNIT, Span, is_row, lines
from rag.retrieval.nodes import PassageNode

_TERSE = 3


class RowMatch(NamedTuple):
    row: Span
    cell: Span | None
    fit: float
    """From 0 to 1: how nearly one of its cells is just what the question names."""


def header_at(node: PassageNode, offset: int) -> str:
    """The header rows of the table at this offset of the node's text."""
    carried_over = "\n".join(filter(is_row, node.stored.context.split("\n")))
    return Layout(f"{carried_over}\n{node.text}").at(len(carried_over) + 1 + offset).table_header


def best_row(node: PassageNode, weights: dict[str, float]) -> RowMatch | None:
    """`weights` gives the question's terms, and each one's share of it."""
    text, language = node.text, node.stored.language
    best: tuple[float, float, Span] | None = None
    rows = [row for row in lines(text) if is_row(row.of(text))]
    layout = Layout(text)
    # A chunk that begins inside a table has its header in its context, and none of its own.
    continued = any(map(is_row, node.stored.context.split("\n")))
    headers = {line for row in rows for line in layout.at(row.start).table_header.split("\n")}
    usual_length = sum(row.length for row in rows) / max(len(rows), 1)
    for row in rows:
        # Over two columns, the first row may as well be a label with its value.
        is_wide, is_terse = row.of(text).count("\t") > 1, _TERSE * row.length < usual_length
        if row.of(text) in headers and not continued and (is_wide or is_terse):
            continue
        cells = [_words(cell, language) for cell in row.of(text).split("\t")]
        fit = max(len(cell & weights.keys()) / len(cell) if cell else 0 for cell in cells)
        share = sum(weights.get(term, 0) for term in set().union(*cells))
        if share and (not best or fit * share > best[0]):
            best = (fit * share, fit, row)
    if not best:
        return None
    _, fit, row = best
    cell = _asked_cell(node, row, weights)
    if row.end - row.start > MAX_UNIT:
        row = trimmed(text, row, cell or Span(row.start, row.start + 1))
    return RowMatch(row, cell, fit)


def _words(cell: str, language: str) -> set[str]:
    """Without what stands in brackets, and without amounts."""
    return set() if has_figures(f"\t{cell}") else set(terms(re.sub(r"\(.*?\)", "", cell), language))


def _asked_cell(node: PassageNode, row: Span, weights: dict[str, float]) -> Span | None:
    """The one cell whose column the question names, or the row's only value."""
    text, language = node.text, node.stored.language
    cells = [
        Span(*cell.span()) for cell in re.compile(r"(?:^|(?<=\t))[^\t]*").finditer(row.of(text))
    ]
    given = {term for cell in cells for term in terms(cell.of(row.of(text)), language)}
    scores = [0.0] * len(cells)
    for header in header_at(node, row.start).split("\n"):
        names = header.split("\t")
        # A header often has no cell over the labels. Any other mismatch leaves columns unknown.
        if len(cells) - len(names) in (0, 1):
            for at, name in enumerate(names, len(cells) - len(names)):
                scores[at] += sum(
                    weights.get(term, 0) for term in set(terms(name, language)) - given
                )
    open_cells = [
        at
        for at, cell in enumerate(cells)
        if cell.end > cell.start and not _words(cell.of(row.of(text)), language) & weights.keys()
    ]
    top = max((scores[at] for at in open_cells), default=0)
    chosen = [at for at in open_cells if scores[at] == top]
    return cells[chosen[0]].shifted(row.start) if len(chosen) == 1 else None
