"""Private notes: keeping them, and who may be told that they exist."""

import json
import re

import pytest
from sqlalchemy import delete

from rag.store.tables import JobRow
from tests.bot.slack.sharing import (
    ASK_ANYONE,
    ask_colleagues,
    card_for,
    labels,
    seen_by,
    shown,
    text_of,
)
from tests.pdfs import make_pdf

pytestmark = pytest.mark.usefixtures("fast_models")

NOTE = "The door code is 4711. I am getting divorced."
QUESTION = "What is the door code?"


@pytest.mark.slow
def test_a_note_follows_its_message_and_each_reply_offers_the_other_reading(server, slack, bo):
    def answer():
        return server.reply_to(bo.dm(QUESTION)).text

    message = bo.dm(f"Remember that {NOTE}")
    first = server.reply_to(message)
    assert "whoever runs this server can read its database" in first.text
    assert labels(first)[-3:] == ["Named", "Unnamed", "Off"]
    assert "4711" in answer() and "Your note" in answer() and "divorced" not in answer()
    bo.edit(message, "The door code is 0815.")
    server.wait_until_idle()
    assert "0815" in answer()
    bo.delete(message)
    server.wait_until_idle()
    assert "0815" not in answer()

    searched = server.reply_to(bo.dm("door code 1234"))
    assert "database" not in searched.text
    kept = server.reply_to(bo.click(searched, "Keep it as a note instead"))
    assert "1234" in answer()
    shown(server, bo.click(kept, "Undo"))
    assert "Deleted" in kept.text and "1234" not in answer()

    kept = server.reply_to(bo.dm("The printer is broken again"))
    assert ASK_ANYONE in labels(shown(server, bo.click(kept, "Search for it instead"))[-1])
    assert "no notes" in server.reply_to(bo.command(bo.dm_channel, "/syncbot notes")).text

    # The message comes again after its deletion, as it would after a lost acknowledgement.
    with server.engine.db.write() as session:
        session.execute(delete(JobRow).where(JobRow.kind.in_(["receive", "keep-note"])))
    slack.redeliver(message)
    server.wait_until_idle()
    assert "4711" not in answer()


@pytest.mark.slow
def test_an_upload_in_a_direct_message_is_its_sender_s_alone(
    server, slack, al, bo, channel, linked, syncbot
):
    file = slack.file("falcon.pdf", make_pdf(["A manual.", "The crane lifts 18 tonnes."]))
    kept = server.reply_to(al.dm("", files=[file]))
    shown(server, al.click(kept, "Named"))
    question = "How many tonnes does the crane lift?"
    assert "falcon.pdf, p. 2" in server.reply_to(al.dm(question)).text
    assert "18 tonnes" in server.reply_to(al.dm("Summarize this")).text

    for words in (question, "What documents are there?", "Summarize falcon.pdf", "Summarize this"):
        bo.dm(words)
        bo.mention(channel, words.replace("falcon.pdf", "everything"))
    for name in ("list", "notes", "shares", "requests", "status", "mydata"):
        bo.command(bo.dm_channel, f"/syncbot {name}")
    for label in ("Add to docs", "Never offer", "Undo"):
        slack.interactions.click(bo, kept, next(b for b in kept.buttons if b.label == label))
    bo.open_home()
    server.wait_until_idle()
    bos = [post for post in slack.posts if post.conversation is not al.dm_channel]
    assert "Ask al" in text_of(bos)
    assert "18 tonnes" not in bo.seen_text() and "falcon" not in bo.seen_text()
    assert "falcon" not in syncbot("list", "docs").out
    assert "18 tonnes" in server.reply_to(al.dm(question)).text

    slack.delete_file(file)
    server.wait_until_idle()
    assert "18 tonnes" not in server.reply_to(al.dm(question)).text


@pytest.mark.slow
def test_a_hint_names_only_who_chose_that_and_only_to_the_asker(
    server, slack, al, bo, channel, linked
):
    def hints(message):
        return [post for post in shown(server, message) if "may have information" in post.text]

    kept = server.reply_to(bo.dm(NOTE))
    assert not hints(al.dm(QUESTION))
    shown(server, bo.click(kept, "Named"))
    public, hint = shown(server, al.mention(channel, QUESTION))
    assert hint.readers == {al.id} and not hint.pings
    assert re.sub("[*\u2060]", "", hint.text) == (
        "It looks like @bo may have information about this. Shall I ask them to share it?"
    )
    assert [label for label in labels(public) if label.startswith("Ask")] == ["Ask a person"]
    [further] = shown(server, al.click(public, "Ask a person"))
    assert ASK_ANYONE in labels(further)
    assert hints(al.dm("Is the door code 4711?")) and hints(al.dm("Is the door code 9999?"))

    guest = slack.user("gil", guest=True)
    guest.join(channel)
    shown(server, al.click(server.reply_to(al.command(channel, "/syncbot open")), "Open it"))
    [reply] = shown(server, guest.mention(channel, QUESTION))
    assert ASK_ANYONE not in labels(reply)

    undo = server.reply_to(bo.click(kept, "Never offer"))
    assert not hints(al.dm(QUESTION))
    shown(server, bo.click(undo, "Allow offering"))
    [card] = seen_by(bo, shown(server, al.click(hint, "Ask bo (sends your name and question)")))
    assert "Nothing has been shared" in text_of(
        seen_by(al, shown(server, bo.click(card, "Decline")))
    )
    assert not hints(al.dm("door code"))


@pytest.mark.slow
def test_what_is_private_is_added_by_direct_message_and_stays_out_of_the_thread(
    server, al, bo, channel, linked
):
    shown(server, al.dm("The boiler is serviced by Kaltwerk from now on."))
    public, private = shown(server, al.mention(channel, "Who services the boiler?"))
    assert "Warmhaus" in public.text and private.conversation is al.dm_channel
    assert "Kaltwerk" in private.text
    listing = server.reply_to(al.command(channel, "/syncbot history"))
    assert "Kaltwerk" not in server.reply_to(al.click(listing, "Export 1")).text
    both = server.reply_to(al.dm("Who services the boiler?")).text
    assert "Warmhaus" in both and "Kaltwerk" in both and "Kaltwerk" not in bo.seen_text()


@pytest.mark.slow
@pytest.mark.embedded
def test_a_person_exports_and_erases_all_that_is_held(server, al, bo, syncbot, home):
    shown(server, bo.dm(NOTE))
    shown(server, bo.dm("Where is the zeppelin?"))
    shown(server, bo.click(card_for(server, al, bo, QUESTION), "Share"))
    held = server.reply_to(bo.command(bo.dm_channel, "/syncbot mydata"))
    assert "Private notes: 1" in held.text and "Shared by you: 1" in held.text
    [file] = [file for post in shown(server, bo.click(held, "Export")) for file in post.files]
    exported = json.loads(file.data)
    assert exported["notes"][0]["text"] == NOTE
    assert exported["shares_given"][0]["recipient"] == al.id

    shown(server, bo.click(server.reply_to(bo.click(held, "Erase")), "Erase everything"))
    assert "4711" not in server.reply_to(al.dm(QUESTION)).text
    assert not seen_by(bo, ask_colleagues(server, al, QUESTION))
    trail = syncbot("audit", "--json").out
    assert '"erased"' in trail and "door" not in trail
    assert syncbot("erase", al.id, "--yes").ok and syncbot("purge").ok
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not [word for word in (b"divorc", b"door code", b"zeppelin") if word in stored]
