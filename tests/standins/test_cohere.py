import json
from urllib.request import Request, urlopen

import cohere
import pytest
from cohere.core import ApiError

from tests.standins.cohere import FakeCohere

RERANK = {"model": "rerank-v3.5", "query": "red fox", "documents": ["cat", "red fox", "red hen"]}
EMBED = {"model": "embed-v4.0", "texts": ["fox"], "input_type": "search_query"}


@pytest.fixture
def fake():
    with FakeCohere() as server:
        yield server


def connect(fake, key=None, **options):
    return cohere.ClientV2(key or fake.api_key, base_url=fake.url, max_retries=0, **options)


def status_of(call, **arguments):
    with pytest.raises(ApiError) as caught:
        call(**arguments)
    return caught.value.status_code


def test_rerank_orders_by_a_score_that_can_be_replaced(fake):
    client = connect(fake)
    results = client.rerank(**RERANK, top_n=2).results
    assert [(result.index, result.relevance_score) for result in results] == [(1, 1), (2, 0.5)]
    fake.score = lambda query, document: float(document == "cat")
    assert client.rerank(**RERANK).results[0].index == 0
    assert fake.requests[0] == ("/v2/rerank", RERANK | {"top_n": 2})


def test_embeddings_are_repeatable_and_sized_by_the_model(fake):
    client = connect(fake)
    first, second = client.embed(**EMBED | {"texts": ["fox", "Fox"]}).embeddings.float_
    assert first == second
    assert len(first) == 1536
    assert len(client.embed(**EMBED, output_dimension=256).embeddings.float_[0]) == 256


def test_bad_requests_are_refused(fake):
    client = connect(fake)
    for change in ({"documents": []}, {"documents": ["x"] * 10_001}, {"top_n": 0}, {"query": ""}):
        assert status_of(client.rerank, **RERANK | change) == 400
    assert status_of(client.rerank, **RERANK | {"documents": [{"text": "x"}]}) == 422
    assert status_of(client.rerank, **RERANK | {"model": "rerank-v9"}) == 404
    for change in ({"texts": ["x"] * 97}, {"input_type": "query"}, {"output_dimension": 7}):
        assert status_of(client.embed, **EMBED | change) == 400


def test_keys_and_models_can_be_checked(fake):
    client = connect(fake)
    # The SDK's own check_api_key() raises "deprecated" without making a call.
    headers = {"Authorization": f"Bearer {fake.api_key}"}
    with urlopen(Request(f"{fake.url}/v1/check-api-key", b"", headers)) as response:
        assert json.load(response)["valid"]
    assert "rerank-v3.5" in [model.name for model in client.models.list(endpoint="rerank").models]
    assert status_of(connect(fake, key="wrong").rerank, **RERANK) == 401


def test_injected_faults_happen_once(fake):
    client = connect(fake)
    fake.fail_next(status=429)
    assert status_of(client.rerank, **RERANK) == 429
    fake.hang_next(30)
    with pytest.raises(Exception, match="timed out"):
        connect(fake, timeout=0.1).rerank(**RERANK)
    assert client.rerank(**RERANK).results
