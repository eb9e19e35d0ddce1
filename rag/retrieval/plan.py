"""What to look for in one vault, and which documents, pages or parts the question points to."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle
from pydantic import SkipValidation
from sqlalchemy import select

from rag.access import inventory
from rag.access.scopes import Scope
from rag.core.text.terms import other_words_for, synonyms_in, terms, years_in
from rag.core.text.units import is_heading
from rag.engine import Engine
from rag.index.catalog import Label
from rag.query.question import Question
from rag.retrieval.nodes import PassageNode, node_of
from rag.store.tables import ChunkRow, DocumentRow, SectionRow

_WORD = re.compile(r"[^\W_]+(?:&[^\W_]+)?")
_TITLE_WEIGHT = 0.5
_LONGEST_NAME = 3
# Added to a fused score, which is at most 1.
_ON_THE_PAGE = 1.5
_UNDER_THE_HEADING = 0.6
_A_TABLE_FOR_A_FIGURE = 0.3

_WORDS_A_HEADING_MAY_ADD = 4
_MOST_CHUNKS_OF_A_PAGE = 20


class Subject(NamedTuple):
    document_ids: frozenset[int]
    other_years: frozenset[int]
    """Documents of the same name that are about another year."""
    year: int | None
    term: str
    """The search term that they were chosen by."""
    words: tuple[str, ...]
    """The question's words that named them."""
    certain: bool
    """They were named by a proper name or with their year, not by what may be the topic."""
    chunks: int
    """The length of the shortest of them."""


class _Mention(NamedTuple):
    words: str
    term: str
    proper: bool


def find_subject(
    question: str, labels: Sequence[Label], within: Collection[int] | None
) -> Subject | None:
    if within is not None:
        labels = [label for label in labels if label.document_id in within]
    mentions = _mentions(question)
    asked = {mention.term for mention in mentions}
    matches = {
        label: _matching(label, mentions)
        for label in labels
        if not (asked.isdisjoint(label.name) and asked.isdisjoint(label.title))
    }
    if not any(matches.values()) and (short := list(filter(_may_be_short, mentions))):
        initials = tuple(mention.words[0].lower() for mention in short)
        matches = {
            label: _abbreviating(label, short)
            for label in labels
            if label.spelled.startswith(initials)
        }
    spread = Counter(mention.term for found in matches.values() for mention in found)
    scores = {
        label: sum(
            weight * (2 if mention.proper else 1) * math.log(1 + len(labels) / spread[mention.term])
            for mention, weight in found.items()
        )
        for label, found in matches.items()
        if found
    }
    if not scores:
        return None
    best = max(scores, key=scores.__getitem__)
    # Documents that share the best one's main word are of one family, and years decide.
    key = min(matches[best], key=lambda mention: (not mention.proper, -len(mention.term)))
    family = [label for label in scores if key in matches[label]]
    chosen = _of_the_year(family, years_in(question))
    year = chosen[0].year if len({label.year for label in chosen}) == 1 else None
    certain = key.proper or year in years_in(question)
    names = [each.words for each in matches[best] if each.proper or (certain and each == key)]
    return Subject(
        document_ids=frozenset(label.document_id for label in chosen),
        other_years=frozenset(label.document_id for label in family if label not in chosen),
        year=year,
        term=key.term,
        words=tuple(names),
        certain=certain,
        chunks=min(label.chunks for label in chosen),
    )


def _mentions(question: str) -> list[_Mention]:
    """Each word, and each run of words as a file name would join them: "Best Buy" is BESTBUY."""
    words = list(_WORD.finditer(question))
    all_lower = question[1:].islower()
    found = []
    for first in range(len(words)):
        for run in (words[first : first + length] for length in range(1, _LONGEST_NAME + 1)):
            text = question[run[0].start() : run[-1].end()]
            joined = terms("".join(word[0] for word in run))
            capitals = all(not word[0].islower() for word in run) and text != text.lower()
            # A capital at the start says nothing, and nor does a small letter if all are small.
            opens_sentence = first == 0 and len(run) == 1 and text.istitle()
            proper = (capitals and not opens_sentence) or (all_lower and len(run) > 1)
            if len(joined) == 1 or "&" in text:
                found.append(_Mention(text, "".join(joined), proper))
    return list(dict.fromkeys(found))


