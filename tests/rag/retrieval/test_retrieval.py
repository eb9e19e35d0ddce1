import socket

import pytest
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import RetrieverQueryEngine

from rag import Library, SyncBotError
from rag.index.keyword import KeywordIndex
from rag.models.reranker import CrossEncoder
from rag.retrieval.reranking import bm25
from rag.sample import SAMPLE_DOCS
from tests.pdfs import make_pdf
from tests.standins.cohere import FakeCohere


@pytest.fixture
def reranked(monkeypatch):
    """Every text that the real local reranker is given."""
    texts, real = [], CrossEncoder.score

    def score(self, query, new):
        texts.extend(new)
        return real(self, query, new)

    monkeypatch.setattr(CrossEncoder, "score", score)
    return texts


@pytest.fixture
def cohere(monkeypatch):
    with FakeCohere() as fake:
        monkeypatch.setenv("CO_API_KEY", fake.api_key)
        monkeypatch.setenv("CO_API_URL", fake.url)
        monkeypatch.setenv("CO_TIMEOUT", "0.5")
        yield fake


@pytest.fixture
def rooms(vault, write):
    texts = ["The boiler is in the cellar.", "The boiler is red.", "The lift is in the hall."]
    vault.add(*(write(f"{n}.txt", text) for n, text in enumerate(texts)))
    return vault


def places(passages):
    return [(passage.document, passage.page, passage.start) for passage in passages]


def test_a_paraphrase_is_found_by_its_vector_and_a_code_by_its_keyword(vault, write):
    vault.add(write("a.txt", "Physicians examine infants."), write("b.txt", "Order ZX9031Q."))
    assert vault.search("doctors check babies").passages[0].document == "a.txt"
    assert vault.search("zx9031q").passages[0].document == "b.txt"


def test_no_forbidden_chunk_reaches_fusion_or_the_reranker(vault, write, reranked):
    vault.add(write("open.pdf", make_pdf(["The code is on the door.", "The code is short."])))
    vault.add(write("closed.pdf", make_pdf([f"The code is secret {n}." for n in range(3)])))
    result = vault.search("secret code", top_k=4, document="open.pdf")
    assert len(result.passages) == len(reranked) == 2
    assert "secret" not in str(result) + str(reranked)


def test_an_index_that_gives_foreign_ids_reveals_nothing(
    vault, library, write, monkeypatch, reranked
):
    library.vault("other", create=True).add(write("closed.txt", "The code is secret."))
    vault.add(write("open.txt", "The code is on the door."))
    monkeypatch.setattr(KeywordIndex, "search", lambda *_: [(id_, 9.0) for id_ in range(1, 9)])
    result = vault.search("code")
    assert result.stages["keyword"] and "secret" not in str(result) + str(reranked)


def test_a_word_of_another_vault_is_not_found(vault, library, write):
    library.vault("other", create=True).add(write("b.txt", "The password is zanzibar."))
    vault.add(write("a.txt", "The boiler is old."))
    answer = vault.ask("What is zanzibar?")
    assert answer.status == "not_found" and "password" not in str(answer)


def test_one_chunk_is_one_hit(vault, write):
    vault.add(write("note.txt", "The boiler is old."))
    assert len(vault.search("boiler", top_k=20).passages) == 1


@pytest.mark.slow
@pytest.mark.parametrize(("weights", "stage"), [((1, 0), "keyword"), ((0, 1), "vector")])
def test_a_weight_of_zero_gives_the_other_retriever_s_order(vault, weights, stage):
    vault.add(SAMPLE_DOCS)
    query = "How many days do employees have to report things?"
    both = vault.search(query).stages
    assert places(both["keyword"])[:8] != places(both["vector"])[:8]
    vault.configure(keyword_weight=weights[0], vector_weight=weights[1], rerank_provider="none")
    assert places(vault.search(query).passages) == places(both[stage])[:8]


def test_the_same_paragraph_keeps_each_of_its_origins(vault, library, write):
    text = "The boiler is serviced by Warmhaus."
    vault.add(write("a.pdf", make_pdf([text, "The lift is new.", text])))
    other = library.vault("other", create=True)
    other.add(write("b.txt", text))
    assert sorted(hit.page for hit in vault.search("boiler").passages[:2]) == [1, 3]
    assert [(hit.vault, hit.document) for hit in other.search("boiler").passages] == [
        ("other", "b.txt")
    ]


@pytest.mark.slow
def test_two_characters_find_the_right_chinese_line(vault, write):
    lines = [
        "公司的总部设在上海浦东新区。",
        "员工每年享有十五天带薪年假。",
        "每年的假设条件由财务部门审核。",
    ]
    vault.add(*(write(f"{n}.txt", line) for n, line in enumerate(lines)), wait=False)
    vault.add(write("all.txt", "\n".join(lines)), wait=False)
    assert vault.search("年假").passages[0].document == "1.txt"
    assert vault.ask("年假", document="all.txt").citations[0].quote == lines[1]


def test_a_word_from_one_of_two_texts_scores_above_zero():
    with_word, without = bm25(["code"], [["door", "code"], ["lunch", "noon"]])
    assert with_word > 0 and without == 0


