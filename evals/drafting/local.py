"""Questions with no language model: a sentence with one number or name asked for."""

import re
from collections.abc import Iterator

from evals.data.questions import Question
from evals.drafting.passages import Source
from rag.core.text.units import is_row, sentences

BIAS = (
    "These questions reuse the documents' own words, ask only for a number or a name, and are all "
    "answerable, so they flatter keyword search. Reword them, and add some that have no answer."
)

_COUNT = r"(?:\d[\d,]*(?:\.\d+)?|two|three|four|five|six|seven|eight|nine|ten|twelve)"
_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
# The first that fits is used: what to take out, and what to ask in its place.
_GAPS = (
    (
        rf"(?<=\bon )(?:\d{{1,2}} (?:{_MONTH})|(?:{_MONTH}) \d{{1,2}})\b(?:,? \d{{4}})?",
        "which date",
    ),
    (r"(?<=\b[Ii]n )(?:1\d|20)\d\d\b(?![-–/])", "which year"),
    (r"(?<= )\d{1,2}:\d\d\b", "what time"),
    (r"(?<= )\d+(?:\.\d+)?(?:%| percent\b)", "what percentage"),
    (r"(?<= )[$€£]\d(?:[\d,.]*\d)?(?: [mb]illion)?", "how much"),
    (rf"(?<= )(?<!the )(?<!and )(?<!\bto ){_COUNT}(?= (?:[a-z]+ )?[a-z]{{2,}}s\b)", "how many"),
    (r"(?:(?<=\bby )|(?<=\bin )|(?<=\bfrom ))[A-Z][a-z]+(?: [A-Z][a-z]+)*\b(?!['’-])", "what"),
)
_NEEDS_CONTEXT = re.compile(r"(?:It|Its|They|Their|He|His|She|Her|This|These|That|Those|Such)\b")


def draft_locally(source: Source) -> Iterator[Question]:
    for span in sentences(source.text):
        sentence = span.of(source.text)
        is_prose = sentence.endswith(".") and sentence[0].isupper() and not is_row(sentence)
        if is_prose and 6 <= len(sentence.split()) <= 40 and not _NEEDS_CONTEXT.match(sentence):
            for pattern, asking in _GAPS:
                if gap := re.search(pattern, sentence):
                    question = f"{sentence[: gap.start()]}{asking}{sentence[gap.end() : -1]}?"
                    yield source.question(question, gap[0], sentence, "gap in a sentence")
                    return
