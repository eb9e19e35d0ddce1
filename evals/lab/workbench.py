"""A vault and its questions, at hand in a notebook."""

import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from PIL.Image import Image

from evals import runner
from evals.data.questions import Split, select
from evals.data.sets import questions_for
from evals.lab.sweep import Sweep
from evals.lab.views import ProgressLine
from evals.records import Run
from evals.report.plots import draw_page
from evals.systems.product import APART, live_product
from rag import Library, RetrievalSettings
from rag.core.errors import SyncBotError
from rag.labels.questions import Question
from rag.learning.calibration import Report
from rag.sample import SAMPLE_DOCS

SAMPLE_QUESTIONS = Path(__file__).parent / "sample_questions.csv"


class Workbench:
    def __init__(self, vault: str, questions: str | Path, **library: Any) -> None:
        """Keyword arguments, such as `home`, are those of `Library`."""
        self._library = library
        self._questions = Path(questions).expanduser()
        self.vault = Library(**library).vault(vault)
        self._temporary: tempfile.TemporaryDirectory[str] | None = None
        self._background = ThreadPoolExecutor(1)
        self._rebuild: Future[None] | None = None

    @classmethod
    def sample(cls) -> Self:
        """The sample vault, in a data folder of its own that goes when the notebook closes."""
        temporary = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        with Library(temporary.name, **APART) as library:
            library.vault("sample", create=True).add(SAMPLE_DOCS)
        bench = cls("sample", SAMPLE_QUESTIONS, home=temporary.name, **APART)
        bench._temporary = temporary
        return bench

    @property
    def questions(self) -> list[Question]:
        """Read anew each time, so that corrections in the spreadsheet count at once."""
        return questions_for(self.vault, self._questions)[0]

    def run(self, split: str = "all", sample: int | None = None) -> Run:
        """Asks the vault as it is now."""
        questions, notes = questions_for(self.vault, self._questions)
        asked = select(questions, Split(split), sample)
        with live_product(self.vault.name, **self._library) as system:
            chosen = {"split": split, "sample": sample, "seed": 0}
            run = runner.run(
                system,
                self.vault.name,
                asked,
                selection=chosen,
                notes=notes,
                progress=ProgressLine(),
            )
        for note in notes:
            print(note)
        return run

    def tune(self, wrong: float | None = None) -> Report:
        """Changes the live vault. `vault.undo_tuning()` is the way back."""
        return self.vault.tune(self._questions, wrong=wrong, progress=ProgressLine())

    def sweep(self, options: Mapping[str, Sequence[Any]], **limits: Any) -> Sweep:
        return Sweep(self.vault, self.questions, options, **limits)

    def apply(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Changes the live vault, and gives what to apply to undo it.

        A new chunk size or embedding model is built in the background; searches work meanwhile.
        """
        if shared := settings.keys() - {*RetrievalSettings.model_fields, "embedding_model"}:
            name = min(shared)
            raise SyncBotError(
                f"{name} is not one vault's setting, so nothing was changed. Set "
                f"{name.upper()}={settings[name]} for the bot, restart it, and apply the rest."
            )
        undo = self.vault.configure(**settings)
        self._rebuild = self._background.submit(self.vault.index)
        return undo

    def wait(self) -> None:
        """Until the background rebuild is done. Raises what it raised."""
        if self._rebuild:
            self._rebuild.result()

    def cited_page(self, run: Run, question_id: str | None = None) -> Image | None:
        """That question's first citation of a PDF page; by default a wrong one, if there is one."""
        outcomes = [each for each in run.outcomes if question_id in (None, each.question.id)]
        for outcome in sorted(outcomes, key=lambda outcome: outcome.right):
            for cited in (cited for cited in outcome.citations if cited.page):
                named = [each for each in self.vault.documents() if each.name == cited.document]
                data = self.vault.original(named[0].id)
                if cited.page and data.startswith(b"%PDF-"):
                    verdict = "right" if cited.right else "wrong"
                    print(
                        f"{outcome.question.question}\n{cited.document}, p. {cited.page}: {verdict}"
                    )
                    return draw_page(data, cited.page, cited.text)
        print("No answer here cites a page of a PDF.")
        return None
