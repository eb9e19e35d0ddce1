"""What goes wrong at the start says what to do."""

import pytest

from bot.slack.client.api import SlackRefused


def test_an_empty_vault_a_typo_and_a_missing_role_each_name_the_next_step(
    server, slack, al, bo, channel, vault, screen
):
    def seen(person, sent):
        server.wait_until_idle()
        return person.seen_text(after=sent.order)

    vault.link(channel.id)
    vault.set_member(bo.id, "viewer")
    assert "attach it" in seen(al, al.mention(channel, "Who services the boiler?"))
    assert "attach it" in seen(al, al.command(channel, "/syncbot list"))
    assert "Ask its owner" in screen(bo).open("docs")
    assert "Try /syncbot status" in seen(al, al.command(channel, "/syncbot stauts"))
    assert "Try /syncbot ask who is on call?" in seen(
        al, al.command(channel, "/syncbot Who is on call?")
    )
    assert "Ask its owner" in seen(bo, bo.command(channel, "/syncbot annotate Hello."))
    assert "/syncbot status shows who" in seen(al, al.command(channel, "/syncbot unlink"))


def test_a_missing_scope_is_named_even_when_the_bot_can_t_post(
    server, slack, al, channel, linked, screen
):
    slack.revoke_scope("im:write")
    al.command(channel, "/syncbot feedback")
    with pytest.raises(SlackRefused):  # so the job will be tried again
        server.wait_until_idle()
    assert "lacks the scope im:write. An admin has to" in al.seen_text()

    slack.revoke_scope("chat:write")
    assert "lacks chat:write, im:write. Ask an admin" in screen(al).open()
    al.command(channel, "/syncbot status")
    server.wait_until_idle()
    assert "lacks chat:write, im:write" in slack.posts[-1].text


def test_a_new_hire_is_told_where_to_go_and_reads_a_vault_that_is_open_to_everyone(
    server, slack, al, channel, linked, screen
):
    def asked(person, text="Who services the boiler?"):
        sent = person.dm(text)
        server.wait_until_idle()
        return person.seen_text(after=sent.order)

    new, guest, gone = slack.user("new"), slack.user("guest", guest=True), slack.user("gone")
    linked.link(slack.channel("layoffs", members=[al], private=True).id)
    slack.channel("random", members=[al])
    for told in (asked(new), asked(new, "hello"), screen(new).open()):
        assert channel.id in told or "#team" in told
        assert not any(word in told for word in ("layoffs", "random", "Warmhaus"))

    owner = screen(al)
    owner.open("docs", "Members")
    assert "every full member of the workspace" in owner.press("Open to everyone")
    assert "Warmhaus" not in asked(new)
    owner.press("Confirm")
    assert "Warmhaus" in asked(new)
    assert "Your role: viewer · open to everyone" in screen(new).open("docs")
    assert "Warmhaus" not in asked(guest)
    slack.deactivate(gone)
    assert not any(map(server.bot.directory.member, (gone.id, slack.user("robot", bot=True).id)))
    elsewhere = new.mention(slack.channel("other", members=[new]), "Who services the boiler?")
    server.wait_until_idle()
    assert "Warmhaus" not in new.seen_text(after=elsewhere.order)

    al.command(al.dm_channel, "/syncbot annotate Mind the step.")
    server.wait_until_idle()
    assert "also be read by: every full member of the workspace" in slack.posts[-1].text

    owner.close()
    owner.press("Close again")
    assert "Warmhaus" not in asked(new)
