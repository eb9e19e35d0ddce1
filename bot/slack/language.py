"""The same names as `rag.language`."""

from rag.language import Noun, Phrase, in_german, speaking, spoken

__all__ = ["Noun", "Phrase", "in_german", "speaking", "spoken"]
