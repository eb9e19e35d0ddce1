"""Files attached to a question."""

import pytest

from tests.pdfs import make_pdf

pytestmark = pytest.mark.slow

QUESTION = "How much does the crane lift?"


@pytest.fixture
def crane(slack):
    return slack.file("crane.pdf", make_pdf(["A manual.", "The crane lifts 18 tonnes."]))


def names(vault):
    return [document.name for document in vault.documents()]


def test_an_attached_file_answers_at_once_and_serves_only_its_thread(
    server, al, bo, channel, linked, crane
):
    message = al.mention(channel, QUESTION, files=[crane])
    reply = server.reply_to(message)
    assert "18 tonnes" in reply.text and "crane.pdf, p. 2" in reply.text
    assert "18 tonnes" in server.reply_to(bo.mention(channel, QUESTION, thread=message)).text
    assert "18 tonnes" not in server.reply_to(bo.mention(channel, QUESTION)).text
    assert "18 tonnes" not in server.reply_to(al.dm(QUESTION)).text
    assert names(linked) == ["building.txt"]


def test_one_click_by_a_contributor_adds_it_to_the_vault(server, al, bo, channel, linked, crane):
    reply = server.reply_to(al.mention(channel, "", files=[crane]))
    assert "I've read crane.pdf" in reply.text
    assert "Added crane.pdf" in server.reply_to(bo.click(reply, "Add to docs")).text
    assert "already holds" in server.reply_to(al.click(reply, "Add to docs")).text
    assert names(linked) == ["building.txt", "crane.pdf"]
    assert linked.document("crane.pdf").author == al.id
    assert "18 tonnes" in server.reply_to(bo.mention(channel, QUESTION)).text


def test_a_viewer_can_t_add_it(server, bo, channel, linked, crane):
    linked.set_member(bo.id, "viewer")
    reply = server.reply_to(bo.mention(channel, QUESTION, files=[crane]))
    assert "contributors" in server.reply_to(bo.click(reply, "Add to docs")).text
    assert names(linked) == ["building.txt"]


@pytest.mark.parametrize("where", ["private channel", "direct message"])
def test_a_private_file_is_added_only_after_its_new_readers_are_named(
    server, slack, al, bo, channel, linked, crane, where
):
    if where == "direct message":
        message = al.dm(QUESTION, files=[crane])
    else:
        private = slack.channel("secret", members=[al], private=True)
        linked.link(private.id)
        message = al.mention(private, QUESTION, files=[crane])
    question = server.reply_to(al.click(server.reply_to(message), "Add to docs"))
    assert f"<#{channel.id}>" in question.text
    server.reply_to(bo.dm(QUESTION))
    assert "crane" not in bo.seen_text()
    assert "Added" in server.reply_to(al.click(question, "Add it")).text
    assert "18 tonnes" in server.reply_to(bo.dm(QUESTION)).text


@pytest.mark.parametrize(
    ("name", "data", "traits", "cause"),
    [
        ("blank.pdf", make_pdf([[]]), {}, "holds no text"),
        ("broken.pdf", b"%PDF-1.7 and no more", {}, "damaged"),
        ("film.avi", b"1234", {}, ".avi files can't be read"),
        ("drive.pdf", b"", {"external": True}, "link to another service"),
        ("gone.pdf", b"", {"tombstone": True}, "no longer holds"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_can_t_be_read_says_why_and_the_others_still_answer(
    server, slack, al, channel, linked, crane, name, data, traits, cause
):
    files = [slack.file(name, data, **traits), crane]
    reply = server.reply_to(al.mention(channel, QUESTION, files=files))
    assert cause in reply.all_text and "18 tonnes" in reply.text


@pytest.mark.parametrize("name", ["x.pdf", "x.txt"])
def test_a_login_page_is_not_indexed_and_the_scope_is_named(
    server, slack, al, channel, linked, name
):
    file = slack.file(name, make_pdf(["Text."]), login_page=True)
    reply = server.reply_to(al.mention(channel, "", files=[file]))
    assert "files:read" in reply.text and not reply.buttons


def test_without_the_scope_it_is_named(server, slack, al, channel, linked, crane):
    slack.revoke_scope("files:read")
    assert "files:read" in server.reply_to(al.mention(channel, QUESTION, files=[crane])).text


def test_a_stub_from_a_shared_channel_is_looked_up(server, slack, al, channel):
    file = slack.file("crane.txt", b"The crane lifts 18 tonnes.", stub=True)
    assert "18 tonnes" in server.reply_to(al.mention(channel, QUESTION, files=[file])).text
