"""How often a vault's answers are wrong at each confidence, and the threshold that follows.

The cases that it was fitted to are kept as numbers, and go with their document or vote.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from rag.core.i18n import Phrase, spoken
from rag.labels.intervals import Figure
from rag.store import vaults
from rag.store.tables import VaultRow
from rag.store.tables.learning import CaseRow, TuningRow

FEWEST_QUESTIONS = 30
# The fit starts from taking a confidence at its word. These say how firmly, for shift and slope.
_PRIOR = np.array([0.0, -1.0])
_FIRMNESS = np.diag([0.5, 4.0])
_THRESHOLDS = np.arange(0.05, 1, 0.01).round(2)
_STEPS = 25
_MOST_TERMS_SHOWN = 25


class Case(NamedTuple):
    confidence: float
    is_wrong: bool


def threshold_for(cases: Sequence[Case], allowed: float) -> float:
    """The lowest at which no more than that share of the answers is expected to be wrong.

    A logistic curve says what to expect, since a few cases alone would make it jump about.
    """
    confidences = np.clip([case.confidence for case in cases], 0.01, 0.99)
    inputs = np.column_stack([np.ones(len(cases)), np.log(confidences / (1 - confidences))])
    wrong, weights = np.array([case.is_wrong for case in cases]), _PRIOR
    for _ in range(_STEPS):  # Newton's, shortened where a whole one could overshoot
        risks = 1 / (1 + np.exp(-inputs @ weights))
        slope = inputs.T @ (risks - wrong) + _FIRMNESS @ (weights - _PRIOR)
        step = np.linalg.solve((inputs.T * risks * (1 - risks)) @ inputs + _FIRMNESS, slope)
        weights = weights - step / max(1, math.hypot(*step))
    for threshold in _THRESHOLDS:
        if (shown := risks[confidences >= threshold]).sum() <= allowed * shown.size:
            return float(threshold)
    return 1.0


def set_threshold(session: Session, vault: VaultRow, threshold: float | None) -> None:
    own = vault.settings | {"answer_threshold": threshold}
    vault.settings = {name: value for name, value in own.items() if value is not None}
    vaults.log_change(session, vault.id, [])


def latest(session: Session, vault_id: int) -> TuningRow | None:
    query = select(TuningRow).filter_by(vault_id=vault_id).order_by(TuningRow.id.desc())
    return session.scalar(query.limit(1))


def is_in_force(tuning: TuningRow, vault: VaultRow) -> bool:
    """Not once someone has set another threshold."""
    own = vault.settings.get("answer_threshold")
    return tuning.threshold is not None and own == tuning.threshold


def refit_without_the_removed(session: Session) -> None:
    """With too few cases left, the threshold goes back to what it was before."""
    fitted = select(TuningRow).where(TuningRow.threshold.is_not(None)).order_by(TuningRow.id)
    for tuning in session.scalars(fitted).all():
        left = select(CaseRow.confidence, CaseRow.is_wrong).filter_by(tuning_id=tuning.id)
        cases = [Case(*row) for row in session.execute(left)]
        if len(cases) == tuning.cases:
            continue
        report, vault = Report(**tuning.report), vaults.get(session, tuning.vault_id)
        is_enough = 2 * len(cases) >= FEWEST_QUESTIONS
        report.threshold = threshold_for(cases, report.wrong_allowed) if is_enough else None
        now = report.threshold if is_enough else tuning.replaced
        if is_in_force(tuning, vault):
            set_threshold(session, vault, now)
        later = select(TuningRow).filter_by(vault_id=vault.id, replaced=tuning.threshold)
        for each in session.scalars(later.where(TuningRow.id > tuning.id)):
            each.replaced = now
        tuning.threshold, tuning.report = report.threshold, report.model_dump()
        tuning.cases = len(cases)


class Score(BaseModel):
    """Each is None if no question counts towards it."""

    useful: Figure | None
    """Of the answerable questions."""
    wrong: Figure | None
    """Of the answers that were given."""

    def values(self) -> tuple[float, float]:
        return self.useful.value if self.useful else 0, self.wrong.value if self.wrong else 0


_TERMS = Phrase(
    "New in the glossary: {on} switched on (=), {off} left off for an owner to decide (?)."
)
_NO_TERMS = Phrase("No new term was found.")
_HELD_OUT = Phrase(
    "Questions: {count}, each held out from what it tests. Brackets hold 95% intervals."
)
_SCORE = Phrase("{stage}: useful {useful}, wrong {wrong}")
_SHARE = Phrase("{count} of {all}")
_BEFORE, _AFTER = Phrase("Before"), Phrase("After")
_WITH_TERMS = Phrase("With the new terms")
_WITH_THRESHOLD = Phrase("With a fitted threshold")
_FITTED = Phrase(
    "The threshold for answering is now {new} and was {old}. It aims at {allowed} wrong answers."
)
_NO_BETTER = Phrase(
    "The threshold for answering stays at {old}: one fitted to {allowed} wrong answers did no "
    "better."
)
_TRADE = Phrase(
    "To give up useful answers for fewer wrong ones, choose the share that may be wrong."
)
_TOO_FEW = Phrase(
    "To fit the threshold for answering, this many more questions need a vote in a channel, or "
    "labels in a file: {count}."
)


class Report(BaseModel):
    """What a tuning tried, and what it switched on. It prints as a few lines of text."""

    questions: int
    terms_on: int
    terms_off: int
    before: Score
    with_glossary: Score
    with_threshold: Score | None = None
    after: Score
    wrong_allowed: float
    is_chosen: bool = False
    """Whether an owner chose that share."""
    old_threshold: float
    threshold: float | None = None
    """None if it was left as it was."""
    terms: list[str] = []
    """The new ones. Like the notes, they are not stored with the report."""
    notes: list[str] = []
    """On labels that could not be used."""

    @property
    def questions_needed(self) -> int:
        return max(FEWEST_QUESTIONS - self.questions, 0)

    @property
    def has_changed_the_vault(self) -> bool:
        return bool(self.terms_on or self.terms_off or self.threshold is not None)

    def __str__(self) -> str:
        return "\n".join([*self._scores(), *self._decisions(), *self.notes])

    def _scores(self) -> Iterator[str]:
        if not self.questions:
            return
        yield _HELD_OUT.filled(count=self.questions)
        for stage, score in (
            (_BEFORE, self.before),
            (_WITH_TERMS, self.with_glossary if self.terms_on + self.terms_off else None),
            (_WITH_THRESHOLD, self.with_threshold),
            (_AFTER, self.after),
        ):
            if score:
                shares = {"useful": _share(score.useful), "wrong": _share(score.wrong)}
                yield f"  {_SCORE.filled(stage=spoken(stage), **shares)}"

    def _decisions(self) -> Iterator[str]:
        counts = {"on": self.terms_on, "off": self.terms_off}
        yield (_TERMS if any(counts.values()) else _NO_TERMS).filled(**counts)
        yield from (f"  {line}" for line in self.terms[:_MOST_TERMS_SHOWN])
        yield from ["  …"] * (len(self.terms) > _MOST_TERMS_SHOWN)
        aim = {"old": f"{self.old_threshold:g}", "allowed": f"{100 * self.wrong_allowed:g}%"}
        if self.questions_needed:
            yield _TOO_FEW.filled(count=self.questions_needed)
        elif self.threshold is not None:
            yield _FITTED.filled(new=self.threshold, **aim)
        else:
            yield _NO_BETTER.filled(**aim)
            if not self.is_chosen and self.after.values()[1] > self.wrong_allowed:
                yield _TRADE.filled()


def _share(found: Figure | None) -> str:
    if not found:
        return "–"
    count = _SHARE.filled(count=round(found.value * found.n), all=found.n)
    return f"{found.value:.2f} [{found.low:.2f}, {found.high:.2f}] ({count})"
