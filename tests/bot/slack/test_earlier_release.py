"""What the release with schema 0010 left behind: queued jobs, and buttons that nobody has pressed.

`kinds.json` has the fields of each of its tasks and offers, with "?" after those with a default.
The database was written by that release's bot, for the people and the channel of these fixtures.
"""

import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bot.slack.app.dispatch import HANDLERS, KINDS
from rag import Library
from rag.store.tables import now
from tests.bot.conftest import Server
from tests.standins.slack.messages import Button

RELEASE = Path(__file__).with_name("release_0010")


@pytest.mark.parametrize(
    ("what", "today"), [("tasks", {kind.kind: kind for kind in HANDLERS}), ("offers", KINDS)]
)
def test_each_stored_kind_has_a_handler_that_takes_its_fields(what, today):
    for kind, written in json.loads((RELEASE / "kinds.json").read_text())[what].items():
        stored, fields = {name.rstrip("?") for name in written.split()}, today[kind].model_fields
        required = {name for name, field in fields.items() if field.is_required()}
        assert required <= stored <= fields.keys(), kind


@pytest.fixture
def buttons(home):
    """Unpacks the database as if it had been left just now. Gives an offer's id by its kind."""
    home.mkdir()
    (home / "syncbot.db").write_bytes(lzma.decompress((RELEASE / "syncbot.db.xz").read_bytes()))
    with closing(sqlite3.connect(home / "syncbot.db")) as db, db:
        moment = f"{now():%Y-%m-%d %H:%M:%S.%f}"
        for table in ("offers", "vaults", "jobs"):
            db.execute(f"UPDATE {table} SET created_at = ?", [moment])
        db.execute("UPDATE jobs SET run_at = ?", [moment])
        return dict(db.execute("SELECT kind, id FROM offers"))


@pytest.mark.slow
@pytest.mark.embedded
def test_its_queued_jobs_are_done_and_its_buttons_work(
    fast_models, buttons, slack, al, bo, channel
):
    assert (al.dm_channel.id, bo.dm_channel.id) == ("D000000004", "D000000005")

    def press(kind):
        mark = slack.mark()
        post = slack.chat.publish_as_bot(channel, {"blocks": [{"type": "divider"}]}, al.id)
        slack.interactions.click(al, post, Button("Go", "offer:0", buttons[kind], "block", None))
        server.wait_until_idle()
        return al.seen_text(after=mark)

    server = Server(slack)
    server.start()
    try:
        server.wait_until_idle()
        assert "Warmhaus" in al.seen_text()
        assert "drawer 7" in server.reply_to(bo.dm("Where is the archive key?")).text
        assert "Added crane.txt" in press("keep-files")
        assert "Removed" in press("remove-document")
        assert "Warmhaus every October" in press("show-proof")
    finally:
        server.stop()
    with Library() as library:
        assert [each.id for each in library.vault("docs").documents()] == [1, 4]
