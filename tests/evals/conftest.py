import json
import sys

import pytest

from evals.cli import main
from tests.pdfs import make_pdf

PAGES = [
    "Employees get 28 days of paid holiday a year. Unused days expire in March.",
    "The notice period is three months. Resignations must be made in writing.",
    "Salaries are paid on the 25th of each month. The company was founded in 2014.",
]
QUESTIONS = [
    ("How many days of holiday do employees get?", 1),
    ("How long is the notice period?", 2),
    ("When are salaries paid?", 3),
    ("Who won the chess olympiad?", None),
]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    for name in ("LLM_MODEL", "LLM_BASE_URL", "LLM_PROVIDER", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SYNCBOT_EVAL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(write):
    """A set of one PDF, whose questions are labelled by page alone."""
    write("staff/docs/rules.pdf", make_pdf(PAGES))
    records = [
        {"id": f"q{n}", "question": question, "answerable": bool(page)}
        | {"evidence": [{"document": "rules.pdf", "pages": [page]}] if page else []}
        for n, (question, page) in enumerate(QUESTIONS, 1)
    ]
    return write("staff/questions.jsonl", "\n".join(map(json.dumps, records))).parent


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs `syncbot-eval`, and gives its exit status, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["syncbot-eval", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run
