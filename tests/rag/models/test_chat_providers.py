import logging
from urllib.parse import urlsplit

import pytest

from rag.core import health
from rag.core.errors import ModelError, SyncBotError
from rag.core.settings import Settings
from rag.models.chat.endpoint import endpoint_of
from rag.models.chat.messages import Chat, End, Material, Reply, Round, ToolSpec
from rag.models.chat.model import LanguageModel
from tests.standins.llm import FakeLLM
from tests.standins.llm_desk import open_desk as open_desk

TOOL = ToolSpec("search", "Finds.", {"type": "object", "properties": {}})
both = pytest.mark.parametrize("provider", ["openai", "cohere"])


@pytest.fixture
def llm():
    with FakeLLM() as fake:
        yield fake


@pytest.fixture
def provider():
    return "openai"


@pytest.fixture
def model(llm, provider, monkeypatch):
    llm.configure(monkeypatch, provider)
    return lambda **settings: LanguageModel(Settings.load(**settings))


def chat(**more):
    return Chat("Rules.", "A secret question?", [Material("k1", "a.txt", "Some text.")], **more)


def test_a_key_alone_does_not_switch_writing_on():
    assert not Settings.load(openai_api_key="k", co_api_key="k", llm_api_key="k").writes_answers
    assert Settings.load(llm_model="m").writes_answers
    assert Settings.load(llm_provider="LlamaCpp").writes_answers


@pytest.mark.parametrize(
    ("settings", "host", "key"),
    [
        ({"llm_model": "gpt-4o-mini"}, "api.openai.com", "openai"),
        ({"llm_provider": "cohere"}, "api.cohere.com", "cohere"),
        ({"llm_model": "command-a-03-2025"}, "api.cohere.com", "cohere"),
        ({"llm_provider": "Groq", "llm_model": "m", "llm_api_key": "own"}, "api.groq.com", "own"),
        ({"llm_provider": "gemini", "llm_model": "m", "llm_api_key": "own"}, "googleapis", "own"),
        ({"llm_provider": "ollama", "llm_model": "m"}, "127.0.0.1:11434", None),
        ({"llm_provider": "llama.cpp"}, "127.0.0.1:8080", None),
    ],
)
def test_each_preset_gets_its_own_address_and_key(settings, host, key):
    found = endpoint_of(Settings.load(openai_api_key="openai", co_api_key="cohere", **settings))
    assert host in found.url
    assert (found.key and found.key.get_secret_value()) == key


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"llm_model": "gpt-4o-mini"}, "Set OPENAI_API_KEY"),
        ({"llm_provider": "groq", "llm_model": "m", "openai_api_key": "k"}, "Set LLM_API_KEY"),
        ({"llm_provider": "ollama"}, "Set LLM_MODEL"),
        ({"llm_model": "m", "llm_base_url": "localhost:8080"}, "LLM_BASE_URL is not an address"),
        ({"llm_provider": "other"}, "LLM_PROVIDER: it should be 'openai'"),
        ({"llm_max_tokens": 0}, "LLM_MAX_TOKENS"),
    ],
)
def test_a_wrong_set_up_names_its_remedy(settings, remedy):
    with pytest.raises(SyncBotError, match=remedy):
        endpoint_of(Settings.load(**settings))


@both
def test_settings_are_sent_and_tokens_are_priced(llm, model):
    llm.say("Hello there.")
    used = model(llm_max_tokens=77, llm_temperature=0, llm_input_price=2, llm_output_price=10)
    assert used.complete(chat()) == "Hello there."
    assert (llm.requests[0]["max_tokens"], llm.requests[0]["temperature"]) == (77, 0)
    assert llm.keys_seen == [llm.api_key]
    assert (used.input_tokens, used.output_tokens, used.cost) == (1000, 50, 0.0025)


def test_tokens_are_estimated_if_not_reported_and_no_price_is_invented(llm, model):
    llm.reports_usage = False
    used = model()
    used.complete(chat())
    assert used.input_tokens > used.output_tokens > 0
    assert used.cost is None


@both
def test_parallel_calls_are_joined_from_their_pieces(llm, model):
    llm.call(("search", {"query": "paid holiday"}), ("search", {"query": "car park"}))
    *_, end = model().stream(chat(tools=[TOOL]))
    assert [call.arguments for call in end.calls] == [
        '{"query": "paid holiday"}',
        '{"query": "car park"}',
    ]


def test_geminis_calls_have_no_index_and_get_their_signatures_back(llm, model):
    llm.like_gemini = True
    llm.call(("search", {"query": "a"}), ("search", {"query": "b"}))
    used, asked = model(), chat(tools=[TOOL])
    *_, end = used.stream(asked)
    asked.rounds.append(Round("", [Reply(call, "Nothing.") for call in end.calls]))
    used.complete(asked)
    sent = llm.requests[1]["messages"][2]["tool_calls"]
    signatures = [call["extra_content"]["google"]["thought_signature"] for call in sent]
    assert signatures == ["signed-0", "signed-1"]


