"""What an operator runs and watches."""

import json
import logging
import re
import signal
import socket
import subprocess
import time
from datetime import timedelta

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot import monitoring
from bot.cli.serve import address
from bot.http import server
from bot.slack.app.server import taking_requests
from rag import SyncBotError
from rag.core.settings import Settings
from rag.engine import Engine
from rag.operations import backups
from rag.store import membership, sources
from rag.store.database import Failure
from rag.store.tables import now
from tests.bot.http.calling import ok
from tests.standins import fast_syncbot
from tests.standins.website import page

QUESTION = {"question": "Who services the boiler?"}


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}


def test_probes_and_metrics_tell_how_things_stand(api, server, slack, al, channel, linked):
    client = api.with_token(None)
    server.reply_to(al.mention(channel, QUESTION["question"]))
    ok(api(al).post("/v1/ask", json={"question": "What is the share price?"}))
    client.get("/secret-plans?x=1")
    slack.wait_for(lambda: client.get("/readyz").is_success)
    seen = samples(client)
    assert seen["syncbot_job_seconds_count", "reply", "done"] >= 1
    assert seen["syncbot_http_request_seconds_count", "POST", "/v1/ask", "200"] >= 1
    assert [seen["syncbot_questions_last_hour", s] for s in ("answered", "not_found")] == [1, 1]
    assert seen["syncbot_documents", "file"] == 1 and "secret" not in str(seen)

    server.engine.db.failure = Failure(time.time(), "The disk is full.")
    unready = client.get("/readyz")
    assert (unready.status_code, unready.json()["checks"]["database"]) == (503, False)
    assert samples(client)["syncbot_ready", "database"] == 0 and client.get("/healthz").is_success


def test_slack_s_port_has_the_api_only_if_that_has_none_of_its_own(server, caplog):
    def served(http, api):
        caplog.clear()
        with taking_requests(server.bot, http, api):
            paths = ("/slack/events", "/healthz", "/v1/me", "/metrics")
            urls = re.findall(r"at (http://127.0.0.1:\d+)", caplog.text)
            with httpx.Client(verify=False) as client:
                return [[p for p in paths if client.get(u + p).status_code != 404] for u in urls]

    caplog.set_level(logging.INFO, "bot")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        free = probe.getsockname()
        with pytest.raises(SyncBotError, match="Can't listen"):
            served(free, None)
    assert served(address("0"), None) == [["/slack/events", "/healthz", "/v1/me", "/metrics"]]
    assert served(address("0"), free) == [
        ["/slack/events", "/healthz"],
        ["/healthz", "/v1/me", "/metrics"],
    ]


@pytest.mark.slow
def test_without_slack_it_serves_given_roles_logs_json_and_stops_cleanly(
    syncbot, vault, write, monkeypatch
):
    vault.add(write("building.txt", "The boiler is serviced by Warmhaus."))
    vault.set_member("UAL", "viewer")
    own, other = (syncbot("token", "create", user).out.strip() for user in ("UAL", "UBO"))
    monkeypatch.setenv("SYNCBOT_LOG_FORMAT", "json")
    command = [*fast_syncbot.COMMAND, "serve", "--api", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127.0.0.1:\d+", process.stderr.readline())[0]
            mine, theirs = (
                httpx.post(f"{url}/v1/ask", json=QUESTION, headers=bearer, timeout=60)
                for bearer in ({"Authorization": f"Bearer {token}"} for token in (own, other))
            )
            process.send_signal(signal.SIGTERM)
            log = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert "Warmhaus" in mine.text and ok(theirs)["status"] == "not_found"
    lines = [json.loads(line) for line in log.splitlines()]
    [line] = [each for each in lines if each.get("request") == mine.headers["X-Request-Id"]]
    assert (line["route"], line["status"], line["user"]) == ("/v1/ask", 200, "UAL")
    assert process.returncode == 0 and not any(each in log for each in ("boiler", own))


def test_without_slack_sources_and_backups_are_kept_up_but_a_workspace_s_data_is_refused(
    vault, web
):
    web.pages["docs.test/bins"] = page("Bins", "They go on Monday.")
    vault.add("http://docs.test/bins")
    web.pages["docs.test/bins"] = page("Bins", "They go on Tuesday.")
    engine = Engine(Settings.load())
    with engine.db.write() as session:
        sources.get(session, 1).due_at = now() - timedelta(minutes=1)
    server.refresh_due_sources(engine, lambda: False)
    server.back_up_if_due(engine)
    assert "Tuesday" in vault.read(1)[0].text and backups.listing(engine.settings)

    with engine.db.write() as session:
        membership.claim_workspace(session, "T1")
    with (
        pytest.raises(SyncBotError, match="only Slack can say"),
        server.running(engine, address("0")),
    ):
        pass
    engine.close()


@pytest.mark.parametrize("as_json", [True, False])
def test_a_log_line_is_one_line_without_an_exception_s_words(as_json, caplog):
    try:
        raise KeyError(QUESTION["question"])
    except KeyError:
        logging.getLogger("slack_bolt.App").exception("It\nfailed (event: %s)", QUESTION)
    with monitoring.log_fields(job=7):
        line = monitoring.Formatter(as_json=as_json).format(caplog.records[0])
    assert "KeyError at" in line and "boiler" not in line and "\n" not in line
    assert json.loads(line)["job"] == 7 if as_json else " job=7" in line
