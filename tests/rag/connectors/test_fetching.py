"""The address guard, logins and limits. Every connection ends at the test's own server."""

import gzip

import pytest

from rag.connectors.web import client
from rag.connectors.web.client import Fetcher
from rag.core.errors import UnreadableError
from rag.core.settings import SiteLogin
from tests.standins.loopback import Response
from tests.standins.website import PUBLIC

LOGIN = {"docs.test": SiteLogin(headers={"Authorization": "Bearer secret"})}


def get(url, allowed=(), logins=None):
    with Fetcher(list(allowed), logins or {}) as fetcher:
        return fetcher.get(url)


def redirect(to):
    return Response("", 302, {"Location": to})


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.7.7",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "192.0.0.9",
        "::1",
        "::",
        "fe80::1",
        "fc00::1",
        "fec0::1",
        "ff0e::1",
        "::ffff:127.0.0.1",
        "::ffff:100.64.0.1",
        "::127.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::1",
    ],
)
def test_a_name_with_any_private_address_is_refused_before_connecting(web, address):
    web.addresses["docs.test"] = [PUBLIC, address]
    with pytest.raises(UnreadableError, match="SYNCBOT_ALLOWED_HOSTS"):
        get("http://docs.test/")
    assert web.connected_to == []


def test_each_hop_is_checked(web):
    web.addresses["inside.test"] = ["10.0.0.5"]
    web.pages["docs.test/"] = redirect("http://inside.test/")
    with pytest.raises(UnreadableError, match=r"inside\.test is a private"):
        get("http://docs.test/")
    assert web.connected_to == [PUBLIC]


def test_the_address_that_was_checked_is_the_one_connected_to(web):
    answers = iter([[PUBLIC], ["10.0.0.5"]])
    web.addresses["docs.test"] = lambda: next(answers)
    web.pages["docs.test/"] = "fine"
    assert get("http://docs.test/").body == b"fine"
    assert web.connected_to == [PUBLIC]


def test_the_operator_allows_one_host_and_port(web):
    web.addresses["inside.test"] = ["10.0.0.5"]
    web.pages["inside.test:8080/"] = "fine"
    assert get("http://inside.test:8080/", ["inside.test:8080"]).body == b"fine"
    with pytest.raises(UnreadableError, match="private"):
        get("http://inside.test:9090/", ["inside.test:8080"])


def test_a_proxy_in_the_environment_is_not_used(web, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", web._server.url)
    web.pages["docs.test/"] = "fine"
    assert get("http://docs.test/").body == b"fine"
    assert web.connected_to == [PUBLIC]


def test_a_login_goes_to_its_host_and_never_across_a_redirect(web):
    web.pages |= {
        "docs.test/a": redirect("/b"),
        "docs.test/b": redirect("http://other.test/"),
        "other.test/": redirect("http://docs.test/c"),
        "docs.test/c": "fine",
    }
    get("http://docs.test/a", ["docs.test"], LOGIN)
    assert [request.bearer for request in web.requests] == ["secret", "secret", None, None]


def test_a_login_is_not_sent_unencrypted_over_the_internet(web):
    web.pages["docs.test/"] = "fine"
    get("http://docs.test/", logins=LOGIN)
    assert web.requests[0].bearer is None


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (redirect("/"), "redirects more than 5"),
        (redirect("file:///notes.txt"), "not a web address"),
        (Response(b"x" * 5000), "over the limit"),
        (Response(gzip.compress(b"x" * 10**6), 200, {"Content-Encoding": "gzip"}), "the limit"),
        (Response(gzip.compress(b"words")[:-9], 200, {"Content-Encoding": "gzip"}), "broke off"),
        (Response(b"short", 200, {"Content-Length": 50}), "broke off"),
    ],
)
def test_fetching_is_bounded(web, monkeypatch, response, cause):
    monkeypatch.setattr(client, "MAX_FILE_BYTES", 4000)
    web.pages["docs.test/"] = response
    with pytest.raises(UnreadableError, match=cause):
        get("http://docs.test/")


def test_the_time_limit_covers_the_whole_fetch(web, monkeypatch):
    monkeypatch.setattr(client, "TIME_LIMIT_SECONDS", 0)
    with pytest.raises(UnreadableError, match="took too long"):
        get("http://docs.test/")