@both
def test_a_429_is_tried_again_but_only_twice(llm, model):
    llm.fail(429, times=2)
    llm.say("At last.")
    assert model().complete(chat()) == "At last."
    llm.fail(429, times=5)
    with pytest.raises(ModelError, match="rate limit"):
        model().complete(chat())
    assert len(llm.requests) == 6


@both
@pytest.mark.parametrize(
    ("failure", "remedy"),
    [
        ({"status": 401}, "Check LLM_API_KEY"),
        ({"status": 404}, "Check LLM_MODEL"),
        ({"status": 429, "retry_after": 60}, "Try again later"),
        ({"status": 400, "message": "context too long: A secret question?"}, "LLM_PASSAGE_TOKENS"),
    ],
)
def test_a_refusal_is_explained_at_once_and_repeats_no_text(llm, model, failure, remedy, caplog):
    llm.fail(**failure)
    with caplog.at_level(logging.INFO), pytest.raises(ModelError, match=remedy) as raised:
        model().complete(chat())
    assert len(llm.requests) == 1
    assert "secret" not in f"{raised.value} {caplog.text}"


@both
@pytest.mark.parametrize("ending", ["cut", "silent"])
def test_a_cut_stream_is_an_error_and_is_not_repeated(llm, model, ending):
    llm.say("Half a sen", ending=ending)
    with pytest.raises(ModelError, match="broke off"):
        model().complete(chat())
    assert len(llm.requests) == 1


@both
def test_a_silent_server_times_out(llm, model):
    llm.hang()
    with pytest.raises(ModelError, match="LLM_TIMEOUT"):
        model(llm_timeout=0.2).complete(chat())


@pytest.mark.parametrize(
    ("provider", "complaint", "dropped"),
    [
        ("openai", "Use 'max_completion_tokens' instead.", "max_tokens"),
        ("openai", "Unknown field stream_options", "stream_options"),
        ("ollama", "this model does not support tools", "tools"),
        ("cohere", "this citation mode is not supported", "citation_options"),
    ],
)
def test_an_option_that_the_server_refuses_is_left_out(llm, model, complaint, dropped):
    llm.fail(400, message=complaint)
    *_, end = model().stream(chat(tools=[TOOL]))
    assert isinstance(end, End)
    assert [dropped in request for request in llm.requests] == [True, False]


@pytest.mark.parametrize("effort", [None, "low"])
def test_a_model_that_takes_tools_only_without_reasoning_keeps_its_tools(llm, model, effort):
    llm.like_gpt_5_6 = True
    for _ in range(2):
        llm.call(("search", {}))
        *_, end = model(llm_reasoning_effort=effort).stream(chat(tools=[TOOL]))
        assert end.calls
    model(llm_reasoning_effort=effort).complete(chat())
    sent = [request.get("reasoning_effort") for request in llm.requests]
    assert sent == [effort, "none", "none", effort]


def test_tools_are_never_left_out_in_silence(llm, model, caplog):
    llm.fail(400, message="this model does not support tools")
    used = model()
    list(used.stream(chat(tools=[TOOL])))
    assert not used.takes_tools and "refuses tools" in caplog.text


@pytest.mark.parametrize("provider", ["cohere"])
def test_cohere_gets_no_tool_plan_back_and_can_be_told_not_to_think(llm, model):
    llm.call(("search", {}), text="I will search.")
    llm.say("Done.")
    used, asked = model(llm_reasoning_effort="none"), chat(tools=[TOOL])
    *_, end = used.stream(asked)
    asked.rounds.append(Round("I will search.", [Reply(end.calls[0], "Nothing.")]))
    assert used.complete(asked) == "Done."
    assert llm.requests[-1]["thinking"] == {"type": "disabled"}


def test_geminis_refusal_of_a_key_is_named_as_that(llm, model):
    llm.like_gemini = True
    with pytest.raises(ModelError, match="Check LLM_API_KEY"):
        model(llm_api_key="wrong").complete(chat())
    assert "key" in health.current()["language model"]
    model().complete(chat())


@pytest.mark.parametrize(("provider", "room"), [("groq", 8000), ("ollama", 4096 + 2000)])
def test_a_presets_default_prompt_fits_its_providers_default_limit(open_desk, provider, room):
    files = {f"{n}.txt": f"Rule {n} is that holiday is paid. " * 60 for n in range(20)}
    desk = open_desk(provider, files)
    desk.llm.tokens_at_most = room
    assert "paid" in desk.says("Holiday is paid [[Rule 0]].").text
    assert len(desk.llm.requests) == 1


@pytest.mark.parametrize("option", ["--api", "--http"])
def test_the_bot_does_not_take_its_own_port_for_the_model(syncbot, llm, monkeypatch, option):
    llm.configure(monkeypatch)
    refusal = syncbot("serve", option, urlsplit(llm.url).port)
    assert refusal.status == 1 and "where it also looks for the language model" in refusal.err
