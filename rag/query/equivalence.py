"""Tells whether two questions differ in form alone.

A verified answer overrules the documents, so likeness won't do: "minimum" and "maximum" are as
good as one word to an embedder, and search drops "not" and "who".
"""

import hashlib
import re

from rag.core.text.terms import terms

_FILLERS = """
    a an the is are am do does please hi hello hey thanks our my us me s actually exactly
    der die das den dem ein eine einen ist sind bitte hallo danke unser unsere unseren mein meine
    meinen uns mir eigentlich denn genau
"""
_WORD = re.compile(r"\w+|[%€$£+#<>]")


def key(question: str) -> str:
    """It is stored, so a change here needs a migration."""
    fillers, words = _FILLERS.split(), _WORD.findall(question)
    # "US" and the "A" of "plan A" are names.
    kept = (w for at, w in enumerate(words) if w.lower() not in fillers or (at and w.isupper()))
    stems = (" ".join(terms(word)) or word.lower() for word in kept)
    return hashlib.sha256(" ".join(stems).encode()).hexdigest()
