"""Tells whether two questions differ in form alone.

A verified answer overrules the documents, so likeness won't do: "minimum" and "maximum", or
"before" and "after", are as good as one word to an embedder, and search drops "not" and "who".
"""

import hashlib
import re

from rag.text.terms import detect_language, terms

_FILLERS = frozenset(
    """a an the is are am do does please hi hello hey thanks our my we i us me s actually exactly
    der die das den dem ein eine einen ist sind bitte hallo danke unser unsere unseren mein meine
    meinen wir ich uns mir eigentlich denn genau""".split()  # noqa: SIM905
)


def key(question: str) -> str:
    language = detect_language(question)
    words = [
        word for word in re.findall(r"\w+|[%€$£+<>]", question.lower()) if word not in _FILLERS
    ]
    stems = [" ".join(terms(word, language)) or word for word in words]
    return hashlib.sha256(" ".join(stems).encode()).hexdigest()
