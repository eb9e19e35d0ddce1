"""What to ask next. Each is made of a passage that the audience can see, so it leads there."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

from rag.access import inventory
from rag.access.scopes import Scope
from rag.answers.request import Choice
from rag.citations import extracts
from rag.core import phrases
from rag.core.i18n import Phrase
from rag.core.results import Answer, Passage
from rag.core.text.terms import ENGLISH, detect_language, terms
from rag.core.text.units import is_heading, is_row, lines
from rag.engine import Engine
from rag.store.conversations import PRIVATE_KINDS

MOST = 4
_FEWEST = 2
_PASSAGES_USED = 4
_DOCUMENTS_FOR_STARTERS = 6
_LONGEST = 70
_WORDS_OF_A_LABEL = 5
_WORTH_A_SUMMARY = 400
_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)*\.?|[IVX]+\.) +")
_NOT_A_TOPIC = re.compile(
    r"about|introduction|contents|references|appendix|table|figure|page", re.I
)
WHAT_ABOUT = Phrase("What should I know about {topic}?")


def after(answer: Answer, question: str) -> list[Choice]:
    """Two to four, or none. It reads nothing but the answer's own passages."""
    if answer.style == "listed":
        return []
    sources = answer.citations or answer.closest
    cited = {each.document_id for each in sources if each.kind not in PRIVATE_KINDS}
    near = [passage for passage in answer.passages if passage.document_id in cited]
    covered = set(terms(question))
    options = [
        choice
        for passage in near[:_PASSAGES_USED]
        for choice in _from(passage)
        if not set(terms(choice.label)) - set(terms(WHAT_ABOUT.filled(topic=""))) <= covered
    ]
    long_enough = sum(len(passage.text) for passage in near) > _WORTH_A_SUMMARY
    return _some([*options[: MOST - 1], *(map(_summary, near[:1]) if long_enough else ())])


def starters(engine: Engine, scope: Scope) -> list[Choice]:
    """For someone who doesn't know yet what the vaults hold."""
    with engine.db.read() as session:
        newest = inventory.entries(session, scope, limit=200)
    documents = [entry for entry in newest if entry.kind != "annotation"][:_DOCUMENTS_FOR_STARTERS]
    read = [extracts.read_across(engine, scope, entry.version, 8) for entry in documents]
    by_document = [
        [choice for passage in passages for choice in _from(passage)] or map(_summary, passages[:1])
        for passages in read
    ]
    in_turns = [choice for turn in zip_longest(*by_document) for choice in turn if choice]
    overview = Choice(phrases.KEY_TOPICS.filled(), "What are the key topics?")
    return _some([*in_turns[: MOST - 1], overview])


def _some(options: Sequence[Choice]) -> list[Choice]:
    distinct = list({choice.label.casefold(): choice for choice in options}.values())
    return distinct[:MOST] if len(distinct) >= _FEWEST else []


def _from(passage: Passage) -> Iterator[Choice]:
    """The questions that it asks and answers itself, and its headings."""
    if passage.kind in ("annotation", "thread", *PRIVATE_KINDS):
        return
    texts = [span.of(passage.text) for span in lines(passage.text)]
    if passage.heading and passage.first_row is None:
        texts = [passage.heading.rpartition(" > ")[2], *texts]
    for text, following in pairwise(texts):
        if text.endswith("?") and len(text) <= _LONGEST and len(text.split()) > 2:
            yield Choice(text, text, version=passage.version)
        elif is_heading(text) and _is_prose(following) and text != passage.title:
            topic = _NUMBERING.sub("", text)
            is_plain = re.fullmatch(r"[^\W\d_][^\d:@<>/]+", topic) and len(topic.split()) <= 6
            if is_plain and terms(topic) and not _NOT_A_TOPIC.match(topic):
                label = WHAT_ABOUT.filled(topic=_in_a_sentence(topic, passage.text))
                question = f"What does {passage.document} say about {topic}?"
                yield Choice(label, question, version=passage.version)


def _is_prose(line: str) -> bool:
    """A table's caption looks like a heading, but has no sentence under it."""
    return line.endswith((".", ":")) and not is_row(line) and len(line.split()) > _WORDS_OF_A_LABEL


def _in_a_sentence(heading: str, text: str) -> str:
    """Without a title's capitals. Names, and German nouns, have them in the text as well."""
    if detect_language(text) != ENGLISH:
        return heading
    named = set(re.findall(r"(?<=[a-z,] )[A-Z]\w+", text.replace(heading, "")))
    return " ".join(w.lower() if w.istitle() and w not in named else w for w in heading.split())


def _summary(passage: Passage) -> Choice:
    label = phrases.SUMMARIZE.filled(document=passage.document)
    return Choice(label, f"Summarize {passage.document}", version=passage.version)
