"""A small vault and a scripted model, for testing `rag.writing` and `rag.tools` directly."""

from datetime import date

import pytest

from rag import Library
from rag.access import rows
from rag.answers.written import composer
from rag.tools.base import ToolContext
from tests.standins.llm import FakeLLM

TODAY = date(2026, 3, 2)
FILES = {
    "canteen.txt": "The canteen opens at noon. A lunch costs 6.50 euros.",
    "parking.txt": "The north car park has 24 spaces. Spaces are booked in the office calendar.",
    "hotels.csv": "City,Hotel limit\nLondon,190 euros\nLeipzig,120 euros\n",
    "leave.txt": "Overtime is not paid out. Employees get 28 days of paid holiday a year.",
}


class Desk:
    """The model is given every document, in order, so that no test depends on the ranking."""

    def __init__(self, library, llm, write_file):
        self.library, self.llm, self._write_file = library, llm, write_file
        self.vault = library.vault("docs", create=True)
        self.engine = self.vault._engine
        self.streamed = []

    def add(self, files, vault=None):
        paths = [self._write_file(name, text) for name, text in files.items()]
        vault = vault or self.vault
        vault.add(*paths, wait=False)  # no vectors, which spares the embedding model
        list(rows.store_missing(self.engine.db, vault._id))

    @property
    def scope(self):
        return self.vault.session().scope

    @property
    def context(self):
        return ToolContext(self.engine, self.scope, TODAY, [])

    def write(self, question="How much holiday do I get?", *, scope=None, **options):
        context = self.context
        if "passages" not in options:
            options["passages"] = [p for each in context.documents() for p in context.read(each.id)]
        self.streamed = []
        return composer.write(
            self.engine,
            scope or self.scope,
            question,
            today=TODAY,
            on_sentence=self.streamed.append,
            **options,
        )

    def says(self, text, question="How much holiday do I get?", **options):
        self.llm.say(text)
        return self.write(question, **options)


@pytest.fixture
def open_desk(monkeypatch, write):
    """Takes the provider, the files, and settings as keywords."""
    libraries = []

    def opened(provider="openai", files=FILES, **settings):
        llm.configure(monkeypatch, provider)
        libraries.append(Library(**{"rerank_provider": "none"} | settings))
        desk = Desk(libraries[-1], llm, write)
        desk.add(files)
        return desk

    with FakeLLM() as llm:
        yield opened
    for library in libraries:
        library.close()


@pytest.fixture
def desk(open_desk):
    return open_desk()
