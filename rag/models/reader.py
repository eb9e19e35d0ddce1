"""Finds the words in a text that answer a question."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from tokenizers import Encoding

from rag.models.encoder import Array, Encoder

_LONGEST_ANSWER_TOKENS = 45


class Finding(NamedTuple):
    start: int
    end: int
    margin: float
    """By how much these words beat "the text doesn't say", in logits."""


class Reader(Protocol):
    def read(self, question: str, texts: Sequence[str]) -> list[Finding]: ...

    def is_a_name(self, word: str) -> bool: ...


class SpanReader:
    """A model trained on SQuAD 2.0, and so for English only."""

    def __init__(self, name: str, *, precision: str = "int8") -> None:
        self._encoder = Encoder(name, precision=precision)

    def read(self, question: str, texts: Sequence[str]) -> list[Finding]:
        encodings = [self._encoder.tokenizer.encode(question, text) for text in texts]
        return [
            _best_span(encoding, self._encoder.linear("qa_outputs", states))
            for encoding, states in zip(encodings, self._encoder.run(encodings), strict=True)
        ]

    def is_a_name(self, word: str) -> bool:
        """Its vocabulary has "York" in one piece and "york" in two, as it has seen them written."""
        encode = self._encoder.tokenizer.encode
        capital, small = (len(encode(f" {each}")) for each in (word.title(), word.lower()))
        return capital == len(encode(" A")) < small


def _best_span(encoding: Encoding, logits: Array) -> Finding:
    in_text = np.array([sequence == 1 for sequence in encoding.sequence_ids])
    starts, ends = (np.where(in_text, logits[:, side], -1e4) for side in (0, 1))
    positions = np.arange(len(in_text))
    length = positions[None, :] - positions[:, None]
    allowed = (length >= 0) & (length < _LONGEST_ANSWER_TOKENS)
    scores = np.where(allowed, starts[:, None] + ends[None, :], -np.inf)
    first, last = divmod(int(scores.argmax()), len(in_text))
    margin = float(scores[first, last] - logits[0].sum())
    return Finding(encoding.offsets[first][0], encoding.offsets[last][1], margin)
