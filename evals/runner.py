"""Puts questions to a system. An interrupted run goes on where it stopped."""

import os
import platform
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evals.files import cache_folder
from evals.fingerprints import digest, source_digest
from evals.metrics.measures import figures
from evals.metrics.originals import Originals
from evals.metrics.verdicts import judge
from evals.records import Outcome, Run, System
from rag.core.errors import ModelError, SyncBotError
from rag.core.progress import Progress, silent
from rag.labels.questions import Question

_MOST_NOTICES = 5


def run(
    system: System,
    dataset: str,
    questions: Sequence[Question],
    *,
    selection: Mapping[str, Any] | None = None,
    notes: Sequence[str] = (),
    rerank_price: float | None = None,
    progress: Progress = silent,
) -> Run:
    started = datetime.now(UTC)
    asked = [question.model_dump() for question in questions]
    key = digest(system.fingerprint, source_digest("evals", "rag.labels", "rag.citations"), asked)
    journal = cache_folder("unfinished") / f"{key}.jsonl"
    done, originals = _recovered(journal), Originals(system.original)
    stage = f"{system.name.capitalize()}: questions"
    with journal.open("a", encoding="utf-8") as log:
        for question in questions:
            progress(stage, len(done), len(questions))
            if question.id not in done:
                done[question.id] = judge(_respond(system, question), originals)
                # The line break comes first, to end a line that a crash cut short.
                print("\n" + done[question.id].model_dump_json(), end="", file=log, flush=True)
    progress(stage, len(done), len(questions))
    journal.unlink(missing_ok=True)
    outcomes = [done[question.id] for question in questions]
    measured = figures(outcomes, rerank_price)
    return Run(
        dataset=dataset,
        system=system.name,
        started=started,
        machine=machine(),
        selection=dict(selection or {}),
        settings=system.settings,
        build=system.build,
        notes=[*notes, *system.build.notes, *_notes(outcomes, measured)],
        figures=measured,
        outcomes=outcomes,
        rerank_price=rerank_price,
    )


def _recovered(journal: Path) -> dict[str, Outcome]:
    done = {}
    for line in journal.read_bytes().split(b"\n") if journal.is_file() else ():
        with suppress(ValidationError):
            outcome = Outcome.model_validate_json(line)
            done[outcome.question.id] = outcome
    return done


def _respond(system: System, question: Question) -> Outcome:
    try:
        return system.respond(question)
    except ModelError:
        raise  # every other question would fail as well
    except SyncBotError as error:
        return Outcome(question=question, status="failed", text=str(error))


def _notes(outcomes: Sequence[Outcome], measured: Collection[str]) -> list[str]:
    notes = []
    if failed := [outcome for outcome in outcomes if outcome.status == "failed"]:
        first = f"{failed[0].question.id}: {failed[0].text}"
        notes.append(f"{len(failed)} of the questions failed and count as misses. {first}")
    if "median_ms.total" not in measured and len(failed) < len(outcomes):
        notes.append("No latency is given, as cached scores were used. --no-cache measures it.")
    if "coverage" in measured and "useful" not in measured:
        notes.append("Useful, wrong and reached need facts or a value for half of the questions.")
    labellers = (str(outcome.question.meta.get("labelled_by", "")) for outcome in outcomes)
    if drafted := sum(labeller.startswith("model") for labeller in labellers):
        notes.append(f"{drafted} of the {len(outcomes)} questions are model-labelled.")
    notices = Counter(notice for outcome in outcomes for notice in outcome.notices)
    common = notices.most_common(_MOST_NOTICES)
    return notes + [f"On {count} questions: {notice}" for notice, count in common if count > 1]


def machine() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            processor = named[1]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{processor}, {cores} cores, {platform.system()}, Python {platform.python_version()}"
