"""Puts sample questions to a real language model, and counts the sentences that the check stops.

    llama-server -m MODEL.gguf --host 127.0.0.1 --port 8080 --jinja -c 8192
    LLM_PROVIDER=llama.cpp python scripts/try_local_llm.py

The sample vault goes into a data folder that is thrown away. Stopped sentences are shown, marked.
"""

import sys
import tempfile
import time
from datetime import date

from rag import Library, SyncBotError, Vault
from rag.answers.written import composer
from rag.core.settings import Settings
from rag.sample import SAMPLE_DOCS

QUESTIONS = (
    "How many days of paid holiday do employees get?",
    "What is the hotel limit in Leipzig?",
    "What should I do if my laptop is stolen?",
    "How long is the notice period after probation?",
    "Is overtime paid?",
    "How long must a password be?",
    "On which days are dogs allowed?",
    "How often is firmware released?",
    # The sample vault answers neither of these.
    "Who is the chief executive?",
    "How large is the Christmas bonus?",
)


def ask(vault: Vault, question: str) -> composer.Written:
    """Every question reaches the model, even one that the bot would decline without it."""
    passages = vault.search(question).passages
    written = composer.write(
        vault._engine, vault.session().scope, question, passages=passages, today=date.today()
    )
    print(f"\n> {question}\n{written.text or '(not found)'}")
    for citation in written.citations:
        print(f"  [{citation.n}] {citation.source}: {citation.quote}")
    print(f"  {written.stopped} stopped", flush=True)
    return written


def main() -> None:
    apart = {"syncbot_database_url": None, "syncbot_chroma_url": None}
    with tempfile.TemporaryDirectory() as home, Library(home, **apart) as library:
        if not Settings.load().writes_answers:
            raise SyncBotError("No language model is set. Set LLM_PROVIDER or LLM_MODEL.")
        vault = library.vault("sample", create=True)
        vault.configure(unsupported="mark")
        with vault.batch():
            vault.add(SAMPLE_DOCS)
            started = time.perf_counter()
            answers = [ask(vault, question) for question in QUESTIONS]
    passed = sum(bool(sentence.citations) for each in answers for sentence in each.sentences)
    stopped = sum(each.stopped for each in answers)
    print(
        f"\n{sum(bool(each.sentences) for each in answers)} of {len(answers)} questions answered. "
        f"{stopped} of {passed + stopped} sentences stopped. "
        f"{sum(each.usage.input_tokens for each in answers):,} tokens in, "
        f"{sum(each.usage.output_tokens for each in answers):,} out, "
        f"{time.perf_counter() - started:.0f} s."
    )


if __name__ == "__main__":
    try:
        main()
    except SyncBotError as error:
        sys.exit(str(error))
