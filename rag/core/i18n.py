"""Fixed words in the language of whom they are for. A language is one file in `rag/locales`.

`make catalogues` brings those files in step with the code.
"""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache
from gettext import GNUTranslations
from pathlib import Path
from typing import NamedTuple, Self

LOCALES = Path(__file__).parents[1] / "locales"
COUNTED, CAUSE = "counted", "cause"
"""The gettext contexts of a `Noun`, and of one sentence of an error or a warning."""
BLANK = re.compile(r"\{(\w+)\}")
BETWEEN_SENTENCES = re.compile(r"(?<=[.?]) ")
_LONGEST_SENTENCE = 1000

_language: ContextVar[str | None] = ContextVar("language", default=None)
"""None is English."""


class Phrase(str):
    """English text that the catalogues translate. Give it as a literal, so that it is found.

    A `context` tells two meanings of the same words apart.
    """

    context: str | None

    def __new__(cls, english: str, *, context: str | None = None) -> Self:
        phrase = super().__new__(cls, english)
        phrase.context = context
        return phrase

    def filled(self, **values: object) -> str:
        """As plain text in the language being spoken, for a label."""
        return spoken(self).format(**values)


class Noun(NamedTuple):
    """A thing to count. A catalogue gives it as many forms as its language has."""

    one: str
    several: str

    def counted(self, count: int) -> str:
        return f"{number(f'{count:,}')} {self._form(count)}"

    def plural(self) -> str:
        return self._form(100)

    def _form(self, count: int) -> str:
        if language := _language.get():
            return _catalogue(language).words.npgettext(COUNTED, self.one, self.several, count)
        return self.one if count == 1 else self.several


@contextmanager
def speaking(locale: str) -> Iterator[None]:
    """`locale` is Slack's, such as "pt-BR", which takes pt_BR.po, else pt.po, else English."""
    names = (locale.lower().replace("-", "_"), locale.lower()[:2])
    token = _language.set(next(filter(None, map(_languages().get, names)), None))
    try:
        yield
    finally:
        _language.reset(token)


def in_english() -> bool:
    return _language.get() is None


def spoken(text: str) -> str:
    """A phrase in the language being spoken. Any other text stays as it is."""
    if not isinstance(text, Phrase) or not (language := _language.get()):
        return str(text)
    words = _catalogue(language).words
    return words.pgettext(text.context, str(text)) if text.context else words.gettext(str(text))


def spoken_cause(message: str) -> str:
    """An error's or a warning's text in the language being spoken.

    Such text is made, logged and stored in English, often long before anyone reads it. So each
    sentence is recognised by its fixed words. One that isn't stays as it is.
    """
    if not (language := _language.get()):
        return message
    return " ".join(_sentence(language, each) for each in BETWEEN_SENTENCES.split(message))


def number(english: str) -> str:
    """Takes digits as in "1,234.5"."""
    if not (language := _language.get()):
        return english
    from babel import numbers

    group, point = numbers.get_group_symbol(language), numbers.get_decimal_symbol(language)
    return english.translate({ord(","): group, ord("."): point})


def dated(day: date, english: str) -> str:
    if not (language := _language.get()):
        return english
    from babel.dates import format_date

    return format_date(day, locale=language)


def _sentence(language: str, sentence: str) -> str:
    for fixed, pattern, translation in _catalogue(language).causes:
        is_likely = fixed in sentence and len(sentence) <= _LONGEST_SENTENCE
        if is_likely and (found := re.fullmatch(pattern, sentence)):
            # A blank may hold a cause of its own, but a name is somebody's own words.
            values = {
                blank: text if blank == "name" else _sentence(language, text)
                for blank, text in found.groupdict().items()
            }
            return translation.format(**values)
    return sentence


class _Catalogue(NamedTuple):
    words: GNUTranslations
    causes: list[tuple[str, str, str]]
    """Each one's longest fixed words, its pattern and its translation. The most exact are first."""


@cache
def _languages() -> dict[str, str]:
    return {file.stem.lower(): file.stem for file in LOCALES.glob("*.po")}


@cache
def _catalogue(language: str) -> _Catalogue:
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    with (LOCALES / f"{language}.po").open("rb") as file:
        catalogue = read_po(file, locale=language)
    write_mo(compiled := io.BytesIO(), catalogue)
    words = GNUTranslations(io.BytesIO(compiled.getvalue()))
    causes = []
    known = (str(message.id) for message in catalogue if message.context == CAUSE)
    for english in sorted(known, key=lambda text: -len(BLANK.sub("", text))):
        pieces = BLANK.split(english)
        pattern = "".join(f"(?P<{x}>.*)" if at % 2 else re.escape(x) for at, x in enumerate(pieces))
        causes.append((max(pieces[::2], key=len), pattern, words.pgettext(CAUSE, english)))
    return _Catalogue(words, causes)
