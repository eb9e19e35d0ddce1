"""Who gets to read what."""

import pytest

from bot.slack.client.directory import MEMBERSHIP_SECONDS, PROFILE_SECONDS, Directory

QUESTION = "Who services the boiler?"


@pytest.fixture
def knows(server):
    return lambda message: "Warmhaus" in server.reply_to(message).text


def test_a_channel_draws_on_its_own_vaults_alone(
    server, slack, al, channel, linked, library, write, knows
):
    other = slack.channel("other", members=[al])
    second = library.vault("second", create=True)
    second.add(write("lunch.txt", "Lunch is served at noon."))
    second.link(other.id)
    assert not knows(al.mention(other, QUESTION))
    assert knows(al.dm(QUESTION))
    assert "noon" in server.reply_to(al.dm("When is lunch served?")).text


@pytest.mark.slow
def test_a_direct_message_follows_joining_and_leaving(slack, channel, linked, knows):
    cy = slack.user("cy")
    assert not knows(cy.dm(QUESTION))
    cy.join(channel)
    slack.settle()
    assert knows(cy.dm(QUESTION))
    cy.leave(channel)
    slack.settle()
    assert not knows(cy.dm(QUESTION))


def test_an_explicit_role_outlasts_the_channel(slack, al, channel, linked, knows):
    al.leave(channel)
    slack.settle()
    assert knows(al.dm(QUESTION))


@pytest.mark.slow
def test_archiving_suspends_access_and_renaming_keeps_it(slack, bo, channel, linked, knows):
    slack.rename(channel, "renamed")
    slack.settle()
    assert knows(bo.dm(QUESTION))
    slack.archive(channel)
    slack.settle()
    assert not knows(bo.dm(QUESTION))
    slack.unarchive(channel)
    slack.settle()
    assert knows(bo.dm(QUESTION))


@pytest.mark.slow
def test_a_link_follows_the_channel_s_new_id(server, slack, bo, channel, linked, knows):
    old_id = channel.id
    slack.change_id(channel)
    server.wait_until_idle()
    assert channel.id != old_id
    assert knows(bo.mention(channel, QUESTION)) and knows(bo.dm(QUESTION))


def test_a_deleted_channel_gives_no_access(server, slack, bo, channel, linked, knows):
    assert knows(bo.dm(QUESTION))
    slack.delete(channel)
    server.wait_until_idle()
    assert not knows(bo.dm(QUESTION))


def test_missed_events_are_made_up_for_within_five_minutes(server, slack, al, bo, channel):
    now = [0.0]
    directory = Directory(server.bot.client, server.bot.me, clock=lambda: now[0])
    assert directory.member(bo.id).channels == {channel.id}
    assert not directory.has_guests(directory.channel(channel.id))
    bo.leave(channel, silent=True)
    slack.make_guest(al, silent=True)
    now[0] += max(MEMBERSHIP_SECONDS, PROFILE_SECONDS)
    assert now[0] <= 300
    assert directory.member(bo.id).channels == set()
    assert directory.has_guests(directory.channel(channel.id))


@pytest.mark.slow
@pytest.mark.parametrize("change", ["guest joins", "shared", "member becomes guest"])
def test_once_there_are_outsiders_replies_are_private(
    server, slack, al, bo, channel, linked, change
):
    assert not server.reply_to(al.mention(channel, "")).ephemeral
    stranger = slack.user("gus", guest=change == "guest joins", outsider=change == "shared")
    if change == "shared":
        slack.share(channel, stranger)
    else:
        stranger.join(channel)
    if change == "member becomes guest":
        slack.make_guest(stranger)
    slack.settle()

    reply = server.reply_to(bo.mention(channel, QUESTION))
    assert reply.readers == {bo.id} and "Warmhaus" in reply.text
    assert not any("Open" in button.label for button in reply.buttons)
    assert "opened it to them" in server.reply_to(stranger.mention(channel, QUESTION)).text
    assert "Warmhaus" not in stranger.seen_text()


@pytest.mark.slow
def test_an_owner_opens_a_vault_to_guests_after_seeing_their_names(
    server, slack, al, bo, channel, linked, knows
):
    guest = slack.user("gus", guest=True)
    guest.join(channel)
    slack.settle()
    assert "Only the vault's owner" in server.reply_to(bo.command(channel, "/syncbot open")).text

    private = server.reply_to(al.mention(channel, QUESTION))
    question = server.reply_to(al.click(private, "Open docs here"))
    assert "(gus)" in question.text and not knows(guest.mention(channel, QUESTION))
    al.click(question, "Open it")
    al.wait_for_text("is open to everyone")
    assert knows(guest.mention(channel, QUESTION))
    assert not knows(guest.dm(QUESTION))

    server.reply_to(al.command(channel, "/syncbot close"))
    assert "has been used" in server.reply_to(al.click(question, "Open it", force=True)).text
    assert not knows(guest.mention(channel, QUESTION))


@pytest.mark.slow
def test_a_guest_gets_only_the_vaults_that_were_opened(
    server, slack, al, channel, linked, library, write
):
    public = library.vault("public", create=True)
    public.add(write("lunch.txt", "Lunch is served at noon."))
    public.link(channel.id)
    public.set_member(al.id, "owner")
    guest = slack.user("gus", guest=True)
    guest.join(channel)
    al.click(server.reply_to(al.command(channel, "/syncbot open public")), "Open it")
    server.wait_until_idle()
    assert "noon" in server.reply_to(guest.mention(channel, "When is lunch served?")).text
    server.reply_to(guest.mention(channel, QUESTION))
    assert server.reply_to(al.mention(channel, QUESTION)).readers == {al.id}
    assert "Warmhaus" not in guest.seen_text()


def test_a_guest_with_a_role_still_gets_no_direct_answer(slack, linked, knows):
    guest = slack.user("gus", guest=True)
    linked.set_member(guest.id, "viewer")
    assert not knows(guest.dm(QUESTION))


def test_one_guest_is_found_in_a_large_channel_without_a_look_up_for_each(
    server, slack, al, vault, write
):
    slack.rate_limits.enabled = False  # the stand-in's pages are tiny
    people = [slack.user(f"p{n}") for n in range(60)] + [slack.user("gus", guest=True)]
    large = slack.channel("large", members=[al, *people])
    vault.add(write("a.txt", "The boiler is serviced by Warmhaus."))
    vault.link(large.id)
    assert server.reply_to(al.mention(large, QUESTION)).readers == {al.id}
    assert len(slack.calls_to("users.info")) < 5
