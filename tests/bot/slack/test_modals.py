"""The modal framework, through a form of the test's own."""

import pytest

from bot.slack.app import dispatch
from bot.slack.client.blocks import messages, say
from bot.slack.runtime.modals import Choice, Files, Modal, People, Text, Window
from bot.slack.runtime.offers import Offer, Outcome
from rag.core.errors import SyncBotError


class Order(Offer):
    kind = "order"


def show(bot, click, offer):
    sizes = {"s": "Small", "l": "Large"}
    fields = [
        Text("what", "What"),
        Choice("size", "Size", "s", options=sizes),
        People("who", "Who", optional=True),
        Files("files", "Files", optional=True),
    ]
    return Window("A title that is far too long for Slack", fields, "Order")


def submit(bot, click, offer):
    if click.entered("what") == "caviar":
        raise SyncBotError("Sold out.")
    ordered = " ".join(value for values in click.values.values() for value in values)
    return Outcome([say("Ordered {what}", what=ordered)])


def check(bot, click, offer):
    return {} if click.entered("what") else {"what": "Say what."}


@pytest.fixture
def menu(fast_models, server, slack, channel, monkeypatch):
    monkeypatch.setitem(dispatch.MODALS, Order, Modal(show, submit, check))
    monkeypatch.setitem(dispatch.KINDS, Order.kind, Order)
    [payload] = messages([say("Lunch"), Order().button(server.bot, "Order")])
    server.bot.client.chat_postMessage(channel=channel.id, **payload)
    return slack.posts[-1]


def test_a_form_is_checked_keeps_its_entries_on_failure_and_shows_its_outcome(
    server, slack, al, bo, menu
):
    al.click(menu, "Order")
    server.wait_until_idle()
    assert al.fill(what="  ") == {"what": "Say what."}
    al.fill(what="caviar", size="Large", who=[bo])
    server.wait_until_idle()
    assert "Sold out." in al.modal.all_text and "caviar" in al.modal.all_text
    file = slack.file("menu.txt", "soup")
    al.fill(what="<!here> soup", files=[file])
    server.wait_until_idle()
    assert f"<!here> soup l {bo.id} {file.id}" in al.modal.all_text
    assert slack.posts == [menu]


def test_a_modal_that_did_not_open_says_so(server, slack, al, menu):
    slack.fail_next("views.open", "expired_trigger_id")
    assert "Press the button again" in server.reply_to(al.click(menu, "Order")).text


def test_an_upload_reaches_the_person_alone(server, slack, al, menu):
    direct = server.bot.directory.direct_channel(al.id)
    server.bot.client.files_upload_v2(channel=direct, filename="page.png", content=b"\x89\xff")
    assert slack.posts[-1].readers == {al.id} and slack.posts[-1].files[0].data == b"\x89\xff"
