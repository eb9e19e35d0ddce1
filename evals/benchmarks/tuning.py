"""Tunes on one half of each set's questions, and measures the other half. Then the other way round.

python -m evals.benchmarks.tuning SET... [--wrong SHARE]
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from evals.data.questions import shuffle_key
from evals.data.sets import read_folder
from evals.files import cache_folder
from evals.metrics.measures import measures
from evals.metrics.verdicts import reply_of
from evals.records import Outcome
from evals.report.tables import count, shown
from evals.systems.product import APART, respond
from evals.systems.scores import MeteredLibrary
from rag.labels.intervals import difference, figure
from rag.labels.questions import Question


def before_and_after(folder: Path, wrong: float | None) -> tuple[list[Outcome], list[Outcome]]:
    dataset = read_folder(folder)
    questions = sorted(dataset.questions, key=lambda question: shuffle_key(question.id, None))
    before, after = [], []
    with (
        MeteredLibrary(cache_folder("tuning"), **APART) as library,
        tempfile.TemporaryDirectory() as scratch,
    ):
        vault, file = library.vault(dataset.name, create=True), Path(scratch) / "half.jsonl"
        vault.add(dataset.corpus.path)

        def asked(half: Sequence[Question]) -> list[Outcome]:
            outcomes = [respond(library, vault, False, True, question) for question in half]
            return [each.model_copy(update={"reply": reply_of(each)}) for each in outcomes]

        for half in (0, 1):
            file.write_text("\n".join(q.model_dump_json() for q in questions[half::2]), "utf-8")
            started = time.process_time()
            with library.scores.call(reading=True) as usage:
                report = vault.tune(file, wrong=wrong)
            seconds = f"{time.process_time() - started:.0f} CPU seconds"
            print(
                f"{dataset.name}, in {seconds}{' with cached scores' * usage.cached}:\n{report}\n"
            )
            try:
                after += asked(questions[1 - half :: 2])
            finally:
                if report.has_changed_the_vault:
                    vault.undo_tuning()
            before += asked(questions[1 - half :: 2])
    return before, after


def print_change(title: str, before: list[Outcome], after: list[Outcome]) -> None:
    old, new = measures(before), measures(after)
    for name in ("useful", "wrong"):
        counts = " to ".join(count(figure(each[name])) for each in (old, new))
        change = shown(name, difference(old[name], new[name]), signed=True)
        print(f"{title}, held out: {name} {counts}, {change}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sets", nargs="+", type=Path, help="Folders with docs/ and questions.jsonl."
    )
    parser.add_argument("--wrong", type=float, help="As for `syncbot tune`.")
    given = parser.parse_args()
    all_before, all_after = [], []
    for folder in given.sets:
        before, after = before_and_after(folder, given.wrong)
        print_change(folder.name, before, after)
        all_before += before
        all_after += after
    print_change("All", all_before, all_after)


if __name__ == "__main__":
    main()
