"""Fixed phrases come in English and German, by the locale of whom they are for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, Self

_german: ContextVar[bool] = ContextVar("german", default=False)


class Phrase(str):
    """The English text, which knows its German. Both have the same {names}."""

    german: str

    def __new__(cls, english: str, german: str) -> Self:
        phrase = super().__new__(cls, english)
        phrase.german = german
        return phrase

    def filled(self, **values: object) -> str:
        """As plain text in the language being spoken, for a label."""
        return spoken(self).format(**values)


class Noun(NamedTuple):
    one: Phrase
    several: Phrase

    def counted(self, count: int) -> str:
        digits = f"{count:,}".replace(",", "." if in_german() else ",")
        return f"{digits} {spoken(self.one if count == 1 else self.several)}"


@contextmanager
def speaking(locale: str) -> Iterator[None]:
    """`locale` is Slack's, such as "de-DE"."""
    token = _german.set(locale.lower().startswith("de"))
    try:
        yield
    finally:
        _german.reset(token)


def in_german() -> bool:
    return _german.get()


def spoken(text: str) -> str:
    """A phrase in the language being spoken. Any other text stays as it is."""
    return text.german if isinstance(text, Phrase) and in_german() else str(text)
