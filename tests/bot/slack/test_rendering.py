"""Long answers, as the strict stand-in receives them."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.slack.client.api import Client
from bot.slack.client.blocks import Paragraph, Run, from_markdown, messages, say
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.renderer import answer_parts
from rag.core.settings import Settings
from rag.jobs.queue import Job
from tests.standins.slack import markup


def shown(blocks):
    return "".join(run["text"] for block in blocks for run in block["elements"][0]["elements"])


@pytest.mark.parametrize(("length", "count"), [(3001, 1), (14_000, 1), (400, 60)])
def test_long_answers_are_split_and_lose_nothing(
    fast_models, slack, channel, linked, length, count
):
    real = linked.ask("Who services the boiler?")
    quotes = [(f"<{n}> & word " * length)[:length] for n in range(count)]
    citations = [
        real.citations[0].model_copy(update={"n": n, "quote": quote, "document": f"file{n}.pdf"})
        for n, quote in enumerate(quotes, 1)
    ]
    payloads = messages(answer_parts(real.model_copy(update={"citations": citations})))
    queue = SimpleNamespace(note=lambda job, **notes: job.notes.update(notes))
    bot = SimpleNamespace(client=Client(Settings.load()), queue=queue)
    post(bot, Job(0, "test", "test", {}, {}, 1), Destination(channel.id), payloads)

    text = "".join(shown(sent.blocks) for sent in slack.posts)
    assert all(len(sent.text) <= 4000 for sent in slack.posts)
    for n, quote in enumerate(quotes, 1):
        assert f"{quote} [{n}]" in text and f"[{n}] file{n}.pdf" in text


@given(st.text(alphabet="a &<@.\n", min_size=1, max_size=30), st.integers(1, 900))
def test_any_text_fits_and_comes_out_whole(piece, times):
    payloads = messages([Paragraph([Run(piece * times, "bold")])])
    assert "".join(shown(payload["blocks"]) for payload in payloads) == piece * times
    assert all(len(payload["text"]) <= 4000 and "<" not in payload["text"] for payload in payloads)


@pytest.mark.parametrize(
    "text",
    [
        "See https://example.com/a?b=c, www.example.org or al@example.net, @here",
        "Run `curl http://example.com/x`\n\n```\nhttps://example.com\n```",
        "`https:`//example`.`com and [this](https://example.com) and <https://example.com>",
    ],
)
def test_no_address_survives_in_the_text_that_slack_parses(text):
    """An update or an upload can't be told not to unfurl, and a notification shows this text."""
    for parts in (from_markdown(text), [Paragraph([Run(char) for char in text])]):
        [payload] = messages(parts)
        assert "example" in payload["text"]
        assert not any(
            piece in payload["text"] for piece in ("://", "example.c", "example.o", "@e")
        )
        assert not markup.links(payload["text"], payload["blocks"])
        assert not markup.pings(payload["text"], payload["blocks"], link_names=True)


def test_a_value_is_never_read_as_a_template():
    assert say("`a` {x}", x="{y} `b`").runs[-2] == Run("{y} `b`")
