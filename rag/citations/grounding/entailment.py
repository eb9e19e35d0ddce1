"""Asks a small natural-language-inference model whether a text implies a claim."""

import json
import threading
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from rag.core.errors import ModelError
from rag.models.encoder import Encoder

DEFAULT_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"

_loading = threading.Lock()


class Inference(NamedTuple):
    """Two probabilities. What is left of 1 is "the text doesn't say"."""

    entailment: float
    contradiction: float


class EntailmentModel:
    def __init__(self, name: str) -> None:
        self._encoder = Encoder(name)
        config = json.loads((self._encoder.folder / "config.json").read_text(encoding="utf-8"))
        labels = {label.lower(): int(n) for n, label in config.get("id2label", {}).items()}
        if not labels.keys() >= set(Inference._fields):
            raise ModelError(f"The model {name} does not judge entailment. Use {DEFAULT_MODEL}.")
        self._columns = [labels[label] for label in Inference._fields]

    def knows_in_lower_case(self, word: str) -> bool:
        """The vocabulary serves as a dictionary: it has ordinary words whole, and names in bits."""
        return (
            len(self._encoder.tokenizer.encode(f" {word.lower()}", add_special_tokens=False)) == 1
        )

    def infer(self, premises: Sequence[str], claim: str) -> list[Inference]:
        encoder = self._encoder
        states = encoder.run([encoder.tokenizer.encode(premise, claim) for premise in premises])
        pooler, classifier = (
            ("classifier.dense", "classifier.out_proj")
            if encoder.has_layer("classifier.dense")
            else ("pooler.dense", "classifier")
        )
        pooled = np.tanh(encoder.linear(pooler, np.stack([state[0] for state in states])))
        odds = np.exp(encoder.linear(classifier, pooled).astype(np.float64))
        chances = odds / odds.sum(axis=1, keepdims=True)
        return [Inference(*map(float, row)) for row in chances[:, self._columns]]


_models = cache(EntailmentModel)


def load(name: str) -> EntailmentModel:
    """One copy for the whole process."""
    with _loading:
        return _models(name)
