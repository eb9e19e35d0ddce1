"""Tunes a vault on itself: a glossary, and the confidence from which it answers.

Each part is tried on questions that it was not fitted to, and is kept only if they bear it out.
"""

import copy
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple, cast

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from rag.access.scopes import Operator, Scope, narrow_to_document, scope_for
from rag.answers import pipeline
from rag.answers.request import Request
from rag.core.errors import NotFoundError, SyncBotError
from rag.core.progress import Progress, silent
from rag.core.results import Answer, Citation
from rag.core.text.terms import terms
from rag.engine import Engine
from rag.labels.intervals import Series, figure
from rag.labels.questions import Evidence, Question
from rag.labels.verdicts import Reply, is_right, verdict
from rag.learning import calibration, feedback, questions
from rag.learning.calibration import FEWEST_QUESTIONS, Case, Report, Score
from rag.learning.questions import Asked
from rag.models.registry import Models
from rag.query import equivalence, glossary
from rag.query.glossary import Term
from rag.store import locks, vaults
from rag.store.tables import DocumentRow, VaultRow
from rag.store.tables.learning import CaseRow, TermRow, TuningRow

USUAL_WRONG_SHARE = 0.1
_MOST_QUESTIONS = 300
_FOLDS = 5
_REWORDED_WITHIN = timedelta(minutes=10)
_ASKERS_WHO_AGREE = 2
_READING_MODELS = ("cross_encoder", "multilingual_cross_encoder", "cohere", "judge", "reader")
_WORTH: dict[Reply | None, int] = {Reply.USEFUL: 1, Reply.WRONG: -2}
_SHOWN = (Reply.USEFUL, Reply.TOO_LONG, Reply.PARTLY, Reply.WRONG)


def tune(
    engine: Engine,
    vault_id: int,
    labelled: Sequence[Question] = (),
    *,
    wrong: float | None = None,
    reads: Callable[[str], bool] = lambda channel_id: True,
    progress: Progress = silent,
) -> Report:
    """`wrong` is the share of answers that may be wrong. `reads` says which channels count."""
    if wrong is not None and not 0 < wrong < 1:
        raise SyncBotError("The share of wrong answers lies between 0 and 1, such as 0.05.")
    with locks.attempt(engine.db, f"tuning-{vault_id}") as is_mine:
        if not is_mine:
            raise SyncBotError("This vault is being tuned already. Try again when that is done.")
        with engine.db.read() as session:
            scope = scope_for(session, Operator(vault_id))
            asked = questions.of_vault(session, vault_id)
        [vault] = scope.vaults
        if not engine.catalog(vault).document_count:
            raise SyncBotError(f"The vault {vault.name!r} is empty. Add documents, then tune it.")
        if engine.catalog(vault).without_vectors:
            raise SyncBotError("The vault is still being indexed. Tune it when that is done.")
        open_to_them = set(filter(reads, {each.channel_id for each in asked}))
        asked = [each for each in asked if each.channel_id in open_to_them]
        trial = _Trial(engine, scope, _examples(engine, scope, labelled, asked), progress)
        found = _new_terms(engine, vault, asked)
        with engine.vectors.hold():
            report, cases = _tried(trial, found, wrong)
        lines = [f"{row.term} {'=' if row.is_on else '?'} {row.meaning}" for row in found]
        if report.has_changed_the_vault:
            _store(engine, vault_id, report, found, cases)
        return report.model_copy(update={"terms": sorted(lines, key=str.casefold)})


def undo(engine: Engine, vault_id: int, tuning_id: int | None = None) -> None:
    """Takes back the last tuning that changed anything. What owners have edited stays."""
    with engine.db.write() as session:
        if not (last := calibration.latest(session, vault_id)):
            raise NotFoundError("This vault has no tuning to undo.")
        if tuning_id not in (None, last.id):
            raise NotFoundError("That tuning has been undone, or a newer one has followed it.")
        take_back(session, last)


