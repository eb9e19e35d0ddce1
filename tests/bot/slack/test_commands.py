"""/syncbot, and the buttons that link channels."""

import pytest

QUESTION = "Who services the boiler?"


@pytest.fixture
def run(server):
    def run_command(person, channel, line):
        reply = server.reply_to(person.command(channel, f"/syncbot {line}".strip()))
        assert reply.readers == {person.id}
        return reply

    return run_command


def test_an_invitation_offers_a_vault_and_two_clicks_make_one(server, slack, al, bo, library, run):
    channel = slack.channel("design", members=[al, bo], with_bot=False)
    al.invite_bot(channel)
    greeting = al.wait_for_text("no vault of documents")
    assert "Created" in server.reply_to(al.click(greeting, "Create a vault for this channel")).text
    assert "already" in server.reply_to(bo.click(greeting, "Create a vault for this channel")).text
    assert [vault.name for vault in library.vaults()] == ["design"]
    assert "Owner: al. Your role: contributor." in run(bo, channel, "status").text


def test_a_guest_can_t_create_a_vault(server, slack, al, library):
    guest = slack.user("gus", guest=True)
    channel = slack.channel("mixed", members=[al, guest])
    offer = server.reply_to(al.mention(channel, QUESTION))
    assert "full members" in server.reply_to(guest.click(offer, offer.buttons[0].label)).text
    assert library.vaults() == []


def test_link_creates_a_vault_that_is_new(al, channel, library, run):
    assert "Created" in run(al, channel, 'link "R&D <plans>"').text
    assert [vault.name for vault in library.vaults()] == ["R&D <plans>"]


@pytest.mark.slow
def test_only_an_owner_links_a_vault_elsewhere_and_is_told_who_will_read_it(
    server, slack, al, bo, linked, run
):
    cy = slack.user("cy")
    other = slack.channel("other", members=[al, bo, cy], private=True)
    assert "Only an owner" in run(bo, other, "link docs").text

    question = run(al, other, "link DOCS")
    assert "al, bo, cy" in question.text and not question.pings
    assert "someone else" in server.reply_to(bo.click(question, "Link it", force=True)).text
    assert "Warmhaus" not in server.reply_to(cy.mention(other, QUESTION)).text

    server.restart()
    al.click(question, "Link it")
    al.wait_for_text("Linked")
    assert "Warmhaus" in server.reply_to(cy.mention(other, QUESTION)).text


def test_a_mistyped_vault_name_is_asked_about(slack, al, linked, library, run):
    reply = run(al, slack.channel("other", members=[al]), "link dcs")
    assert [button.label for button in reply.buttons] == ["Create dcs", "Link docs"]
    assert len(library.vaults()) == 1


def test_only_an_owner_unlinks_and_the_documents_stay(server, al, bo, channel, linked, run):
    assert "Only the vault's owner" in run(bo, channel, "unlink").text
    assert "Unlinked" in run(al, channel, "unlink").text
    assert "no vault yet" in server.reply_to(bo.mention(channel, QUESTION)).text
    assert len(linked.documents()) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", "/syncbot link NAME"),
        ("help", "/syncbot status"),
        ("stauts", "Try /syncbot status"),
        ("link " + "x" * 200, "1 to 80"),
        ("unlink nonesuch", "one of this channel's vaults: *docs*"),
    ],
)
def test_a_command_says_what_to_do(al, channel, linked, run, line, expected):
    assert expected in run(al, channel, line).text


@pytest.mark.parametrize("private", [True, False])
def test_a_channel_without_the_bot_says_to_invite_it(slack, al, run, private):
    channel = slack.channel("elsewhere", members=[al], private=private, with_bot=False)
    assert "/invite" in run(al, channel, "link new").text


def test_status_tells_a_guest_nothing(slack, channel, linked, run):
    guest = slack.user("gus", guest=True)
    guest.join(channel)
    assert "docs" not in run(guest, channel, "status").text
