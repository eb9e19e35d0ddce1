"""Summaries and comparisons drawn from across documents, and what one says on a topic."""

import re
from collections.abc import Sequence

from rag import phrases
from rag.asking import extracts, matching
from rag.asking.extracts import Extract, escaped
from rag.asking.kinds import ANNOTATIONS, DOCUMENTS, Comparison, Listing, Overview, Within
from rag.asking.listings import answer_listing
from rag.asking.naming import documents_named
from rag.asking.request import Choice, Request, Response, listed
from rag.asking.searching import likeness
from rag.asking.topics import key_topics
from rag.results import Citation, Passage
from rag.retrieval.search import rank
from rag.store.inventory import Entry
from rag.text.units import is_heading, units

_SENTENCES_IN_A_SUMMARY = 8
_SENTENCES_ON_A_TOPIC = 4
_CHUNKS_READ = 300
_MOST_DOCUMENTS = 4
_PASSAGES_READ_CLOSELY = 3
_SENTENCES_READ_CLOSELY = 60
_ALIKE = 0.33
_BETWEEN_NAMES = re.compile(r",? (?:and|with|to|vs\.?|versus) |, ", re.IGNORECASE)

_Group = tuple[str, Sequence[Extract]]
"""A line of Markdown, and the extracts under it."""


def answer_overview(request: Request, kind: Overview, entries: list[Entry]) -> Response | None:
    named = documents_named(kind.document, entries) if kind.document else entries
    if not named:
        return None
    if kind.topics:
        return key_topics(request, named)
    if len(named) > _MOST_DOCUMENTS or (len(named) > 1 and not kind.document):
        return answer_listing(request, Listing(DOCUMENTS | ANNOTATIONS, summarize=True), named)
    each = max(3, _SENTENCES_IN_A_SUMMARY // len(named))
    return _grouped([_across(request, entry, each) for entry in named])


def answer_comparison(request: Request, kind: Comparison, entries: list[Entry]) -> Response | None:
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


def answer_within(request: Request, kind: Within, entries: list[Entry]) -> Response | None:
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
    related = matching.about(request.engine, request.only([entry]), topic).passages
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
