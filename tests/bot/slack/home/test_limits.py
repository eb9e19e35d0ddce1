"""Home and its modals at their largest. The stand-in refuses any view over Slack's limits."""

import json

import pytest
from sqlalchemy import insert

from bot.slack.home import FEATURE, phrases
from bot.slack.phrases import TOO_LONG_TO_SHOW
from rag.core.i18n import speaking, spoken
from rag.core.people import Person, Role
from rag.learning import experts
from rag.notes import inquiries, notebook, requests
from rag.notes.records import Findable
from rag.store import membership, tables, vaults
from tests.standins.slack import markup

MARKUP = (
    "<!channel> @here *b* _i_ `c` <http://evil.test|x> &amp; :tada: {vault} 😀😀😀😀 Übersicht "
)


def in_german(phrase):
    with speaking("de"):
        return spoken(phrase)


def title(n, length=300):
    return f"{n:04} {MARKUP * 400}"[:length].strip()


def crowd(server, slack, person):
    """200 vaults. The first has 5,000 documents, and 120 each of sources, members and channels."""
    engine, me = server.engine, Person(slack.team_id, person.id)
    people = [slack.user(title(n, 80)) for n in range(120)]
    channels = [slack.channel(f"c{n}", members=[person], private=True) for n in range(120)]
    model = engine.models.default_embedding_model()
    with engine.db.write() as session:
        ids = [vaults.create(session, title(n, 80), model).id for n in range(200)]
        for vault_id in ids:
            membership.set_role(session, vault_id, me, Role.OWNER)
        others = [Person(slack.team_id, each.id) for each in people]
        experts.name(session, ids[0], others)
        for other, channel in zip(others, channels, strict=True):
            membership.set_role(session, ids[0], other, Role.VIEWER)
            membership.link(session, ids[0], slack.team_id, channel.id)
        for table, rows in _contents(ids[0]).items():
            session.execute(insert(table), rows)
    _private_life(engine, me, others)


def _contents(vault_id):
    version = {"content_hash": "", "reader_version": 1, "language": "en", "page_count": 900}
    version |= {"vault_id": vault_id, "chunk_size": 500, "chunk_overlap": 0}
    document = {"vault_id": vault_id, "author_name": title(0)}
    source = {"vault_id": vault_id, "kind": "site", "failure": title(0, 4000)}
    kinds, numbers = list(phrases.KINDS), range(1, 5001)
    return {
        tables.VersionRow: [version | {"title": title(-n), "warning": title(n)} for n in numbers],
        tables.DocumentRow: [
            document | {"version_id": n, "kind": kinds[n % 5], "origin": str(n), "name": title(n)}
            for n in numbers
        ],
        tables.SectionRow: [
            {"version_id": n, "position": 0, "unit": "page", "text": title(n, 3000), "link": link}
            for n, link in ((5000, "http://docs.test/" + "a" * 4000), (4999, None), (4997, None))
        ],
        tables.SourceRow: [
            source
            | {"location": f"http://docs.test/{n}/{'a' * 1900}", "title": title(n)}
            | {"description": title(n, 2500)}
            for n in range(120)
        ],
    }


def _private_life(engine, me, others):
    notebook.set_findable(engine, me, Findable.NAMED)
    for n, other in enumerate(others[:12]):
        notebook.remember(engine, me, "al", f"long {n}", title(n))
        notebook.remember(engine, me, "al", str(n), f"The code of door {n} is in the safe.")
        asked = inquiries.ask(engine, other, f"Where is the code of door {n}?")
        inquiries.send(engine, asked.id, lambda user: True)
    requests.share(engine, me, requests.to_owner(engine, me)[0].id, title(0, 2000))


@pytest.mark.slow
def test_every_page_and_modal_fits_and_keeps_markup_as_text(server, slack, screen):
    slack.directory.page_size = 1000
    al = slack.user("al", locale="de-DE")  # the longer of the two languages
    crowd(server, slack, al)
    home = screen(al)

    def through_pages_and_modals():
        """Opens each of the page's modals that this test has not seen yet, and theirs."""
        for button in al.home.buttons:
            explore(al.home, button)
        for block in al.home.blocks:
            for menu in (each for each in block.get("elements", ()) if each["type"] == "overflow"):
                for option in menu["options"]:
                    if is_new(option["value"]):
                        home.choose(option["text"]["text"])
                        home.close()

    def is_new(offer_id):
        with server.engine.db.read() as session:
            row = session.get(tables.OfferRow, offer_id)
        is_modal = row.kind in modal_kinds and (row.kind, row.payload.get("document_id", 0) % 5)
        return is_modal and is_modal not in opened and not opened.add(is_modal)

    def explore(surface, button):
        if is_new(button.value):
            slack.interactions.click(al, surface, button)
            server.wait_until_idle()
            for inner in (modal := al.modal).buttons:
                explore(modal, inner)
            if surface is al.home:
                home.close()

    modal_kinds, opened = {kind.kind for kind in FEATURE.modals}, set()
    assert "1 bis 10 von 200" in home.open() and "Wartet auf dich" in str(al.home)
    through_pages_and_modals()
    assert "11 bis 20 von 200" in home.press("Weiter")
    assert "0199" in home.search("0199 <!CHANNEL>")
    assert "Nichts hier" in home.search("%")
    home.press("Suche löschen")
    assert "0 von 5000" in home.press("Öffnen", beside="0000")
    for name, section in phrases.SECTIONS.items():
        page = home.choose(in_german(section))
        assert " bis 10 von " in page or name in ("usage", "tuning")
        through_pages_and_modals()
    home.choose("Alle Dokumente")
    assert "1 bis 10 von 5000" in home.search("ÜBERSICHT") and "11 bis 20" in home.press("Weiter")
    assert "0777" in home.search("0777") and "Weiter" not in str(al.home)

    home.press("Notizen und Anfragen")
    for section in phrases.PRIVATE.values():
        home.choose(in_german(section))
        through_pages_and_modals()
    al.dm(f"Where is the code of door 3? {title(1)}")
    server.wait_until_idle()
    home.press("Gespräche")
    through_pages_and_modals()

    assert {kind for kind, _ in opened} == modal_kinds
    shown = [version for view in slack.workspace.views for version in view.versions]
    for version in shown:
        assert not markup.pings("", version.blocks)
        assert not any("evil" in link for link in markup.links("", version.blocks))
        assert in_german(TOO_LONG_TO_SHOW) not in version.all_text
        assert "schiefgegangen" not in version.all_text
    most_blocks = max(len(version.blocks) for version in shown)
    most_bytes = max(len(json.dumps(version.blocks)) for version in shown)
    print(f"{len(shown)} views, at most {most_blocks} blocks and {most_bytes} bytes")
