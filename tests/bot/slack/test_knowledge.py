"""Threads, messages and files from Slack itself."""

from datetime import date

import pytest

from bot.slack.vaults import channel_sync, sources
from tests.bot.slack.doing import held
from tests.standins.slack.messages import Version

pytestmark = pytest.mark.slow

SHORTCUT = "Save thread to vault"


@pytest.fixture
def docs(vault, channel, al):
    vault.link(channel.id)
    vault.set_member(al.id, "owner")
    return vault


@pytest.fixture
def switch_on(server, al):
    def switch(channel, command):
        question = server.reply_to(al.command(channel, f"/syncbot {command} on"))
        asked = question.text
        al.click(question, "Switch it on")
        server.wait_until_idle()
        return asked

    return switch


def test_a_saved_thread_is_cited_by_permalink_and_follows_edits_but_not_later_replies(
    server, slack, al, bo, channel, docs
):
    question = al.say(channel, "Who repairs the lift?")
    reply = bo.say(channel, "Hoch & Tief do.", thread=question)
    assert "Saved this thread" in server.reply_to(al.shortcut(reply, SHORTCUT)).text
    [hit] = [hit for hit in docs.search("lift repairs").passages if "Hoch & Tief" in hit.text]
    assert hit.source.startswith("#team, bo, ") and "Who repairs the lift?" in hit.source
    link = server.bot.client.chat_getPermalink(channel=channel.id, message_ts=reply.ts)
    assert hit.url == link["permalink"]
    al.say(channel, "A later remark.", thread=question)
    bo.edit(reply, "Otis do.")
    assert held(server, docs) == ["Who repairs the lift?", "Otis do."]
    bo.delete(reply)
    assert held(server, docs) == ["Who repairs the lift?"]


def test_an_emoji_in_a_private_channel_asks_first_and_a_guest_s_does_nothing(
    server, slack, al, channel, docs
):
    gus = slack.user("gus", guest=True)
    private = slack.channel("secret", members=[al, gus], private=True)
    docs.link(private.id)
    message = al.say(private, "The merger is on.")
    al.react(message, "tada")
    assert "full members" in server.reply_to(gus.react(message, "floppy_disk")).text
    question = server.reply_to(al.react(message, "floppy_disk"))
    assert f"<#{channel.id}>" in question.text and question.readers == {al.id}
    assert held(server, docs) == []
    al.click(question, "Add it")
    assert held(server, docs) == ["The merger is on."]


def test_indexing_is_off_at_first_then_backfills_through_a_rate_limit_and_tells_the_channel(
    server, slack, al, bo, channel, docs, switch_on
):
    gus = slack.user("gus", guest=True)
    earlier = [al.say(channel, f"Fact {n}.") for n in range(5)]
    bo.say(channel, "A reply.", thread=earlier[0])
    server.reply_to(al.mention(channel, "Where is the moon?"))
    gus.join(channel)
    gus.say(channel, "A guest's word.")
    assert held(server, docs) == []
    assert "owner" in server.reply_to(bo.command(channel, "/syncbot index on")).text
    slack.fail_next("conversations.replies", status=429, retry_after=1)
    switch_on(channel, "index")
    assert "are now added to the vault" in bo.seen_text()
    expected = [*(f"Fact {n}." for n in range(5)), "A reply."]
    assert sorted(held(server, docs)) == sorted(expected)

    al.delete(earlier[1])
    al.say(channel, "Fresh news.")
    now = held(server, docs)
    assert "Fact 1." not in now and "Fresh news." in now
    al.command(channel, "/syncbot index off")
    offer = al.wait_for_text("still holds 5 documents")
    al.say(channel, "Off the record.")
    assert held(server, docs) == now
    al.click(offer, "Remove them")
    assert held(server, docs) == []