def _matching(label: Label, mentions: list[_Mention]) -> dict[_Mention, float]:
    found = {mention: 1.0 for mention in mentions if mention.term in label.name}
    in_title = [mention for mention in mentions if mention.term in label.title]
    if 2 * len(in_title) >= len(label.title) or (len(label.title) < 6 and not found):
        found = {mention: _TITLE_WEIGHT for mention in in_title if mention.proper} | found
    return found


def _may_be_short(mention: _Mention) -> bool:
    words = mention.words
    return 2 < len(words) < 7 and words.isascii() and sum(map(str.isupper, words)) > 1


def _abbreviating(label: Label, mentions: list[_Mention]) -> dict[_Mention, float]:
    """Short forms of a name of two words, such as "P&G", "PnG" and "FedEx"."""
    found = {}
    for mention in mentions:
        short = mention.words
        pair = re.fullmatch("([A-Z])[n&]([A-Z])", short)
        cuts = [(short[:at], short[at:]) for at in range(2, len(short) - 1)]
        for head, tail in [pair.groups()] if pair else cuts:
            gap = r"[a-z]+ " if pair else r"[a-z]{3,} ?"
            if re.match(f"{re.escape(head.lower())}{gap}{re.escape(tail.lower())}", label.spelled):
                found[mention] = 1.0
    return found


def _of_the_year(family: list[Label], years: set[int]) -> list[Label]:
    """Those of the latest year asked about; failing that, the next ones, which report it too."""
    later = [label.year for label in family if label.year and years and label.year >= max(years)]
    return [label for label in family if label.year in (None, min(later))] if later else family


def names_pattern(names: Sequence[str]) -> str:
    """Matches a run of the words that named a subject, with its article."""
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return rf"(?:the )?(?<!\w)(?:{name})(?:(?: | & )(?:{name}))*"


# A shorter document names its subject all the way through, so the name may as well stay.
_NAME_DROPPED_FROM_CHUNKS = 30
# A word that hardly any other document uses names its own as surely as a capital would.
_SHARE_THAT_MAKES_A_NAME = 0.9

PhraseCount = Callable[[list[str], frozenset[int] | None], int]
"""How many chunks of these documents hold a phrase."""


class Plan(NamedTuple):
    question: Question
    subject: Subject | None
    documents: frozenset[int] | None
    """The documents that the question is surely about, if that is known."""
    query: str
    """The question as it is put to them: in their words, and without their name and year."""
    wording: str
    """For the reranker and the reader: in their words, but with the name and the year."""


def plan_for(
    question: Question, labels: Sequence[Label], within: frozenset[int] | None, count: PhraseCount
) -> Plan:
    subject = find_subject(question.text, labels, within)
    query = question.text
    if subject and not subject.certain:
        family = subject.document_ids | subject.other_years
        here, anywhere = count([subject.term], family), count([subject.term], within)
        subject = subject._replace(certain=here >= _SHARE_THAT_MAKES_A_NAME * anywhere)
    if subject and subject.certain:
        within = subject.document_ids
    for phrase, others in synonyms_in(query).items():
        if others and not count(terms(phrase), within):
            uses, usual = max((count(terms(other), within), other) for other in others)
            query = query.replace(phrase, usual) if uses else query
    wording = without_year(query, None)
    if subject and subject.certain and subject.chunks >= _NAME_DROPPED_FROM_CHUNKS:
        shorter = without_year(_without_names(query, subject.words), subject.year)
        query = shorter if terms(shorter) else query
    return Plan(question, subject, within, query, wording)


