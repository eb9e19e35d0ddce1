"""Puts questions to a real language model, and shows what the check makes of its replies.

    llama-server -m MODEL.gguf --host 127.0.0.1 --port 8080 --jinja -c 8192
    LLM_PROVIDER=llama.cpp python scripts/try_local_llm.py [VAULT QUESTIONS.jsonl FOLDER]

Without arguments it asks the sample vault, in a data folder that is thrown away.

FOLDER gets checked.jsonl and unchecked.jsonl, in the form of `syncbot ask --batch --json` and from
the same replies. It also keeps the model's replies by their prompt, so that a changed check can be
tried again without the model.
"""

import hashlib
import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from rag import Library, SyncBotError, Vault
from rag.answers.written import composer
from rag.answers.written.editor import Splitter
from rag.answers.written.evidence import NOT_FOUND
from rag.core.settings import Settings
from rag.models.chat.messages import Call, Chat, End, Event
from rag.models.chat.model import LanguageModel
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


class RecordedModel(LanguageModel):
    def __init__(self, settings: Settings, folder: Path, heard: list[str]) -> None:
        super().__init__(settings)
        self._folder, self._heard = folder, heard

    def stream(self, chat: Chat) -> Iterator[Event]:
        undated = replace(chat, instructions=chat.instructions.partition("\nToday is")[0])
        name = hashlib.sha256(f"{self.endpoint.model} {undated}".encode()).hexdigest()[:16]
        path = self._folder / f"{name}.json"
        if not path.exists():
            *events, end = super().stream(chat)
            assert isinstance(end, End)
            said = "".join(each for each in events if isinstance(each, str))
            calls = [asdict(call) for call in end.calls]
            path.write_text(json.dumps({"said": said, **end._asdict(), "calls": calls}))
        reply = json.loads(path.read_text())
        self._heard.append(reply["said"])
        yield reply["said"]
        yield End([Call(**call) for call in reply["calls"]], reply["out_of_tokens"])


def unchecked(reply: str) -> dict[str, str]:
    """All that the model said, less its keys and its word for "not found"."""
    splitter = Splitter()
    drafts = [*splitter.feed(reply), *splitter.finish()]
    text = " ".join(each.text for each in drafts if NOT_FOUND not in each.text)
    return {"status": "answered" if text else "not_found", "text": text}


def ask_all(vault: Vault, questions: list[dict[str, Any]], folder: Path) -> None:
    if Settings.load().llm_checker != "local":
        raise SyncBotError("This tries the local check. Unset LLM_CHECKER.")
    replies = folder / "replies"
    replies.mkdir(parents=True, exist_ok=True)
    heard: list[str] = []
    with (
        patch.object(composer, "LanguageModel", lambda it: RecordedModel(it, replies, heard)),
        (folder / "checked.jsonl").open("w", buffering=1) as with_check,
        (folder / "unchecked.jsonl").open("w", buffering=1) as without_check,
        vault.batch(),
    ):
        for each in questions:
            heard.clear()
            answer = vault.ask(each["question"], history=each.get("history"))
            line = {"id": each["id"], **answer.model_dump(mode="json")}
            print(json.dumps(line), file=with_check)
            if heard:
                line = {"id": each["id"], **unchecked(heard[-1])}
            print(json.dumps(line), file=without_check)
            print(f"\n> {each['question']}\nModel: {heard[-1] if heard else '(no reply)'}")
            quotes = [f"[{c.n}] {c.source}: {c.quote}" for c in answer.citations]
            print(f"Shown: {answer.text}", *quotes, *answer.notices, sep="\n  ", flush=True)


def main(arguments: list[str]) -> None:
    if not Settings.load().writes_answers:
        raise SyncBotError("No language model is set. Set LLM_PROVIDER or LLM_MODEL.")
    match arguments:
        case [name, questions, folder]:
            lines = Path(questions).read_text(encoding="utf-8").split("\n")
            with Library() as library:
                ask_all(library.vault(name), [json.loads(x) for x in lines if x], Path(folder))
        case []:
            apart = {"syncbot_database_url": None, "syncbot_chroma_url": None}
            with tempfile.TemporaryDirectory() as home, Library(home, **apart) as library:
                vault = library.vault("sample", create=True)
                vault.add(SAMPLE_DOCS)
                ask_all(vault, [{"id": text, "question": text} for text in QUESTIONS], Path(home))
        case _:
            raise SyncBotError("Give VAULT QUESTIONS.jsonl FOLDER, or nothing.")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (SyncBotError, OSError) as error:
        sys.exit(str(error))
