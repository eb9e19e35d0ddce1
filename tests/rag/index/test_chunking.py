from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.core.text import layout
from rag.core.text.terms import detect_language, terms
from rag.core.text.units import MAX_UNIT, sentences, units
from rag.index import chunks as chunker
from rag.index.chunks import chunk_sections, count_tokens, segments_of, split
from rag.readers.base import Section
from rag.store.documents import chunk_rows
from rag.store.tables import ChunkRow

PIECES = [
    "word ",
    "Sentence ends. ",
    "\n",
    "\n\n",
    "cell\t",
    "中文。",
    "x" * 90,
    "Dr. ",
    "1,234 ",
    "🙂",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=150).map("".join)


def chunks(text, size, overlap):
    return [span.of(text) for span in split(text, size, overlap)]


@given(TEXTS, st.integers(32, 120), st.integers(0, 31))
def test_chunks_cover_the_text_in_order_and_keep_to_their_size(text, size, overlap):
    spans = list(split(text, size, overlap))
    covered = {at for span in spans for at in range(*span)}
    assert all(at in covered for at, char in enumerate(text) if not char.isspace())
    assert all(a.start < b.start and a.end < b.end for a, b in pairwise(spans))
    assert all(count_tokens(" ".join(span.of(text).split())) <= size for span in spans)


@given(TEXTS)
def test_every_unit_fits_a_quote(text):
    assert all(0 < span.end - span.start <= MAX_UNIT for span in units(text))


def test_a_paragraph_s_end_is_preferred_and_then_a_sentence_s():
    first, second = "One two three four five. " * 4, "Six seven eight nine ten. " * 4
    assert chunks(f"{first.strip()}\n\n{second}", 44, 0) == [first.strip(), second.strip()]
    assert all(chunk.endswith("five.") for chunk in chunks(first * 5, 44, 0))


def test_overlap_repeats_whole_sentences():
    text = " ".join(f"This is sentence number {n}." for n in range(8))
    first, second, *_ = chunks(text, 32, 9)
    assert first.endswith("number 3.") and second.startswith("This is sentence number 3.")


def text_of(chunk, text):
    return text[chunk.start : chunk.end]


def test_a_table_s_rows_stay_whole_and_later_chunks_get_its_header():
    rows = [f"Town {n}\t{n}00\t{n}.5" for n in range(40)]
    text = "\n".join(["Prices by town", "Town\tRent\tTax", *rows])
    later = chunk_sections([(text, None)], 64, 0)[1:]
    assert later and {chunk.context for chunk in later} == {"Prices by town\nTown\tRent\tTax"}
    assert all(line in rows for chunk in later for line in text_of(chunk, text).split("\n"))


def test_the_embedder_reads_every_sentence_and_few_twice(vault):
    facts = [f"Shelf {n} holds the spare parts for pump {n}." for n in range(120)]
    pieces = chunk_sections([(" ".join(facts), None)], 500, 100)
    embedder = vault._engine.embedder(vault.embedding_model)
    cut = chunk_rows(pieces, [Section(" ".join(facts))])
    rows = [ChunkRow(id=n, **row) for n, row in enumerate(cut)]
    texts = [segment.text for segment in segments_of(rows, None, embedder)]
    assert max(embedder.count_tokens(texts)) <= embedder.max_tokens
    assert all(1 <= " ".join(texts).count(fact) <= 2 for fact in facts)


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Smith of Acme Inc. paid $1.5 million.", "She left."],
        ["The U.S. Army met J. R. Smith.", "It rained."],
        ['He said "stop."', "Then he left!", "Why?"],
        ["Sie kam am 3. Oktober an.", "Es gab z. B. Kuchen."],
        ["第一句。", "第二句。"],
    ],
)
def test_sentences(expected):
    text = " ".join(expected)
    assert [span.of(text) for span in sentences(text)] == expected


@pytest.mark.parametrize(
    ("text", "language", "query"),
    [
        ("The employees were working in the houses of the city.", "english", "employee works"),
        ("Die Mitarbeiter arbeiten in den Häusern der Stadt.", "german", "Haus"),
        ("Los empleados trabajan en las casas de la ciudad.", "spanish", "empleado trabajar"),
        ("员工在城市的房子里工作。", "cjk", "房子"),
    ],
)
def test_a_text_is_stemmed_in_its_own_language(text, language, query):
    assert detect_language(text) == language
    assert set(terms(query, language)) <= set(terms(text, language))


def test_a_long_table_is_cut_a_block_at_a_time_and_keeps_its_header(monkeypatch):
    monkeypatch.setattr(layout, "_LONG_TEXT", 2000)
    monkeypatch.setattr(layout, "_STRETCH", 1000)
    monkeypatch.setattr(chunker, "_FIRST_PAUSE", 2000)
    monkeypatch.setattr(chunker, "_NEXT_PAUSE", 1000)
    laid_out, pauses, real = [], [], layout.Layout
    monkeypatch.setattr(layout, "Layout", lambda text: laid_out.append(len(text)) or real(text))
    rows = ["Stock", "Part\tCount", *(f"Part number {n}\t{n}" for n in range(500))]
    text = "\n".join(rows)
    found = chunk_sections([(text, None)], 64, 0, lambda: pauses.append(1))
    assert max(laid_out) < 1100
    assert len(pauses) >= 5
    assert "\n".join(text_of(chunk, text) for chunk in found) == text
    assert {chunk.context for chunk in found[1:]} == {"Stock\nPart\tCount"}
    assert all(text[chunk.start :].startswith(rows[chunk.line]) for chunk in found)


def test_what_is_stored_of_a_table_grows_with_its_width_and_no_faster():
    def stored(columns):
        names = "\t".join(f"column name {n}" for n in range(columns))
        text = "\n".join([names, *["\t".join(["17"] * columns)] * 2])
        found = chunk_sections([(text, None)], 500, 0)
        assert names.startswith(found[-1].context + "\t")
        return sum(len(chunk.context) + len(text_of(chunk, text)) for chunk in found)

    assert stored(4000) < 5 * stored(1000)