def test_overlapping_hits_are_merged_into_one_slice_of_the_text(vault, write):
    text = " ".join(f"Boiler number {n} stands in room {n}." for n in range(12))
    vault.configure(chunk_size=60, chunk_overlap=20)
    vault.add(write("a.txt", text))
    passages = vault.search("boiler", top_k=20).passages
    assert len(passages) < vault.document("a.txt").chunks
    assert all(hit.text == text[hit.start : hit.end] for hit in passages)


def test_the_similarity_threshold_drops_vector_hits_only(rooms):
    rooms.configure(similarity_threshold=0.99)
    stages = rooms.search("boiler").stages
    assert stages["vector"] == [] and len(stages["keyword"]) == 2


def test_chroma_and_the_exact_search_agree(rooms):
    with rooms.batch(), Library() as second:
        by_chroma = rooms.search("heating").stages["vector"]
        exact = second.vault("docs").search("heating").stages["vector"]
        assert second._engine.vectors._exact._copies and not rooms._engine.vectors._exact._copies
    assert places(by_chroma) == places(exact)
    assert [hit.score for hit in by_chroma] == pytest.approx([hit.score for hit in exact], abs=1e-5)


@pytest.mark.parametrize(
    "query", ['boiler AND (NOT "', "boiler:*", "'; DROP TABLE--boiler", "[boiler"]
)
def test_a_query_is_only_ever_words(rooms, query):
    assert {hit.document for hit in rooms.search(query).stages["keyword"]} == {"0.txt", "1.txt"}


@pytest.mark.parametrize(("query", "cause"), [(" \n", "empty"), ("x " * 3000, "over the limit")])
def test_an_impossible_query_is_refused(rooms, query, cause):
    with pytest.raises(SyncBotError, match=cause):
        rooms.search(query)


def test_a_vault_is_a_llamaindex_retriever(rooms):
    engine = RetrieverQueryEngine.from_args(rooms.as_retriever(top_k=1), llm=MockLLM())
    response = engine.query("Where is the lift?")
    assert "The lift is in the hall." in str(response)
    assert response.source_nodes[0].metadata["document"] == "2.txt"


@pytest.mark.slow
def test_an_answer_leaves_long_shots_unread_once_it_is_sure_but_never_an_official_one(
    vault, write, reranked
):
    def rooms_read(question):
        reranked.clear()
        vault.ask(question)
        return {text for text in reranked if "has a desk" in text}

    vault.add(write("boiler.txt", "The boiler is serviced by Warmhaus every October."))
    vault.add(*(write(f"{n}.txt", f"Room {n} is painted and has a desk.") for n in range(9)))
    unread = rooms_read("Who is the landlord?") - rooms_read("Who services the boiler?")
    assert len(unread) > 4
    for n in range(9):
        vault.mark_official(f"{n}.txt")
    assert unread <= rooms_read("Who services the boiler?")


@pytest.mark.slow
def test_a_search_in_german_leaves_long_shots_unread_too(write, reranked):
    room = "Der Raum {} ist frisch gestrichen und hat einen Schreibtisch, aber kein Fenster."
    boiler = "Die Heizung wird in jedem Oktober von der Firma Warmhaus gewartet und gereinigt."
    with Library(embedding_model="intfloat/e5-small-v2") as library:
        vault = library.vault("haus", create=True)
        vault.add(write("heizung.txt", boiler))
        vault.add(*(write(f"{n}.txt", room.format(n)) for n in range(9)))
        vault.search("Wie heißt der Vermieter?")
        when_unsure = len(reranked)
        found = vault.search("Von welcher Firma wird die Heizung gewartet?")
    assert found.passages[0].document == "heizung.txt"
    assert len(reranked) - when_unsure < when_unsure - 4


def test_cohere_reranks_when_its_key_is_set(cohere, rooms, reranked):
    cohere.score = lambda query, text: 0.99 if "red" in text else 0.01
    assert rooms.search("Where is the boiler?").passages[0].document == "1.txt"
    assert [path for path, _ in cohere.requests] == ["/v2/rerank"] and reranked == []


def test_a_vault_set_to_local_sends_cohere_nothing(cohere, rooms):
    rooms.configure(rerank_provider="local")
    assert rooms.ask("Where is the lift?").status == "answered" and cohere.requests == []


def test_no_candidates_make_no_call(cohere, vault, write):
    vault.add(write("a.txt", "The boiler is old."), wait=False)
    assert vault.search("zanzibar").passages == [] and cohere.requests == []


@pytest.mark.parametrize("fault", ["429", "hang"])
def test_the_local_reranker_steps_in_and_cohere_is_given_a_rest(cohere, rooms, reranked, fault):
    cohere.fail_next(status=429) if fault == "429" else cohere.hang_next(3)
    for _ in range(2):
        assert "hall" in rooms.ask("Where is the lift?").text
    assert len(cohere.requests) == 1 and reranked


@pytest.mark.slow
def test_with_local_models_nothing_is_called(rooms, write, monkeypatch):
    from rag.models import registry

    rooms.ask("Where is the lift?")  # a first run may have to download
    calls = []

    def refuse(*arguments):
        calls.append(arguments)
        raise OSError("no network in this test")

    for loaded in (registry._embedders, registry._cross_encoders, registry._readers):
        loaded.cache_clear()
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-left-over-from-another-project")
    with Library() as library:
        vault = library.vault("new", create=True)
        vault.add(write("a.txt", "The boiler is serviced by Warmhaus."))
        assert "Warmhaus" in vault.ask("Who services the boiler?").text
    assert calls == []
