"""What can be done with an answer: its proof, its file, retracting it, superseding its source."""

import io
import re

import pytest
from PIL import Image

from bot.slack.ask import posted
from rag.jobs.workers import RetryLater
from rag.proof.highlights import ANSWER, QUOTE
from tests.pdfs import make_pdf

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("fast_models")]

QUESTION = "Who services the boiler?"
PDF = make_pdf(
    [
        "Parking is free for visitors.",
        "The cellar is locked at night.\n\nThe boiler is serviced by Warmhaus every October."
        "\n\nKeys are kept at the front desk.",
    ]
)


@pytest.fixture
def manual(vault, write, channel, al):
    vault.add(write("manual.pdf", PDF))
    vault.link(channel.id)
    vault.set_member(al.id, "owner")
    return vault


def press(server, person, surface, label):
    person.click(surface, label)
    server.wait_until_idle()
    return person.modal


def labels(surface):
    return [button.label for button in surface.buttons]


def sent_files(slack):
    return [post for post in slack.posts if post.files]


def test_proof_and_file_go_to_the_clicker_alone_while_they_may_read_them(
    manual, server, slack, channel, al, bo
):
    answer = server.reply_to(al.mention(channel, QUESTION))
    assert answer.text.index("Warmhaus") < answer.text.index("[1] manual.pdf, p. 2 · ")
    first_row = next(block for block in answer.blocks if block["type"] == "actions")
    shown = [each["text"]["text"] for each in first_row["elements"]]
    assert (shown[0], shown[-1]) == ("Show proof", "Retract")

    slack.drop_next_response("files.completeUploadExternal")
    proof = press(server, bo, answer, "Show proof")
    assert all(words in proof.all_text for words in ("The cellar", "Warmhaus", "front desk"))
    assert "Parking" not in proof.all_text
    assert labels(proof) == ["Send me the file"]
    [page] = sent_files(slack)
    assert page.conversation is bo.dm_channel
    assert "manual.pdf, p. 2" in page.all_text
    colours = Image.open(io.BytesIO(page.files[0].data)).getcolors(2**24)
    assert sum(count for count, colour in colours if colour in (QUOTE, ANSWER)) > 1000

    press(server, bo, proof, "Send me the file")
    original = sent_files(slack)[1]
    assert original.conversation is bo.dm_channel
    assert (original.files[0].name, original.files[0].data) == ("manual.pdf", PDF)

    slack.revoke_scope("files:write")
    proof = press(server, bo, answer, "Show proof")
    assert "files:write" in slack.posts[-1].text
    slack.grant_scope("files:write")

    bo.leave(channel)
    assert "may no longer see it" in press(server, bo, proof, "Send me the file").all_text
    assert "Warmhaus" not in press(server, bo, answer, "Show proof").all_text
    manual.remove("manual.pdf")
    assert "changed or removed" in press(server, al, answer, "Show proof").all_text
    assert len(sent_files(slack)) == 2


def test_the_fixed_words_of_an_answer_follow_the_askers_locale(manual, server, slack, channel, al):
    uta = slack.user("uta", locale="de-DE")
    uta.join(channel)
    answer = server.reply_to(uta.mention(channel, QUESTION))
    assert re.search(r"\[1\] manual\.pdf, S\. 2 · \d+\. \S+ \d{4}", answer.text)
    assert {"Beleg zeigen", "Zurückziehen"} <= set(labels(answer))
    nothing = server.reply_to(uta.mention(channel, "Which colour is the zeppelin?")).text
    assert "keine Antwort gefunden" in nothing
    assert "come closest" not in nothing
    listing = server.reply_to(uta.mention(channel, "List all documents")).text
    assert "Ich habe 1 Dokument gefunden." in listing
    assert "p. 2" in server.reply_to(al.mention(channel, QUESTION)).text


def test_an_answer_that_is_out_is_not_made_again_for_new_readers(
    linked, library, write, server, slack, channel, al, monkeypatch
):
    other = library.vault("other", create=True)
    other.add(write("new.txt", "The boiler is serviced by Glowfix."))

    def die_once(*arguments):
        monkeypatch.setattr(posted, "note_posts", note_posts)
        other.link(channel.id)
        linked.unlink(channel.id)
        raise RetryLater(0)

    note_posts = posted.note_posts
    monkeypatch.setattr(posted, "note_posts", die_once)
    assert "Warmhaus" in server.reply_to(al.mention(channel, QUESTION)).text


