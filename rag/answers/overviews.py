"""Summaries, key topics and comparisons across documents, and what one says on a subject."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from rag.access.inventory import Entry
from rag.answers.listings import answer_listing
from rag.answers.request import Choice, Request, Response, listed
from rag.citations import extracts
from rag.citations.extracts import Extract, escaped
from rag.core import phrases
from rag.core.results import Citation, Passage
from rag.core.text.terms import detect_language, terms
from rag.core.text.units import is_heading, is_row, units
from rag.query.kinds import (
    ANNOTATIONS,
    DOCUMENTS,
    Comparison,
    Listing,
    Overview,
    Within,
    is_pointer,
)
from rag.query.message import Query, likeness
from rag.query.names import documents_named
from rag.retrieval import exhaustive
from rag.retrieval.search import rank

_TOPICS = 10
_DOCUMENTS_READ = 60
_CHUNKS_READ = 300
_WORTH_OF_A_PAIR = 2.5
_WORTH_IN_A_HEADING = 3
_SAY_NOTHING = frozenset(
    terms(
        "also all after before between each every other only more most some one two three four "
        "five first new may must need use used get make made take year month week day time out "
        "over under up within per include including through during however well same both like "
        "table figure page section http https www com see just because while said"
    )
)


class _Use(NamedTuple):
    words: str
    extract: Extract
    in_heading: bool


_Phrase = tuple[str, ...]


def key_topics(request: Request, entries: Sequence[Entry]) -> Response | None:
    sample = extracts.evenly(entries, _DOCUMENTS_READ)
    by_document = [
        _phrases(
            extracts.read_across(
                request.engine, request.scope, entry.version, _CHUNKS_READ // len(sample)
            )
        )
        for entry in sample
    ]
    spread = Counter(phrase for uses in by_document for phrase in uses)

    def ranked(uses: dict[_Phrase, list[_Use]]) -> list[tuple[float, _Phrase, list[_Use]]]:
        def worth(phrase: _Phrase) -> float:
            count = sum(_WORTH_IN_A_HEADING if use.in_heading else 1 for use in uses[phrase])
            shared = 1 + math.log(spread[phrase]) / 2
            return (count - 0.9) * shared * (_WORTH_OF_A_PAIR if len(phrase) > 1 else 1)

        return sorted(((worth(each), each, uses[each]) for each in uses), key=lambda it: -it[0])

    chosen: dict[str, Extract] = {}
    taken: set[str] = set()
    # The documents take turns, so that a long one doesn't supply every topic.
    for turn in zip_longest(*(ranked(uses)[: 4 * _TOPICS] for uses in by_document)):
        for _, phrase, uses in sorted(filter(None, turn), key=lambda it: -it[0]):
            quoted = [extract.text for extract in chosen.values()]
            fresh = [use for use in uses if not use.in_heading and use.extract.text not in quoted]
            recurs = len(uses) > 1 or spread[phrase] > 1
            if fresh and recurs and len(chosen) < _TOPICS and taken.isdisjoint(phrase):
                chosen[fresh[0].words] = fresh[0].extract
                taken.update(phrase)
    if not chosen:
        return None
    citations = [extract.cited(n) for n, extract in enumerate(chosen.values(), 1)]
    lines = [
        f"- **{escaped(words[0].upper() + words[1:])}**: {extracts.as_markdown(citation)}"
        for words, citation in zip(chosen, citations, strict=True)
    ]
    whole = phrases.DOCUMENTS.counted(len(entries))
    cut = [phrases.FROM_A_SAMPLE.filled(count=len(sample), documents=whole)]
    text = "\n".join([f"{phrases.TOPICS.filled()}\n", *lines])
    answer = listed(text, citations, cut if len(sample) < len(entries) else [])
    return Response(answer, to_write_from=list(dict.fromkeys(e.passage for e in chosen.values())))


def _phrases(read: Sequence[Passage]) -> dict[_Phrase, list[_Use]]:
    language = detect_language(" ".join(passage.text for passage in read[:5]))
    uses: dict[_Phrase, list[_Use]] = {}
    seen = set()
    for passage in read:
        for span in units(passage.text):
            if (text := span.of(passage.text)) not in seen and not is_row(text):
                seen.add(text)
                extract, introduces = Extract(passage, span), is_heading(text) or text[-1] == "?"
                for phrase, words in _words_and_pairs(text, language):
                    uses.setdefault(phrase, []).append(_Use(words, extract, introduces))
    return uses


def _words_and_pairs(text: str, language: str) -> Iterator[tuple[_Phrase, str]]:
    before: tuple[str, re.Match[str]] | None = None
    for word in re.finditer(r"\b(?:[^\W\d_]{3,}|[A-Z]{2})\b", text):
        stems = terms(word[0], language)
        if len(stems) == 1 and stems[0] not in _SAY_NOTHING:
            yield (stems[0],), word[0]
            if before and text[before[1].end() : word.start()] == " ":
                yield (before[0], stems[0]), f"{before[1][0]} {word[0]}"
            before = (stems[0], word)


_SENTENCES_IN_A_SUMMARY = 8
_SENTENCES_ON_A_TOPIC = 4
_MOST_DOCUMENTS = 4
_PASSAGES_READ_CLOSELY = 3
_SENTENCES_READ_CLOSELY = 60
_ALIKE = 0.33
_BETWEEN_NAMES = re.compile(r",? (?:and|with|to|vs\.?|versus) |, ", re.IGNORECASE)

_Group = tuple[str, Sequence[Extract]]
"""A line of Markdown, and the extracts under it."""


def answer_across_documents(request: Request, query: Query) -> Response | None:
    """None if it names documents that aren't here, which makes it an ordinary question."""
    kind = query.kind
    if not isinstance(kind, Overview | Comparison | Within) or not request.has_documents:
        return None
    request = request.on_the_page_of(query)
    if isinstance(kind, Comparison):
        return _comparison(request, kind, request.entries)
    if kind.document and is_pointer(kind.document):
        if not (meant := _pointed_at(request)):
            return None
        kind = replace(kind, document=f"#{meant.id}")
    if isinstance(kind, Within):
        return _within(request, kind, request.entries)
    return _overview(request, kind, request.entries)


