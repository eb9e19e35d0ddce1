"""A workspace with one person in each role, and one of everything that can be acted on."""

from types import SimpleNamespace

from sqlalchemy import select

from bot.slack.notes import delivery
from rag.connectors import sync
from rag.core.people import Person
from rag.ingest import annotations, intake
from rag.learning import verified
from rag.notes import inquiries, ledger, notebook, requests, shares
from rag.notes.records import Findable
from rag.readers.base import Upload
from rag.store import documents, membership, tokens, vaults
from rag.store.tables import TurnRow
from rag.store.tables.activity import PostedAnswerRow
from rag.store.tables.learning import TermRow

QUESTION = "Who services the boiler?"
ROLES = ("owner", "author", "contributor", "viewer", "admin", "guest", "outsider")
TRAITS = {"admin": {"admin": True}, "guest": {"guest": True}, "outsider": {"outsider": True}}


def build(server, slack, library):
    """The author is a contributor who added, asked and noted everything. The admin has no role."""
    w = SimpleNamespace(**{role: slack.user(role, **TRAITS.get(role, {})) for role in ROLES})
    w.slack, w.newcomer, gone = slack, slack.user("newcomer"), slack.user("gone")
    inside = [w.owner, w.author, w.contributor, w.viewer]
    w.channel = slack.channel("team", members=inside, private=True)
    w.spare = slack.channel("spare", members=[*inside, w.guest, w.outsider], private=True)
    w.opened = slack.channel("opened", members=[w.owner], private=True)
    vault = library.vault("Zanzibar", create=True)
    vault.link(w.channel.id)
    vault.set_member(w.owner.id, "owner")
    vault.set_member(w.viewer.id, "viewer")
    library.vault("left behind", create=True).set_member(gone.id, "owner")
    slack.deactivate(gone)
    with server.engine.db.write() as session:
        w.vault, w.ownerless = (vaults.named(session, n).id for n in ("Zanzibar", "left behind"))
        membership.link(session, w.vault, slack.team_id, w.opened.id).open_to_guests = True
        w.token = tokens.issue(session, w.author.id, "script", read_only=True)[0].id
    _fill(w, server.engine, Person(slack.team_id, w.author.id))
    vault.annotate("Call the Heating Contractor (HC).", author="operator")
    vault.index()
    vault.tune()
    with server.engine.db.read() as session:
        w.term, w.tuning = session.execute(select(TermRow.id, TermRow.tuning_id)).one()
    _converse(w, server)
    _share(w, server.engine, slack.team_id)
    delivery.queue_waiting(server.bot)
    w.guest.join(w.channel)
    w.outsider.join(w.channel)
    w.everyone = (*slack.workspace.users, *(each.id for each in slack.workspace.channels))
    server.wait_until_idle()
    return w


def _fill(w, engine, author):
    identity = documents.Identity("building", "building.txt", author=author, author_name="author")
    upload = Upload("building.txt", b"The boiler is serviced by Warmhaus every October.")
    w.file = next(intake.add_upload(engine, w.vault, identity, upload)).document_id
    w.annotation = annotations.add(engine, w.vault, "Warmhaus is slow.", "author", author).id
    url = "http://docs.test/parking"
    w.source = sync.register(engine, w.vault, "page", url, "Warmhaus", None, author, "author")
    list(sync.refresh(engine, w.source))
    reply = verified.Reply("Warmhaus has one.", author, "author", "", "", None)
    verified.save(engine, w.vault, "Where is a spare key?", reply)
    with engine.db.read() as session:
        w.verified = verified.matching(session)[0].id


def _converse(w, server):
    w.question = w.author.mention(w.channel, QUESTION)
    server.wait_until_idle()
    with server.engine.db.read() as session:
        w.turn = session.scalar(select(TurnRow.id))
        w.answer = session.scalar(select(PostedAnswerRow.id))
    for person in (w.owner, w.author, w.contributor, w.viewer):
        person.say(w.channel, "It is done in the autumn.", thread=w.question)
    w.attached = w.author.mention(w.channel, "", files=[w.slack.file("menu.txt", "Soup daily.")])
    w.chat = w.contributor.say(w.channel, "The lift is out of order.")
    server.wait_until_idle()
    with server.engine.db.read() as session:
        w.thread_vault = vaults.of_thread(session, w.slack.team_id, w.channel.id, w.attached.ts).id
        w.attachment = documents.listing(session, w.thread_vault)[0].id


def _share(w, engine, workspace):
    """The author has shared one note with the viewer, and is being asked for another."""
    author, viewer = Person(workspace, w.author.id), Person(workspace, w.viewer.id)
    notebook.set_findable(engine, author, Findable.NAMED)
    for text, question in (
        ("The wifi password is 0815.", "What is the wifi password?"),
        ("The door code is 4711.", "What is the door code?"),
    ):
        w.note = notebook.remember(engine, author, "author", text, text).id
        w.inquiry = inquiries.ask(engine, viewer, question).id
        inquiries.send(engine, w.inquiry, lambda user: True)
    w.request, w.shared = (each.id for each in requests.to_owner(engine, author))
    requests.share(engine, author, w.shared)
    w.news = [each.id for each in ledger.notifications_of(engine, viewer)]
    w.share = shares.given(engine, author)[0].id
    upload = Upload("diary.txt", b"Dear diary.")
    w.upload = notebook.remember_file(engine, author, "author", "upload", "F1", upload)[0].id