def test_a_file_from_a_direct_message_has_its_proof_too(server, slack, al):
    answer = server.reply_to(al.dm(QUESTION, files=[slack.file("mine.pdf", PDF)]))
    proof = press(server, al, answer, "Show proof")
    assert "Warmhaus" in proof.all_text
    assert labels(proof) == ["Send me the file"]
    press(server, al, proof, "Send me the file")
    page, original = (post.files[0] for post in sent_files(slack))
    assert (page.name, original.data) == ("mine-2.png", PDF)


def test_a_guest_sees_the_passage_while_the_vault_is_open_and_never_a_file(
    manual, server, slack, channel, al
):
    guest = slack.user("gus", guest=True)
    guest.join(channel)
    al.command(channel, "/syncbot open docs")
    server.wait_until_idle()
    if slack.posts[-1].buttons:
        press(server, al, slack.posts[-1], slack.posts[-1].buttons[0].label)
    answer = server.reply_to(guest.mention(channel, QUESTION))
    proof = press(server, guest, answer, "Show proof")
    assert "front desk" in proof.all_text
    assert "full members" in proof.all_text
    assert not proof.buttons

    al.command(channel, "/syncbot close docs")
    server.wait_until_idle()
    assert "Warmhaus" not in press(server, guest, answer, "Show proof").all_text
    assert not sent_files(slack)
    assert not [post for post in slack.posts if post.conversation.kind == "im"]


def test_the_asker_or_an_owner_retracts_and_an_owner_supersedes(
    linked, server, slack, channel, al, bo
):
    cy = slack.user("cy")
    cy.join(channel)
    for retractor in (bo, al):
        answer = server.reply_to(bo.mention(channel, QUESTION))
        assert "Only the person who asked" in press(server, cy, answer, "Retract").all_text
        open_proof = press(server, cy, answer, "Show proof")
        press(server, retractor, answer, "Retract")
        retractor.fill(reason="Old. <!channel> https://example.com/x")
        server.wait_until_idle()
        assert answer.text.startswith(f"{retractor.name} retracted this answer.\nOld.")
        assert not (answer.buttons or answer.pings or answer.unfurls)
        assert "Warmhaus" not in answer.all_text
        assert "has been retracted" in press(server, cy, open_proof, "Send me the file").all_text
    mark = slack.mark()
    bo.command(channel, "/syncbot history")
    history = server.reply_to(mark)
    press(server, bo, history, "Export 1")
    assert "was retracted" in slack.posts[-1].all_text
    assert "Warmhaus" not in slack.posts[-1].all_text

    answer = server.reply_to(bo.mention(channel, QUESTION))
    marked = press(server, al, press(server, al, answer, "Show proof"), "Mark as superseded")
    nothing = server.reply_to(bo.mention(channel, QUESTION))
    assert "Warmhaus" not in nothing.all_text
    assert "Not searched: 1 superseded document." in nothing.text
    assert "building.txt (superseded)" in press(server, bo, answer, "Show proof").all_text
    press(server, al, marked, "Search it again")
    assert "Warmhaus" in server.reply_to(bo.mention(channel, QUESTION)).text


def test_proof_of_a_computed_figure_is_the_rows_that_went_in(
    vault, write, server, slack, channel, bo
):
    rows = "".join(f"=Van{n},{'North' if n <= 5 else 'South'},{n}\n" for n in range(1, 31))
    vault.add(write("fleet.csv", f"Van,Depot,Miles\n{rows}"))
    vault.link(channel.id)

    answer = server.reply_to(bo.mention(channel, "total miles for the north depot?"))
    assert "Sum of Miles over the 5 rows where Depot is North" in answer.text
    proof = press(server, bo, answer, "Show proof")
    assert "=Van5  North  5" in proof.all_text and "South" not in proof.all_text
    assert not sent_files(slack)

    answer = server.reply_to(bo.mention(channel, "total miles for the south depot?"))
    assert "25 rows" in press(server, bo, answer, "Show proof").all_text
    [sent] = sent_files(slack)
    assert sent.conversation is bo.dm_channel
    assert sent.files[0].data.decode("utf-8-sig").splitlines() == [
        "Van,Depot,Miles",
        *(f"'=Van{n},South,{n}" for n in range(6, 31)),
    ]
