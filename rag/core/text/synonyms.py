"""Office words that mean the same, which neither stems nor small models connect."""

import re

from rag.core.text.terms import terms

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
