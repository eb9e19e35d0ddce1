"""The keyword index's fields, and the queries on them. No text is ever parsed as a query."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import tantivy
from tantivy import Occur, Query, Searcher

_HEADING_WEIGHT = 0.2
_PAIR_WEIGHT = 0.2
_SYNONYM_WEIGHT = 0.4

Documents = Collection[int] | None


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("chunk", fast=True)
    builder.add_integer_field("document", indexed=True)
    builder.add_text_field("terms", tokenizer_name="whitespace")
    builder.add_text_field("headings", tokenizer_name="whitespace", index_option="freq")
    return builder.build()


SCHEMA = _schema()


class KeywordQuery(NamedTuple):
    runs: Sequence[Sequence[str]]
    """The query's terms in order, once for each language of the vault."""
    synonyms: Sequence[Sequence[str]] = ()
    """Phrases that the query doesn't use, but means."""
    headings: Sequence[Sequence[str]] = ()
    """Sets of terms to look for in headings only."""


def scored(searcher: Searcher, query: KeywordQuery, within: Documents) -> Query:
    clauses = [(Occur.Should, clause) for clause in _clauses(searcher, query, within)]
    return _restricted(Query.boolean_query(clauses), within)


def _clauses(searcher: Searcher, query: KeywordQuery, within: Documents) -> Iterator[Query]:
    """Each term, again if it is in a heading, and each pair of neighbours as a phrase."""
    weights = _weights(searcher, sorted({term for run in query.runs for term in run}), within)
    for term, weight in weights.items():
        yield Query.boost_query(_term("terms", term), weight)
        yield Query.boost_query(_term("headings", term), weight * _HEADING_WEIGHT)
    for pair in sorted({pair for run in query.runs for pair in pairwise(run)}):
        yield Query.boost_query(phrase(pair), min(weights[term] for term in pair) * _PAIR_WEIGHT)
    for run in filter(None, query.synonyms):
        yield Query.boost_query(phrase(run), _SYNONYM_WEIGHT)
    for run in query.headings:
        yield Query.boolean_query([(Occur.Must, _term("headings", term)) for term in run])


def _weights(searcher: Searcher, wanted: list[str], within: Documents) -> dict[str, float]:
    """Within some documents, a term counts by how rare it is in them, not in the whole vault."""
    if within is None:
        return dict.fromkeys(wanted, 1.0)
    size = count(searcher, Query.all_query(), within)
    return {
        term: _rarity(count(searcher, phrase([term]), within), size)
        / rarity_in_vault(searcher, term)
        for term in wanted
    }


def best(searcher: Searcher, query: Query, limit: int) -> list[tuple[int, float]]:
    hits = searcher.search(query, limit, count=False).hits
    ids = searcher.fast_field_values("chunk", [address for _, address in hits])
    return [(int(id_ or 0), score) for id_, (score, _) in zip(ids, hits, strict=True)]


def chunks_of(searcher: Searcher, document_id: int) -> set[int]:
    most = searcher.doc_freq("document", document_id)
    query = Query.term_query(SCHEMA, "document", document_id)
    return {id_ for id_, _ in best(searcher, query, most)} if most else set()


def rarity_in_vault(searcher: Searcher, term: str) -> float:
    return _rarity(searcher.doc_freq("terms", term), searcher.num_docs)


def _rarity(holding: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - holding, 0) + 0.5) / (holding + 0.5))


def count(searcher: Searcher, query: Query, within: Documents) -> int:
    return int(searcher.search(_restricted(query, within), 1).count)  # type: ignore[attr-defined]


def phrase(run: Sequence[str]) -> Query:
    return Query.phrase_query(SCHEMA, "terms", list(run)) if run[1:] else _term("terms", run[0])


def _restricted(query: Query, within: Documents) -> Query:
    if within is None:
        return query
    listed = Query.term_set_query(SCHEMA, "document", list(within))
    return query.and_must_match(Query.const_score_query(listed, 0))


def _term(field: str, term: str) -> Query:
    return Query.term_query(SCHEMA, field, term, index_option="freq")
