"""`syncbot demo`: the main job, on the sample vault, in a data folder that is thrown away."""

import sys
import tempfile
from contextlib import suppress

from bot.cli.output import out, print_answer, print_error, progress_bars
from rag import Library, SyncBotError, Vault
from rag.core.settings import Settings
from rag.models.hosted import HostedName
from rag.models.registry import Models
from rag.sample import SAMPLE_DOCS

QUESTIONS = (
    "How many days of paid holiday do employees get?",
    "What is the hotel limit in Leipzig?",
    "What should I do if my laptop is stolen?",
    "How long is parental leave, and when are salaries paid?",
    "What is the company's share price?",
)


def run_demo() -> None:
    local_only = {"syncbot_database_url": None, "syncbot_chroma_url": None, "co_api_key": None}
    local_only |= {"llm_provider": None, "llm_model": None, "syncbot_backup_folder": None}
    if HostedName.parse(Models(Settings.load()).default_embedding_model()):
        local_model = Settings.model_fields["embedding_model"].default
        local_only |= {"embedding_model": local_model, "embedding_base_url": None}
    with tempfile.TemporaryDirectory() as home, Library(home, **local_only) as library:
        vault = library.vault("sample", create=True)
        out.print("Indexing a sample vault about an invented company.")
        with vault.batch():
            with progress_bars() as progress:
                added = vault.add(SAMPLE_DOCS, progress=progress)
            out.print(f"It holds {', '.join(addition.name for addition in added)}.")
            for question in QUESTIONS:
                out.print(f"\n> {question}", style="bold green")
                print_answer(vault.ask(question))
            if sys.stdin.isatty():
                _take_questions(vault)
    out.print("\nFor your own files: syncbot add VAULT PATH, then syncbot ask VAULT QUESTION")


def _take_questions(vault: Vault) -> None:
    out.print("\nYour turn. An empty line ends the demo.")
    history: list[dict[str, str]] = []
    with suppress(EOFError, KeyboardInterrupt):
        while question := input("\n> ").strip():
            try:
                print_answer(answer := vault.ask(question, history=history))
                history.append({"role": "user", "content": question})
                history.append({"role": "assistant", "content": answer.text})
            except SyncBotError as error:
                print_error(str(error))
