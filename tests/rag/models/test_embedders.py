"""Hosted embeddings, and the choice of a model by language."""

import pytest

from rag import Library, SyncBotError
from rag.core.settings import Settings
from rag.ingest import indexer
from rag.models.hosted import _FOR_A_QUERY, HostedName
from rag.operations.egress import destinations
from tests.standins.cohere import FakeCohere
from tests.standins.openai import FakeOpenAI

GERMAN = "Die Heizung wird in jedem Oktober von der Firma Warmhaus gewartet, und das ist gut."


@pytest.fixture
def openai(monkeypatch):
    with FakeOpenAI() as fake:
        monkeypatch.setenv("OPENAI_API_KEY", fake.api_key)
        monkeypatch.setenv("LLM_BASE_URL", fake.url)
        yield fake


@pytest.fixture
def hosted(openai):
    with Library(embedding_model="text-embedding-3-small", embedding_dimensions=64) as library:
        yield library.vault("docs", create=True)


def test_a_key_and_a_model_name_are_a_whole_set_up(openai, hosted, write):
    sections = [f"# Part {n}\n\nThe word of this part is w{n}x." for n in range(120)]
    hosted.add(write("long.md", "\n\n".join(sections)))
    assert hosted.embedding_model == "openai:text-embedding-3-small@64"
    assert [len(body["input"]) for body in openai.requests] == [96, 24]
    assert openai.url in " ".join(destinations(hosted._engine))
    openai.requests.clear()
    hosted.add(write("long.md", "\n\n".join([*sections, "# Last\n\nZebras graze."])))
    assert len(openai.texts) == 1  # only what changed is embedded
    assert "Zebras" in hosted.search("zebras graze").stages["vector"][0].text


def test_a_failing_provider_costs_a_few_tries_and_keywords_still_answer(openai, hosted, write):
    hosted.add(write("a.txt", "Apples are red."))
    openai.requests.clear()
    openai.failures.extend([429] * 4)
    with pytest.raises(SyncBotError, match="rate limit"):
        hosted.add(write("b.txt", "Bees make honey."))
    result = hosted.search("honey")
    assert result.passages[0].document == "b.txt" and "keywords alone" in " ".join(result.notices)
    assert len(openai.requests) == 4


def test_cohere_is_told_what_is_a_query_and_the_old_model_serves_meanwhile(write):
    with FakeCohere() as cohere:
        settings = {"co_api_key": cohere.api_key, "co_api_url": cohere.url}
        vault = Library(rerank_provider="none", **settings).vault("docs", create=True)
        vault.add(write("a.txt", "Apples are red."))
        vault.configure(embedding_model="embed-v4.0@256")
        assert vault.search("fruit").stages["vector"] and not cohere.requests
        vault.index()
        assert vault.search("apples").stages["vector"]
    assert vault.embedding_model == "cohere:embed-v4.0@256"
    sent = [(each.body["input_type"], each.body["output_dimension"]) for each in cohere.requests]
    assert sent == [("search_document", 256), ("search_query", 256)]


def test_a_question_does_not_wait_for_a_cohere_that_hangs(monkeypatch):
    monkeypatch.setattr("rag.models.hosted._FOR_A_QUERY", _FOR_A_QUERY._replace(seconds=0.2))
    with FakeCohere() as cohere:
        engine = Library(co_api_key=cohere.api_key, co_api_url=cohere.url)._engine
        cohere.hang_next(20)
        with pytest.raises(SyncBotError, match="did not answer"):
            engine.embedder("cohere:embed-v4.0").embed_query("apples")


def test_doctor_names_the_key_that_was_refused(openai, monkeypatch, syncbot):
    monkeypatch.setenv("EMBEDDING_MODEL", "nomic-embed-text")
    monkeypatch.setenv("EMBEDDING_BASE_URL", openai.url)
    monkeypatch.setenv("EMBEDDING_API_KEY", "wrong")
    assert "openai:nomic-embed-text was refused. Check EMBEDDING_API_KEY" in syncbot("doctor").out


def test_a_hosted_model_without_its_key_is_refused_before_it_is_recorded(vault):
    before = vault.embedding_model
    with pytest.raises(SyncBotError, match="Set CO_API_KEY"):
        vault.configure(embedding_model="embed-v4.0")
    assert vault.embedding_model == before


@pytest.fixture
def multilingual(openai, monkeypatch):
    """A quick stand-in for the multilingual model."""
    monkeypatch.setattr(indexer, "MULTILINGUAL_MODEL", "openai:many-languages@8")
    return indexer.MULTILINGUAL_MODEL


@pytest.mark.slow
def test_a_vault_that_turns_mostly_german_gets_the_multilingual_model(
    multilingual, vault, write, syncbot
):
    vault.add(write("a.txt", "Apples are red."))
    assert vault.embedding_model != multilingual
    vault.add(write("b.txt", GERMAN))
    assert vault.embedding_model == multilingual and not vault.search("Heizung").notices
    assert "not English" in syncbot("configure", "docs").out


def test_the_operator_s_choice_of_model_stands(multilingual, vault, write):
    english = vault.embedding_model
    vault.configure(embedding_model=english)
    by_setting = Library(embedding_model=english).vault("other", create=True)
    for each in (vault, by_setting):
        each.add(write("b.txt", GERMAN))
        assert each.embedding_model == english


GEMINI = {"llm_provider": "gemini", "llm_model": "m", "llm_api_key": "own"}


@pytest.mark.parametrize(
    ("model", "settings", "host", "key"),
    [
        ("gemini-embedding-001", GEMINI, "googleapis.com", "own"),
        ("text-embedding-004", GEMINI, "googleapis.com", "own"),
        ("gemini-embedding-001", {"embedding_api_key": "e"}, "googleapis.com", "e"),
        ("gemini-embedding-001", {}, "googleapis.com", None),
        ("text-embedding-3-small", GEMINI, "api.openai.com", "openai"),
        ("openai:nomic-embed-text", {"llm_provider": "ollama"}, "127.0.0.1:11434", None),
        ("openai:any", GEMINI | {"llm_base_url": "http://proxy.test"}, "proxy.test", "own"),
        ("text-embedding-3-small", {"llm_base_url": "http://proxy.test"}, "proxy.test", "openai"),
    ],
)
def test_text_and_keys_go_only_to_the_models_own_provider(model, settings, host, key):
    name, loaded = HostedName.parse(model), Settings.load(openai_api_key="openai", **settings)
    assert host in name.url(loaded)
    found = name.key(loaded)[1]
    assert (found and found.get_secret_value()) == key