def take_back(session: Session, tuning: TuningRow) -> None:
    vault = vaults.get(session, tuning.vault_id)
    if calibration.is_in_force(tuning, vault):
        calibration.set_threshold(session, vault, tuning.replaced)
    session.delete(tuning)
    vaults.mark_unpurged(session, vault.id)


class _Example(NamedTuple):
    question: Question
    origin: dict[str, Any]
    """The document and the vote that it has to go with, as a `CaseRow` names them."""
    is_voted_down: bool = False
    """Then its evidence is what was wrongly cited, and the right answer is unknown."""

    def using(self, new: Sequence[Term]) -> list[Term]:
        said = " ".join(
            [*(each["content"] for each in self.question.history), self.question.question]
        )
        return [each for each in new if each.is_in(said)]

    def judged(self, answer: Answer) -> Reply | None:
        question = self.question
        shown = answer.text if answer.status == "answered" else None
        if reply := verdict(question, shown):
            return reply
        if shown is None:
            return Reply.DECLINED
        cites_it = any(is_right(question, _Quote.of(each)) for each in answer.citations)
        if self.is_voted_down:
            return Reply.WRONG if cites_it else None
        return Reply.USEFUL if cites_it else Reply.WRONG


@dataclass
class _Quote:
    document: str
    page: int | None
    text: str

    @classmethod
    def of(cls, citation: Citation) -> "_Quote":
        return cls(
            citation.document, citation.page, citation.before + citation.quote + citation.after
        )


def _examples(
    engine: Engine, scope: Scope, labelled: Sequence[Question], asked: Sequence[Asked]
) -> list[_Example]:
    """One for each wording, so that none is held out while its twin is learnt from."""
    found: dict[str, _Example] = {}
    with engine.db.read() as session:
        held = select(DocumentRow.name, DocumentRow.id).filter_by(vault_id=scope.vault_ids[0])
        ids = dict(session.execute(held).all())

    def keep(question: Question, *, is_voted_down: bool = False, **vote: Any) -> None:
        document = next((ids.get(place.document) for place in question.evidence), None)
        key = equivalence.key(
            " ".join([*(m["content"] for m in question.history), question.question])
        )
        found[key] = _Example(question, {"document_id": document, **vote}, is_voted_down)

    for each in [each for each in asked if each.balance][-_MOST_QUESTIONS:]:
        text = questions.standing_alone(engine, scope, each)
        with engine.db.read() as session:
            cited = [Evidence(**place) for place in feedback.cited_evidence(session, scope, each)]
        vote = next(vote for vote in each.votes if vote.helpful == (each.balance > 0))
        if cited:
            question = Question(id=str(vote.turn_id), question=text, evidence=cited)
            voter = {"workspace": vote.workspace, "user_id": vote.user_id}
            keep(question, is_voted_down=not vote.helpful, turn_id=vote.turn_id, **voter)
    for question in labelled:
        if not question.is_small_talk:
            keep(question)
    shuffled = sorted(found, key=lambda key: hashlib.sha256(key.encode()).digest())
    return [found[key] for key in shuffled[:_MOST_QUESTIONS]]


def _new_terms(engine: Engine, vault: VaultRow, asked: Sequence[Asked]) -> list[TermRow]:
    with engine.db.read() as session:
        mined = [*glossary.from_documents(session, vault.id), *_reworded(engine, vault, asked)]
        taken = {glossary.key_of(row.term) for row in glossary.listing(session, vault.id)}
        room = glossary.room_for(session, vault.id)
    new = {glossary.key_of(row.term): row for row in reversed(mined)}
    return [row for key, row in new.items() if key not in taken][:room]


