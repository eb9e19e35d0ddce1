"""Every command, button and form, as each role, as a guest and as an outsider.

A button is given to everyone, already confirmed, and a form is sent even if it was not shown: as
if each person had been allowed a moment ago. Each attempt starts from the same database.
"""

import sqlite3
from contextlib import closing

import pytest

from bot.slack.app.dispatch import COMMANDS, KINDS, MODALS
from rag.store import offers
from rag.store.tables import Base
from tests.bot.slack.home import actions, world
from tests.bot.slack.home.actions import AUTHOR, CONTRIBUTORS, READERS, Action
from tests.standins.slack.messages import Button

BOOKKEEPING = {"offers", "usage"}
SECRETS = {"Zanzibar": READERS, "Warmhaus": READERS, "4711": AUTHOR, "0815": {"author", "viewer"}}


@pytest.fixture(autouse=True)
def _on_offer(monkeypatch):
    monkeypatch.setenv("SYNCBOT_CONNECTIONS", "confluence:ENG")  # with no site to call


class Trial:
    def __init__(self, server, w, database, saved):
        self._server, self._w, self._slack = server, w, w.slack
        self._database, self._saved = database, saved
        server.wait_until_idle()
        database.backup(saved)
        self._start = self._stored()
        self.faults, self.attempts = [], 0

    def run(self, action, act, roles=world.ROLES):
        worked = set()
        for role in roles:
            person, mark = getattr(self._w, role), self._slack.mark()
            act(person, action)
            self._server.wait_until_idle()
            seen = person.seen_text(after=mark).replace("One moment…", "")
            changed = self._stored() != self._start
            if changed or action.name == "home-page":  # an open Home would be drawn ever after
                self._saved.backup(self._database)
            if changed or (action.shows and action.shows in seen):
                worked.add(role)
            typed = action.name + str(action.form)
            leaks = [
                s for s, may in SECRETS.items() if s in seen and s not in typed and role not in may
            ]
            if leaks or "went wrong" in seen or not (changed or seen.strip()):
                self.faults.append(f"{action.name} showed the {role}: {seen!r}")
            if person.modal:
                person.close_modal()
            self.attempts += 1
        if worked != action.allowed:
            self.faults.append(f"{action.name} worked for {sorted(worked)}")

    def command(self, person, action):
        channel = action.channel or self._w.channel
        self._slack.interactions.command(person, channel, f"/syncbot {action.name}", force=True)

    def press(self, person, action):
        offer = KINDS[action.name].model_validate(action.offer)
        if action.name != "ask":  # which would become a choice in a form
            offer = offer.confirmed_by(person.id)
        with self._server.engine.db.write() as session:
            offer_id = offers.make(session, offer.kind, offer.model_dump(mode="json"))
        button = Button("Go", "offer:0", offer_id, "block", None)
        self._slack.interactions.click(person, self._surface(person, action), button)
        if action.form is not None:
            self._server.wait_until_idle()
            state = {name: {"value": {"value": value}} for name, value in action.form.items()}
            person.submit(person.modal, state)

    def _surface(self, person, action):
        if action.name.startswith("home-"):
            self._slack.views.publish(
                {"user_id": person.id, "view": {"type": "home", "blocks": []}}
            )
            return person.home
        channel = action.channel or self._w.channel
        return self._slack.chat.publish_as_bot(
            channel, {"blocks": [{"type": "divider"}]}, person.id
        )

    def _stored(self):
        tables = sorted(Base.metadata.tables.keys() - BOOKKEEPING)
        return [self._database.execute(f"select * from {name}").fetchall() for name in tables]


@pytest.mark.embedded
@pytest.mark.slow
def test_every_action_works_for_those_who_may_and_for_nobody_else(
    server, slack, library, home, web
):
    w = world.build(server, slack, library)
    commands = actions.commands(w)
    buttons = [action for listing in actions.BUTTONS for action in listing(w)]
    assert {action.name.split()[0] for action in commands} == COMMANDS.keys()
    assert {action.name for action in buttons} == KINDS.keys()
    forms = {kind.kind for kind, modal in MODALS.items() if modal.submit}
    assert {action.name for action in buttons if action.form is not None} == forms

    with (
        closing(sqlite3.connect(home / "syncbot.db")) as database,
        closing(sqlite3.connect(":memory:")) as saved,
    ):
        trial = Trial(server, w, database, saved)
        for action in commands:
            trial.run(action, trial.command)
        for action in buttons:
            trial.run(action, trial.press)
        # Slack itself keeps the admin out of the channel, and the outsider from these.
        inside = [role for role in world.ROLES if role != "admin"]
        ours = [role for role in world.ROLES if role != "outsider"]
        both = [role for role in inside if role in ours]
        asking = Action("mention", READERS, shows="Warmhaus")
        trial.run(asking, lambda person, _: person.mention(w.channel, world.QUESTION), inside)
        noting = Action("direct message", actions.FULL_MEMBERS)
        trial.run(noting, lambda person, _: person.dm("Remember that tea is free."), ours)
        saving = Action("save a thread", CONTRIBUTORS, shows="Add it")
        trial.run(saving, lambda person, _: person.react(w.chat, server.bot.save_emoji), inside)
        trial.run(saving, lambda person, _: person.shortcut(w.chat, "Save thread to vault"), both)
    print(f"{len(commands)} commands, {len(buttons)} buttons, {trial.attempts} attempts")
    assert not trial.faults, "\n".join(trial.faults)
