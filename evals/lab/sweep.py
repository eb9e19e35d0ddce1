"""Tries settings on a copy of a vault: picks on some questions, and confirms on the others."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from evals import runner
from evals.comparison import Comparison, compare
from evals.data.corpus import copy_of
from evals.data.questions import Split, select, shuffle_key
from evals.evaluation import changed
from evals.lab.views import ProgressLine
from evals.metrics.measures import SHARES, is_better_low
from evals.records import Run
from evals.report import plots
from evals.systems.product import check_settings, product
from rag import Document, Vault
from rag.core.errors import SyncBotError
from rag.labels.questions import Question
from rag.models import hub
from rag.models.embedder import LocalEmbedder

CURRENT = "current settings"

_INDEX_SETTINGS = {"chunk_size", "chunk_overlap", "embedding_model"}
_CLEARLY_FASTER = 0.6


class Sweep:
    """Varies one setting at a time from the vault's own, then tries the improvements together."""

    def __init__(
        self,
        vault: Vault,
        questions: Sequence[Question],
        options: Mapping[str, Sequence[Any]],
        *,
        measure: str = "mrr",
        most_questions: int = 60,
        most_chunks: int = 1000,
    ) -> None:
        check_settings(options)
        if measure not in SHARES or is_better_low(measure):
            raise SyncBotError(f"A sweep can't raise {measure}. Use useful, mrr or hit@5, say.")
        self._vault, self.measure = vault, measure
        drawn = [
            q
            for part in (Split.TUNE, Split.HELD_OUT)
            for q in select(questions, part, most_questions)
        ]
        self.documents, kept = _sampled(vault.documents(), drawn, most_chunks)
        self._tuning, self._held_out = select(kept, Split.TUNE), select(kept, Split.HELD_OUT)
        if not all(any(q.answerable for q in part) for part in (self._tuning, self._held_out)):
            raise SyncBotError(
                "The tuning and the held-out part each need answerable questions. Add more "
                "questions, or raise most_chunks."
            )
        own = changed(vault, {})
        self.trials: dict[str, dict[str, Any]] = {CURRENT: {}}
        for name, values in options.items():
            self.trials |= {f"{name}={v}": {name: v} for v in values if v != own.get(name)}
        self.runs: dict[str, Run] = {}

    def estimate(self) -> str:
        """From a few real questions and a few embedded passages. Cached vectors make it less."""
        with self._vault.batch():
            probes = [self._vault.ask(q.question, document=q.document) for q in self._tuning[:4]]
        each = sorted(probe.timings_ms["total"] for probe in probes)[(len(probes) - 1) // 2] / 1000
        asking = each * ((len(self.trials) + 1) * len(self._tuning) + 2 * len(self._held_out))
        indexes = 1 + sum(bool(_INDEX_SETTINGS & trial.keys()) for trial in self.trials.values())
        seconds = asking + indexes * self._seconds_to_embed()
        return (
            f"{len(self.trials)} trials of {len(self._tuning)} questions, on {len(self.documents)} "
            f"of {len(self._vault.documents())} documents, with {indexes} indexes to build: about "
            + (f"{seconds / 60:.0f} minutes." if seconds > 100 else f"{seconds:.0f} seconds.")
        )

    def run(self) -> pd.DataFrame:
        """Run it again after an interruption, and it goes on."""
        progress = ProgressLine()
        for done, (name, trial) in enumerate(self.trials.items()):
            progress("Trials", done, len(self.trials))
            if name not in self.runs:
                self.runs[name] = self._try(trial, self._tuning)
        together: dict[str, Any] = {}
        for name in sorted(filter(self._is_better, self.runs), key=self._merit):
            together |= self.trials[name]
        if len(together) > 1 and together not in self.trials.values():
            name = "improvements together"
            try:
                self.runs[name], self.trials[name] = self._try(together, self._tuning), together
            except SyncBotError as error:  # each fits the vault's settings, but not the other
                print(f"The improvements can't be combined: {error}")
        progress("Trials", len(self.trials), len(self.trials))
        columns = dict.fromkeys(
            [self.measure, "useful", "wrong", "hit@1", "citation_accuracy", "median_ms.total"]
        )
        rows = {
            name: {column: run.figures[column].value for column in columns if column in run.figures}
            for name, run in self.runs.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").round(3)

    def plot(self) -> plots.Plot:
        return plots.quality_against_latency(self._finished(), self.measure)

    def best(self) -> dict[str, Any]:
        """The changes that won. Empty if nothing beat the vault's settings."""
        better = filter(self._is_better, self._finished())
        return self.trials[max(better, key=self._merit, default=CURRENT)]

    def confirm(self, changes: Mapping[str, Any]) -> Comparison:
        """The current settings against these, on questions that played no part in the choice."""
        return compare(self._try({}, self._held_out), self._try(changes, self._held_out))

    def _seconds_to_embed(self) -> float:
        if not hub.find_local(self._vault.embedding_model):
            return 0  # a hosted model is not called just for an estimate
        texts = [section.text for d in self.documents for section in self._vault.read(d.id)]
        probe = [text[:800] for text in texts[:8]]
        embedder, started = LocalEmbedder(self._vault.embedding_model), time.perf_counter()
        embedder.embed(probe)
        return (time.perf_counter() - started) * sum(map(len, texts)) / sum(map(len, probe))

    def _try(self, changes: Mapping[str, Any], questions: Sequence[Question]) -> Run:
        corpus = copy_of(self._vault, self.documents)
        with product(corpus, changed(self._vault, changes), cache=False) as system:
            return runner.run(system, self._vault.name, questions)

    def _finished(self) -> dict[str, Run]:
        if CURRENT not in self.runs:
            raise SyncBotError("The sweep has not run yet. Call its run() first.")
        return self.runs

    def _merit(self, name: str) -> tuple[float, float]:
        figures = self.runs[name].figures
        quality, speed = figures.get(self.measure), figures.get("median_ms.total")
        return round(quality.value, 6) if quality else 0, -speed.value if speed else 0

    def _is_better(self, name: str) -> bool:
        (quality, speed), (own_quality, own_speed) = self._merit(name), self._merit(CURRENT)
        is_faster = speed > _CLEARLY_FASTER * own_speed
        return quality > own_quality or (quality == own_quality and is_faster)


def _sampled(
    documents: Sequence[Document], questions: Sequence[Question], most_chunks: int
) -> tuple[list[Document], list[Question]]:
    """The documents that the questions need, as far as they fit, and others as distractors."""
    chunks: dict[str, int] = {}
    for document in documents:
        chunks[document.name] = chunks.get(document.name, 0) + document.chunks
    names: set[str] = set()

    def take(wanted: set[str]) -> bool:
        if names and wanted - names and sum(chunks[n] for n in names | wanted) > most_chunks:
            return False
        names.update(wanted)
        return True

    kept = [
        question
        for question in sorted(questions, key=lambda q: shuffle_key(q.id, "documents"))
        if take({e.document for e in question.evidence} | {*filter(None, [question.document])})
    ]
    for name in sorted(chunks, key=lambda name: shuffle_key(name, "documents")):
        take({name})
    return [document for document in documents if document.name in names], kept