def _reworded(engine: Engine, vault: VaultRow, asked: Sequence[Asked]) -> Iterator[TermRow]:
    """Whoever asks about dogs and then about children does not mean the same by the two.

    So a term is only a suggestion, unless it is an abbreviation or several people agree on it.
    """
    by_asker, pairs = defaultdict(list), defaultdict(list)
    for each in asked:
        by_asker[each.channel_id, each.turn.asker].append(each)
    for first, then in (pair for turns in by_asker.values() for pair in pairwise(turns)):
        is_soon = then.turn.created_at - first.turn.created_at <= _REWORDED_WITHIN
        helped = first.status == "not_found" and then.turn.answer["citations"] and then.balance >= 0
        if (
            is_soon
            and helped
            and (words := glossary.reworded(first.turn.question, then.turn.question))
        ):
            pairs[words].append((first.turn, then.turn))
    index = engine.keywords(vault)

    def is_in_the_vault(words: str) -> bool:
        return any(
            index.count(terms(words, each), None) for each in engine.catalog(vault).languages
        )

    for (term, meaning), turns in sorted(pairs.items(), key=lambda item: -len(item[1])):
        if is_in_the_vault(meaning) and not is_in_the_vault(term):
            agreed = len({first.asker for first, _ in turns}) >= _ASKERS_WHO_AGREE
            is_short = " " in meaning and glossary.abbreviates(term, meaning.split())
            row = TermRow(vault_id=vault.id, term=term, meaning=meaning, is_on=agreed or is_short)
            row.turn_id, row.later_turn_id = (turn.id for turn in turns[0])
            yield row


class _Remembering:
    """The models, or one of them. No text is read twice, however often a question is asked."""

    def __init__(self, real: Any) -> None:
        self._real = real
        self._seen: dict[object, Any] = {}

    def __getattr__(self, name: str) -> Any:
        real = getattr(self._real, name)
        if name in _READING_MODELS:
            return lambda: (model := real()) and self._seen.setdefault(name, _Remembering(model))
        return partial(self._results, real) if name in ("score", "read") else real

    def _results(self, compute: Callable[..., list[Any]], query: str, texts: list[str]) -> Any:
        if new := [text for text in texts if (query, text) not in self._seen]:
            self._seen |= zip([(query, text) for text in new], compute(query, new), strict=True)
        return [self._seen[query, text] for text in texts]


class _Trial:
    """Asks the vault as it would be with other terms or another threshold."""

    def __init__(
        self, engine: Engine, scope: Scope, examples: list[_Example], progress: Progress
    ) -> None:
        self._engine, self._scope, self._progress = copy.copy(engine), scope, progress
        self._live, self.examples = engine, examples
        self._engine.models = cast(Models, _Remembering(engine.models))
        # The threshold governs quoted answers, and a language model would cost money.
        quoting = {"llm_model": None, "llm_provider": None}
        self._engine.settings = engine.settings.model_copy(update=quoting)
        self.threshold = engine.retrieval_settings(scope.vaults[0]).answer_threshold
        self._answer = cache(self._answer_anew)

    def answers(self, stage: str, new: Sequence[Term], thresholds: Sequence[float]) -> list[Answer]:
        found = []
        for at, (example, threshold) in enumerate(zip(self.examples, thresholds, strict=True)):
            self._progress(stage, at, len(self.examples))
            found.append(self._answer(at, tuple(example.using(new)), threshold))
        self._progress(stage, len(found), len(found))
        return found

    def score(self, answers: Sequence[Answer]) -> Score:
        replies = [each.judged(answer) for each, answer in zip(self.examples, answers, strict=True)]
        useful = Series.of(
            (reply is Reply.USEFUL, each.question.answerable and not each.is_voted_down)
            for each, reply in zip(self.examples, replies, strict=True)
        )
        wrong = Series.of((reply is Reply.WRONG, reply in _SHOWN) for reply in replies)
        return Score(useful=figure(useful), wrong=figure(wrong))

    def _answer_anew(self, at: int, new: tuple[Term, ...], threshold: float) -> Answer:
        self._live.yield_to_questions()
        question, [vault] = self.examples[at].question, self._scope.vaults
        columns = {each.name: getattr(vault, each.name) for each in VaultRow.__table__.columns}
        changed = VaultRow(
            **columns | {"settings": vault.settings | {"answer_threshold": threshold}}
        )
        scope = replace(
            self._scope, vaults=(changed,), terms_on_trial=tuple(each[:2] for each in new)
        )
        if question.document:
            with self._engine.db.read() as session:
                scope = narrow_to_document(session, scope, question.document)
        return pipeline.answer(
            Request(self._engine, scope, question.question, question.history)
        ).answer


