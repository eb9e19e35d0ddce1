"""The key topics of some documents: the phrases that each keeps returning to."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rag import phrases
from rag.asking import extracts
from rag.asking.extracts import Extract, escaped
from rag.asking.request import Request, Response, listed
from rag.results import Passage
from rag.store.inventory import Entry
from rag.text.terms import detect_language, terms
from rag.text.units import is_heading, is_row, units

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
