"""Search terms: the one analysis that every word match shares, and office words' synonyms."""

import re
import unicodedata
from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

ENGLISH = "english"
UNSPACED = "cjk"
_STEMMED = (ENGLISH, "german", "spanish", "french", "italian", "portuguese", "dutch", "russian")

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_CJK_RUN = re.compile(f"[{CJK}]+")
# "FY2018" and "2024Q2" hold a year that the other side may write on its own.
_GLUED_YEAR = re.compile(r"(?<=[A-Za-z])(?=(?:19|20)\d\d(?!\d))|(?<=\b(?:19|20)\d\d)(?=[A-Z])")
# A footnote's mark is no part of its word or number, while "m²" is "m2".
_BEFORE_A_MARK = re.compile(r"(?:(?<=\d)|(?<=[^\W\d⁰¹²³⁴-⁹]{3}))(?=[⁰¹²³⁴-⁹])")
_POSSESSIVE = re.compile(r"['’]s\b")

# tantivy's English list has 33 words, and leaves in those that questions are made of.
_MORE_ENGLISH_STOP_WORDS = """
    about am any been being can could did do does from had has have he her him his how i its many
    me much my our she should so than them those were we what when where which who whom whose why
    would you your
"""
# What is left of "employee", "supplier" and "auditor" beyond the verb's stem.
_DOER_ENDINGS = ("e", "er", "or")
_SHORTEST_VERB = 5

_GROUPS = """
pto, paid time off, annual leave, vacation, paid holiday
wfh, work from home, remote work
headcount, number of employees
hr, human resources
2fa, mfa, two-factor authentication, multi-factor authentication, second factor
sso, single sign-on
sla, service level agreement
nda, non-disclosure agreement, confidentiality agreement
kpi, key performance indicator
hq, headquarters, head office
ceo, chief executive officer
cfo, chief financial officer
coo, chief operating officer
cto, chief technology officer
agm, annual general meeting
r&d, research and development
phone, telephone
email, e-mail
"""


@cache
def _analyzer(language: str | None) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    builder = builder.filter(Filter.remove_long(80)).filter(Filter.lowercase())
    if language == ENGLISH:
        builder = builder.filter(Filter.custom_stopword(_MORE_ENGLISH_STOP_WORDS.split()))
    if language:
        builder = builder.filter(Filter.stopword(language)).filter(Filter.stemmer(language))
    return builder.filter(Filter.ascii_fold()).build()


def _characters_and_pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join([*run, *(run[i : i + 2] for i in range(len(run) - 1))])} "


def plain_forms(text: str) -> str:
    """Ligatures, wide and raised characters as ordinary ones."""
    return unicodedata.normalize("NFKC", _BEFORE_A_MARK.sub(" ", text))


def terms(text: str, language: str = ENGLISH) -> list[str]:
    """Stems without stop words. Scripts without spaces give characters and their pairs."""
    if not text.isascii():
        text = _CJK_RUN.sub(_characters_and_pairs, plain_forms(text))
    text = _GLUED_YEAR.sub(" ", _POSSESSIVE.sub("", text))
    return _analyzer(language if language in _STEMMED else ENGLISH).analyze(text)


def detect_language(text: str) -> str:
    """The language whose stop words the text uses most; English unless another clearly wins."""
    middle = len(text) // 2
    sample = text if len(text) < 8000 else text[:4000] + text[middle : middle + 4000]
    words = re.findall(r"[^\W\d_]{2,}", _CJK_RUN.sub(" ", sample))
    if sum(map(len, _CJK_RUN.findall(sample))) > len(words):
        return UNSPACED
    joined = " ".join(words)
    stop_words = {name: len(words) - len(_analyzer(name).analyze(joined)) for name in _STEMMED}
    best = max(_STEMMED, key=stop_words.__getitem__)
    clear = stop_words[best] >= max(2, 0.15 * len(words), 1.5 * stop_words[ENGLISH])
    return best if clear else ENGLISH


def years_in(text: str) -> set[int]:
    """Also those written as "FY2018" and "FY18"."""
    found = re.findall(r"(?<!\d)((?:19|20)\d\d)(?!\d)|\bFY ?'?(\d\d)\b", text, re.IGNORECASE)
    return {int(whole or f"20{short}") for whole, short in found}


def _pattern(phrase: str) -> re.Pattern[str]:
    words = [f"{re.escape(word)}s?" for word in re.split("[ -]", phrase)]
    return re.compile(rf"(?<![\w&]){'[ ,-]+'.join(words)}(?![\w&])", re.IGNORECASE)


_SYNONYMS = [
    [(phrase, _pattern(phrase)) for phrase in group.split(", ")]
    for group in _GROUPS.strip().splitlines()
]


def synonyms_in(text: str) -> dict[str, list[str]]:
    """Each phrase of the text that has synonyms, as it is written there, with the others."""
    found = {}
    for group in _SYNONYMS:
        used = [match[0] for _, pattern in group if (match := pattern.search(text))]
        if used:
            found[used[0]] = [phrase for phrase, pattern in group if not pattern.search(text)]
    return found


def other_words_for(text: str) -> list[str]:
    return [phrase for others in synonyms_in(text).values() for phrase in others]


def related_terms(text: str) -> list[list[str]]:
    """The terms of the text's synonyms, and of kindred words that stemming keeps apart."""
    kindred = [
        [term.removesuffix(ending)] if term.endswith(ending) else [term + ending]
        for term in terms(text)
        for ending in _DOER_ENDINGS
        if term.isalpha() and len(term.removesuffix(ending)) >= _SHORTEST_VERB
    ]
    return [terms(phrase) for phrase in other_words_for(text)] + kindred


def in_the_words_of(text: str, question: str) -> str:
    for group in _SYNONYMS:
        asked = next((pattern for _, pattern in group if pattern.search(question)), None)
        if asked and not asked.search(text):
            for phrase in [phrase for phrase, pattern in group if pattern.search(text)][:1]:
                question = asked.sub(phrase, question)
    return question
