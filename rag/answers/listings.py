"""Lists of documents and annotations: complete, counted, cited and paged."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rag.access.inventory import Entry
from rag.answers.request import Choice, Request, Response, listed
from rag.citations import extracts
from rag.citations.extracts import Extract, escaped
from rag.core import phrases
from rag.core.i18n import Noun
from rag.query.kinds import ANNOTATIONS, DOCUMENTS, Listing
from rag.query.message import Query
from rag.query.names import Author, author_of, authors_named, documents_named
from rag.query.periods import period_of
from rag.retrieval import exhaustive

_CHUNKS_READ_FOR_A_SUMMARY = 30
_MOST_PAGES_NAMED = 12
_MOST_PEOPLE = 10


@dataclass
class _Selection:
    entries: list[Entry]
    conditions: list[str] = field(default_factory=list)
    """How the question was understood, as Markdown."""
    extracts: dict[int, Extract] = field(default_factory=dict)
    remarks: dict[int, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def answer_with_a_list(request: Request, query: Query) -> Response | None:
    if not isinstance(query.kind, Listing) or not request.has_documents:
        return None
    return answer_listing(request.on_the_page_of(query), query.kind, request.entries)


def answer_listing(request: Request, kind: Listing, entries: list[Entry]) -> Response | None:
    chosen = _Selection([entry for entry in entries if entry.kind in kind.kinds])
    if kind.author:
        is_me = kind.author.lower() in ("i", "me") and request.asker
        reference = f"@{request.asker}" if is_me else kind.author
        people = authors_named(reference, chosen.entries, request.names)
        if len(people) > 1:
            return _which_person(request, kind.author, people, chosen.entries)
        references = [person.reference for person in people]
        chosen.entries = [e for e in chosen.entries if author_of(e).reference in references]
        name = people[0].name if people else request.names.get(reference[1:], kind.author)
        chosen.conditions.append(phrases.BY.filled(author=escaped(name)))
    topic = kind.topic
    if kind.on and (parents := documents_named(kind.on, entries)):
        ids = {parent.id for parent in parents}
        chosen.entries = [entry for entry in chosen.entries if entry.parent_id in ids]
        parent = escaped(parents[0].name if len(ids) == 1 else kind.on)
        chosen.conditions.append(phrases.ON.filled(document=parent))
    elif kind.on:
        topic = kind.on
    if kind.period:
        period = period_of(kind.period, request.today)
        chosen.entries = [
            entry
            for entry in chosen.entries
            if period.first <= request.day_of(entry) <= period.last
        ]
        chosen.conditions.append(phrases.ADDED.filled(words=escaped(kind.period), period=period))
    if kind.phrase:
        _keep_mentions(request, chosen, kind.phrase)
    elif topic:
        _keep_related(request, chosen, topic)
    if kind.tentative and not chosen.entries:
        return None
    return _page(request, kind, chosen)


def _which_person(
    request: Request, reference: str, people: Sequence[Author], entries: Sequence[Entry]
) -> Response:
    people = sorted(people, key=lambda person: person.name)
    names = [person.name for person in people]
    choices = []
    for person in people[:_MOST_PEOPLE]:
        label = person.name
        if names.count(label) > 1:
            latest = next(e for e in entries if author_of(e).reference == person.reference)
            day = request.day_of(latest)
            label = phrases.LAST_ACTIVE.filled(name=label, id=person.reference, day=day)
        named = re.compile(rf"(?<!\w){re.escape(reference)}(?!\w)")
        exact = person.reference.replace("\\", r"\\")
        choices.append(Choice(label, named.sub(exact, request.question, count=1)))
    options = phrases.OR.filled().join(escaped(choice.label) for choice in choices)
    text = phrases.WHICH_PERSON.filled(count=len(people), name=escaped(reference), options=options)
    return Response(listed(text), choices)


def _keep_mentions(request: Request, chosen: _Selection, phrase: str) -> None:
    found = exhaustive.with_phrase(request.engine, request.only(chosen.entries), phrase)
    chosen.entries = [entry for entry in chosen.entries if entry.id in found]
    chosen.conditions.append(phrases.WITH_THE_WORDS.filled(words=escaped(phrase)))
    for document_id, (first, by_page) in found.items():
        pages = [str(page) for page in by_page if page]
        where = ", ".join(pages[:_MOST_PAGES_NAMED]) + "…" * (len(pages) > _MOST_PAGES_NAMED)
        times = phrases.TIMES.counted(by_page.total())
        chosen.extracts[document_id] = first
        chosen.remarks[document_id] = (
            f"{times}, {phrases.PAGE.filled(page=where)}" if pages else times
        )


def _keep_related(request: Request, chosen: _Selection, topic: str) -> None:
    related = exhaustive.about(request.engine, request.only(chosen.entries), topic)
    for passage in related.passages:
        if passage.document_id not in chosen.extracts:
            telling = [] if passage.kind in ANNOTATIONS else extracts.on_topic(passage, topic)
            chosen.extracts[passage.document_id] = (telling or [extracts.opening(passage)])[0]
    by_id = {entry.id: entry for entry in chosen.entries}
    chosen.entries = [by_id[id_] for id_ in chosen.extracts]
    chosen.conditions.append(phrases.ABOUT.filled(topic=escaped(topic)))
    chosen.notices += related.notices


def _page(request: Request, kind: Listing, chosen: _Selection) -> Response:
    total = len(chosen.entries)
    what = " ".join([_counted(total, _noun(kind.kinds)), *chosen.conditions])
    shown = chosen.entries[request.skip : request.skip + request.page_size]
    if not shown:
        text = (phrases.NO_MORE if total else phrases.FOUND).filled(what=what)
        return Response(listed(text, notices=chosen.notices))
    last = request.skip + len(shown)
    cut = phrases.THESE_ARE.filled(first=request.skip + 1, last=last) * (len(shown) < total)
    lead = phrases.FOUND.filled(what=what) + cut
    lines, cited = [], list[Extract]()
    for entry in shown:
        found = chosen.extracts.get(entry.id)
        quotes = []
        for extract in [found] if found else _standing_for(request, entry, kind.summarize):
            cited.append(extract)
            quotes.append(extracts.as_markdown(extract.cited(len(cited))))
        facts = [
            None if entry.kind in ANNOTATIONS else entry.author_name,
            str(request.day_of(entry)),
            chosen.remarks.get(entry.id),
        ]
        about = escaped(", ".join(filter(None, facts)))
        lines.append(f"- **{escaped(entry.name.strip())}** ({about}): {' '.join(quotes)}")
    citations = [extract.cited(n) for n, extract in enumerate(cited, 1)]
    answer = listed("\n".join([f"{lead}\n", *lines]), citations, chosen.notices)
    more = Choice(phrases.SHOW_MORE.filled(), request.question, last)
    response = Response(answer, [more] if last < total else [])
    # The extracts alone, so that every document fits the model's budget.
    sources = answer.passages if kind.summarize else []
    plain = re.sub(r"\\(.)", r"\1", lead)
    return replace(response, to_write_from=sources, coverage=[plain])


def _standing_for(request: Request, entry: Entry, summarize: bool) -> list[Extract]:
    most = _CHUNKS_READ_FOR_A_SUMMARY if summarize else 1
    read = extracts.read_across(request.engine, request.scope, entry.version, most)
    if entry.kind in ANNOTATIONS:
        return [extracts.opening(passage) for passage in read[:1]]
    return extracts.representative(read, 2 if summarize else 1)


def _noun(kinds: frozenset[str]) -> Noun:
    if len(kinds) == 1:
        return phrases.KINDS.get(min(kinds), phrases.ITEMS)
    return phrases.DOCUMENTS if kinds <= DOCUMENTS else phrases.ITEMS


def _counted(count: int, noun: Noun) -> str:
    return noun.counted(count) if count else phrases.NONE_OF.filled(things=noun.plural())
