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
