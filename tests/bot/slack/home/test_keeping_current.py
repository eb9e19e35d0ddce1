"""New editions of a file, and connections."""

import pytest

from tests.bot.slack.doing import held
from tests.standins.wikis import TOKEN, FakeNotion


@pytest.mark.slow
def test_a_new_edition_replaces_a_file_only_when_someone_who_may_says_so(
    server, slack, al, bo, channel, linked, screen
):
    def upload(person, days):
        home = screen(person)
        home.open("docs")
        home.press("Add files")
        return home.fill(files=[slack.file("leave.txt", f"Everyone has {days} days off.")])

    def days():
        return sorted(text.split()[2] for text in held(server, linked) if "days off" in text)

    assert "Keep both" not in upload(al, 25)
    first = linked.document("leave.txt").id
    linked.annotate("Ask HR first.", author="Al", document=first)
    assert "An owner, or whoever added" in upload(bo, 26) and days() == ["25", "26"]
    assert f"Replace #{first}" in upload(al, 27)
    assert "Replaced leave.txt" in screen(al).press(f"Replace #{first}")
    assert days() == ["26", "27"] and "27" in linked.read(first)[0].text
    assert [each.parent_id for each in linked.documents() if each.kind == "annotation"] == [first]
    upload(al, 28)
    assert "kept both" in screen(al).press("Keep both") and days() == ["26", "27", "28"]


@pytest.mark.slow
def test_a_file_posted_again_in_a_followed_channel_stays_replaced(
    server, slack, al, channel, linked
):
    al.command(channel, "/syncbot files on")
    server.wait_until_idle()
    al.click(slack.posts[-1], "Switch it on")
    server.wait_until_idle()

    def post(days):
        sent = al.say(
            channel, "", files=[slack.file("leave.txt", f"Everyone has {days} days off.")]
        )
        server.wait_until_idle()
        return sent, slack.posts[-1]

    old, _ = post(25)
    first = linked.document("leave.txt").id
    (_, outdated), (_, latest) = post(26), post(27)
    al.click(latest, f"Replace #{first}")
    server.wait_until_idle()
    al.click(outdated, "Replace")
    al.say(channel, "A reply has the old thread read again.", thread=old)
    assert not any("25" in text for text in held(server, linked))
    assert "has changed since" in al.seen_text()
    linked.index()
    assert linked.search("27 days").passages[0].document_id == first


@pytest.fixture
def notion(monkeypatch):
    with FakeNotion() as fake:
        top = fake.page(None, "Handbook", "Lunch is at noon.")
        monkeypatch.setenv("NOTION_TOKEN", TOKEN)
        monkeypatch.setenv("NOTION_API_URL", fake.url)
        monkeypatch.setenv("SYNCBOT_CONNECTIONS", f"notion:{top['url']}, rclone:drive:Shared")
        yield fake


@pytest.mark.slow
def test_an_owner_connects_what_is_on_offer_after_its_readers_are_named(
    notion, server, al, bo, channel, linked, screen
):
    assert "Connect a source" not in screen(bo).open("docs")
    home = screen(al)
    home.open("docs")
    form = home.press("Connect a source")
    assert "can also be read by" in form and "whoever it is shared with" in form
    assert "folder" in home.fill(connection="rclone:drive:Shared", folder="../Board")
    assert not notion.calls
    home.fill(connection="notion:A-title", folder="")
    assert "Lunch is at noon." in str(held(server, linked))
    assert "Added *1 document*" in al.seen_text()
    assert "Notion page" in home.open("docs", "Sources")
    asked = bo.mention(channel, "When is lunch?")
    server.wait_until_idle()
    reply = bo.seen_text(after=asked.order)
    assert "Ada" in reply and "added by" not in reply and "2024" in reply