def test_an_apps_post_is_indexed_whole_and_follows_its_updates(
    server, slack, channel, docs, switch_on
):
    def post(region):
        block = {"type": "section", "text": {"type": "mrkdwn", "text": f"Live in {region}."}}
        return Version("Released", [block], [{"fields": [{"title": "Build", "value": "7"}]}])

    switch_on(channel, "index")
    with slack.workspace.lock:
        message = slack.chat.publish(channel, slack.user("ci", bot=True), post("Cork"))
    assert held(server, docs) == ["Released\nLive in Cork.\nBuild: 7"]
    with slack.workspace.lock:
        slack.chat.revise(message, post("Dublin"))
    assert held(server, docs) == ["Released\nLive in Dublin.\nBuild: 7"]


def test_a_backfill_goes_on_after_a_restart_from_where_it_was(
    server, slack, al, channel, docs, monkeypatch
):
    monkeypatch.setattr(channel_sync, "_TURN_SECONDS", 0)
    facts = [al.say(channel, f"Fact {n}.") for n in range(3)]
    al.click(server.reply_to(al.command(channel, "/syncbot index on")), "Switch it on")
    slack.wait_for(docs.documents)
    server.restart()
    assert held(server, docs) == ["Fact 2.", "Fact 1.", "Fact 0."]
    assert slack.calls_to("conversations.history")[-1].args["latest"] == facts[0].ts


def test_the_daily_pass_catches_what_events_missed_and_respects_a_removal(
    server, slack, al, channel, docs, switch_on
):
    edited, deleted, _ = (al.say(channel, text) for text in ("Old.", "Doomed.", "Unwanted."))
    file = slack.file("a.txt", "Apples.")
    al.say(channel, "", files=[file])
    switch_on(channel, "index")
    switch_on(channel, "files")
    assert "Apples." in held(server, docs)
    docs.remove(next(each.id for each in docs.documents() if each.title == "Unwanted."))
    slack.workspace.manifest.events.clear()
    al.edit(edited, "New.")
    al.delete(deleted)
    al.say(channel, "Missed.")
    slack.delete_file(file)
    sources.queue_daily_pass(server.bot, date(2030, 1, 1))
    assert sorted(held(server, docs)) == ["Missed.", "New."]
    slack.remove_bot(channel)
    sources.queue_daily_pass(server.bot, date(2030, 1, 2))
    assert sorted(held(server, docs)) == ["Missed.", "New."]


def test_a_private_channel_s_files_stop_when_the_vault_gains_readers(
    server, slack, al, channel, docs, switch_on
):
    private = slack.channel("secret", members=[al], private=True)
    docs.link(private.id)
    assert f"<#{channel.id}>" in switch_on(private, "files")
    al.say(private, "Look.", files=[slack.file("a.txt", "Apples."), slack.file("b.pdf", "%PDF-")])
    assert held(server, docs) == ["Apples."] and "couldn't read *b.pdf*" in al.seen_text()
    docs.set_member(slack.user("cy").id, "viewer")
    al.say(private, "", files=[slack.file("c.txt", "Cats.")])
    assert held(server, docs) == ["Apples."] and "I've stopped adding" in al.seen_text()


def test_threads_follow_a_channel_to_its_new_id_and_go_when_it_is_deleted(
    server, slack, al, channel, docs, switch_on
):
    message = al.say(channel, "Old.")
    switch_on(channel, "index")
    slack.change_id(channel)
    server.wait_until_idle()
    al.edit(message, "New.")
    al.say(channel, "More.")
    assert held(server, docs) == ["New.", "More."]
    slack.delete(channel)
    assert held(server, docs) == []


@pytest.mark.embedded
@pytest.mark.parametrize("how", ["deleted in Slack", "removed from the vault"])
def test_an_attachment_leaves_the_vault_and_its_thread_while_the_bot_runs(
    server, slack, home, library, al, channel, docs, how
):
    def on_disk():
        return any(b"qxjkvwmark" in path.read_bytes() for path in home.glob("syncbot.db*"))

    file = slack.file("a.txt", "The password is zqxjkvwmarkings.")
    al.click(server.reply_to(al.mention(channel, "What is the password?", [file])), "Add to docs")
    assert held(server, docs) and on_disk()
    slack.delete_file(file) if how == "deleted in Slack" else docs.remove("a.txt")
    assert held(server, docs) == []
    library.purge()
    assert not on_disk()