def _without_names(question: str, names: tuple[str, ...]) -> str:
    """A pronoun takes the name's place, so that the embedder still gets a sentence."""
    if not names:
        return question
    name = names_pattern(names)
    question = re.sub(rf"{name}['’]s?(?!\w)", "its", question)
    question = re.sub(rf" (?:of|for|at|in|by|from|during) {name}(?!\w)", "", question)
    after_verb = r"\b((?i:is|are|was|were|does|do|did|has|have|had|can|will|that)) "
    question = re.sub(rf"{after_verb}{name}(?!\w)", r"\1 it", question)
    return " ".join(re.sub(rf"{name}(?!\w)", "", question).split()).replace(" ?", "?")


def without_year(question: str, year: int | None) -> str:
    """All of a report is about its own year, so that year tells no page from another."""
    if years_in(question) == {year}:
        lead = r"(?:\b(?:as of|at the end of|for|in|of|from|during|based on) )?(?:the )?"
        alone = r"(?<!\d, )(?<![a-z] \d\d )\b"
        question = re.sub(rf" ?{lead}(?:fiscal (?:year )?|FY ?|{alone}){year}\b", "", question)
    return re.sub(r"\bFY ?(?=\d{4})", "", question).strip()


def place_names(question: Question) -> list[list[str]]:
    """The terms of each name that the places pointed to may have."""
    names = [name for place in question.places for name in (place, *other_words_for(place))]
    return [found for name in names if (found := terms(name))]


def with_pointed_page(
    engine: Engine, scope: Scope, plan: Plan, hits: list[NodeWithScore]
) -> list[NodeWithScore]:
    """Adds the page that was asked for, by its position or by the number printed on it."""
    page = plan.question.page
    documents = plan.documents or {node_of(hit).stored.passage.document_id for hit in hits[:1]}
    if page is None or not documents:
        return hits
    same_section = (SectionRow.version_id == ChunkRow.version_id) & (
        SectionRow.position == ChunkRow.section
    )
    on_the_page = (
        select(ChunkRow.id)
        .join(DocumentRow, DocumentRow.version_id == ChunkRow.version_id)
        .join(SectionRow, same_section)
        .where(DocumentRow.id.in_(documents))
        .where((SectionRow.page == page) | (SectionRow.page_label == str(page)))
        .limit(_MOST_CHUNKS_OF_A_PAGE)
    )
    with engine.db.read() as session:
        stored = inventory.load_passages(session, scope, session.scalars(on_the_page).all())
    present = {hit.node_id for hit in hits}
    nodes = [PassageNode.of(str(id_), chunk) for id_, chunk in stored.items()]
    return hits + [NodeWithScore(node=node, score=0) for node in nodes if node.id_ not in present]


class FavourPointedPlaces(BaseNodePostprocessor):
    plan: SkipValidation[Plan]

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        names = [set(name) for name in place_names(self.plan.question)]
        scored = [
            NodeWithScore(node=hit.node, score=hit.get_score() + self._bonus(node_of(hit), names))
            for hit in nodes
        ]
        return sorted(scored, key=NodeWithScore.get_score, reverse=True)

    def _bonus(self, node: PassageNode, names: list[set[str]]) -> float:
        passage, question = node.stored.passage, self.plan.question
        if self.plan.documents is not None and passage.document_id not in self.plan.documents:
            return 0
        if question.page and (
            question.page == passage.page or str(question.page) == passage.page_label
        ):
            return _ON_THE_PAGE
        bonus = _UNDER_THE_HEADING if names and _has_a_heading_among(node, names) else 0
        if question.wants_a_figure:  # words say little about a table, so both retrievers slight it
            cells_per_word = node.text.count("\t") / len(node.text.split())
            bonus += _A_TABLE_FOR_A_FIGURE * min(1, 4 * cells_per_word)
        return bonus


def _has_a_heading_among(node: PassageNode, names: list[set[str]]) -> bool:
    lines = [node.stored.context.split("\n")[0], *node.text.split("\n")]
    headings = [set(terms(line)) for line in lines if is_heading(line)]
    return any(
        name <= heading and len(heading - name) <= _WORDS_A_HEADING_MAY_ADD
        for heading in headings
        for name in names
    )