def _pointed_at(request: Request) -> Entry | None:
    """What "it" is: the file attached here, the document last spoken of, or the only one."""
    entries = request.entries
    attached = {vault.id for vault in request.scope.vaults if vault.hidden}
    said = " ".join(message["content"] for message in request.history[-2:])
    meant = [entry for entry in entries if entry.vault_id in attached]
    meant += [entry for entry in entries if entry.name in said and len(entry.name) > 4]
    return next(iter(meant or entries * (len(entries) == 1)), None)


def _overview(request: Request, kind: Overview, entries: list[Entry]) -> Response | None:
    named = documents_named(kind.document, entries) if kind.document else entries
    if not named:
        return None
    if kind.topics:
        return key_topics(request, named)
    if len(named) > _MOST_DOCUMENTS or (len(named) > 1 and not kind.document):
        return answer_listing(request, Listing(DOCUMENTS | ANNOTATIONS, summarize=True), named)
    each = max(3, _SENTENCES_IN_A_SUMMARY // len(named))
    return _grouped([_across(request, entry, each) for entry in named])


def _comparison(request: Request, kind: Comparison, entries: list[Entry]) -> Response | None:
    both = kind.both
    splits = [[both[: at.start()], both[at.end() :]] for at in _BETWEEN_NAMES.finditer(both)]
    for names in (*splits, _BETWEEN_NAMES.split(both)):
        sides = [documents_named(name, entries) for name in names]
        compared = list(dict.fromkeys(entry for side in sides for entry in side))
        if all(sides) and len(sides) <= len(compared) <= _MOST_DOCUMENTS:
            return _grouped(
                [
                    _on_topic(request, entry, kind.topic)
                    if kind.topic
                    else _across(request, entry, _SENTENCES_IN_A_SUMMARY // 2)
                    for entry in compared
                ]
            )
    return None


def _within(request: Request, kind: Within, entries: list[Entry]) -> Response | None:
    named = documents_named(kind.document, entries)
    if len(named) <= _MOST_DOCUMENTS:
        groups = [_on_topic(request, entry, kind.topic) for entry in named]
        return _grouped(groups) if named else None
    choices = [
        Choice(entry.name, f"What does #{entry.id} say about {kind.topic}?", version=entry.version)
        for entry in named[:_MOST_DOCUMENTS]
    ]
    newest = ", ".join(escaped(f"{entry.name} (#{entry.id})") for entry in named[:_MOST_DOCUMENTS])
    text = phrases.WHICH_DOCUMENT.filled(
        documents=phrases.DOCUMENTS.counted(len(named)), newest=newest
    )
    return Response(listed(text), choices)


def _across(request: Request, entry: Entry, count: int) -> _Group:
    read = extracts.read_across(request.engine, request.scope, entry.version, _CHUNKS_READ)
    lead = phrases.FROM_ACROSS.filled(document=f"**{escaped(entry.name)}**")
    return lead, extracts.representative(read, count)


def _on_topic(request: Request, entry: Entry, topic: str) -> _Group:
    related = exhaustive.about(request.engine, request.only([entry]), topic).passages
    found: list[Extract] = []
    for passage in related[: 2 * _SENTENCES_ON_A_TOPIC]:
        for extract in extracts.on_topic(passage, topic):
            if not any(extract.text in each.text or each.text in extract.text for each in found):
                found.append(extract)
    found = found or _in_other_words(request, entry, topic, related)
    name, topic = f"**{escaped(entry.name)}**", escaped(topic)
    if not found:
        return phrases.NOTHING_ABOUT.filled(topic=topic, document=name), []
    lead = phrases.CLOSEST_ON_TOPIC if len(found) > _SENTENCES_ON_A_TOPIC else phrases.ON_TOPIC
    return lead.filled(document=name, topic=topic), found[:_SENTENCES_ON_A_TOPIC]


def _in_other_words(
    request: Request, entry: Entry, topic: str, related: Sequence[Passage]
) -> list[Extract]:
    """A passage's vector blurs its sentences, so the nearest passages are read one by one."""
    engine, scope = request.engine, request.only([entry])
    nearest = related or rank(engine, scope, topic, _PASSAGES_READ_CLOSELY).result().passages
    options = [
        Extract(passage, span)
        for passage in nearest[:_PASSAGES_READ_CLOSELY]
        for span in units(passage.text)
        if not is_heading(span.of(passage.text))
    ][:_SENTENCES_READ_CLOSELY]
    scores = likeness(engine, scope, topic, [option.text for option in options])
    ranked = sorted(zip(scores, options, strict=True), key=lambda pair: -pair[0])
    alike = [option for score, option in ranked[:2] if score >= _ALIKE]
    return alike or [option for _, option in ranked[:1] if related]


def _grouped(groups: Sequence[_Group]) -> Response:
    blocks, citations = [], list[Citation]()
    for lead, found in groups:
        cited = [extract.cited(n) for n, extract in enumerate(found, len(citations) + 1)]
        blocks += [lead, "\n".join(f"- {extracts.as_markdown(each)}" for each in cited)]
        citations += cited
    # The documents take turns, so that a model's budget cuts none of them out.
    in_turns = (
        found[at].passage
        for at in range(_SENTENCES_IN_A_SUMMARY)
        for _, found in groups
        if at < len(found)
    )
    answer = listed("\n\n".join(filter(None, blocks)), citations)
    return Response(answer, to_write_from=list(dict.fromkeys(in_turns)))