def _tried(
    trial: _Trial, found: Sequence[TermRow], wrong: float | None
) -> tuple[Report, list[CaseRow]]:
    examples = trial.examples
    as_set = [trial.threshold] * len(examples)

    def on() -> list[Term]:
        return [Term(row.term, row.meaning) for row in found if row.is_on]

    before = trial.answers("Asking", [], as_set)
    with_all = trial.answers("Trying the glossary", on(), as_set)
    for row in found:
        gain = sum(
            _WORTH.get(example.judged(new), 0) - _WORTH.get(example.judged(old), 0)
            for example, old, new in zip(examples, before, with_all, strict=True)
            if example.using([Term(row.term, row.meaning)])
        )
        row.is_on &= gain >= 0
    answers = trial.answers("Trying the glossary", on(), as_set)
    report = Report(
        questions=len(examples),
        terms_on=len(on()),
        terms_off=len(found) - len(on()),
        before=trial.score(before),
        with_glossary=trial.score(with_all),
        after=trial.score(answers),
        wrong_allowed=wrong or USUAL_WRONG_SHARE,
        is_chosen=wrong is not None,
        old_threshold=trial.threshold,
    )
    if len(examples) < FEWEST_QUESTIONS:
        return report, []

    lenient = [trial.threshold * bool(each.citations) for each in answers]
    cases = {
        at: Case(answer.confidence, reply is Reply.WRONG)
        for at, answer in enumerate(trial.answers("Reading what was declined", on(), lenient))
        if (reply := examples[at].judged(answer)) in _SHOWN
    }
    by_fold = [
        calibration.threshold_for(
            [c for at, c in cases.items() if at % _FOLDS != fold], report.wrong_allowed
        )
        for fold in range(_FOLDS)
    ]
    held_out = [by_fold[at % _FOLDS] for at in range(len(examples))]
    report.with_threshold = trial.score(trial.answers("Trying the threshold", on(), held_out))
    if not _wins(report.after, report.with_threshold, wrong):
        return report, []
    report.after = report.with_threshold
    report.threshold = calibration.threshold_for(list(cases.values()), report.wrong_allowed)
    return report, [CaseRow(**case._asdict(), **examples[at].origin) for at, case in cases.items()]


def _wins(old: Score, new: Score, allowed: float | None) -> bool:
    """Useful answers are traded against wrong ones only at a rate that the owner has chosen."""
    (was_useful, was_wrong), (useful, wrong) = old.values(), new.values()
    if allowed is None:
        return useful >= was_useful and wrong <= was_wrong and (useful, wrong) != old.values()
    if was_wrong > allowed:
        return wrong < was_wrong and useful > 0
    return useful > was_useful and wrong <= allowed


def _store(
    engine: Engine, vault_id: int, report: Report, found: list[TermRow], cases: list[CaseRow]
) -> None:
    try:
        with engine.db.write() as session:
            vault = vaults.get(session, vault_id)
            row = TuningRow(vault_id=vault_id, report=report.model_dump(), cases=len(cases))
            row.threshold, row.replaced = report.threshold, vault.settings.get("answer_threshold")
            session.add(row)
            session.flush()
            # An owner may have written one of them meanwhile.
            taken = {glossary.key_of(each.term) for each in glossary.listing(session, vault_id)}
            new = [each for each in found if glossary.key_of(each.term) not in taken]
            parts: list[TermRow | CaseRow] = [*new, *cases]
            for part in parts:
                part.tuning_id = row.id
                session.add(part)
            if report.threshold is not None:
                calibration.set_threshold(session, vault, report.threshold)
    except IntegrityError:
        raise SyncBotError(
            "Something that was learnt from has been removed meanwhile, so nothing was changed. "
            "Tune the vault again."
        ) from None
