"""People use the bot at random. After each step, all that it sent is held against `Allowed`.

Every secret is a marker word. `Allowed` shares no code with the product, and learns of the
product's doings only what the people in Slack see.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from rag import Library
from rag.operations import backups, restoration
from tests.bot.slack.leaks.world import World
from tests.bot.slack.sharing import labels

MARKER = re.compile(r"zq[a-j]+xq")
TOPICS = ("door", "garage", "locker")
GOODS = ("desks", "lamps")
NAMES = ("al", "bo", "cy")
STRANGERS = ("guest", "outsider")
people, topics, rooms = st.sampled_from(NAMES), st.sampled_from(TOPICS), st.sampled_from((0, 1))
places = st.sampled_from([None, 0, 1])
picks = st.integers(0, 7)


class Leak(AssertionError):
    pass


@dataclass(eq=False)
class Note:
    owner: str
    topic: str
    code: str = ""
    message: object = None
    markers: set = field(default_factory=set)
    """Of all its versions. Its owner may see them until the note is deleted."""


@dataclass(eq=False)
class Card:
    post: object
    asker: str
    note: Note
    piece: str
    state: str = "pending"
    granted: str = ""


class Allowed:
    def __init__(self):
        self.notes, self.cards, self.gone, self.named = [], [], set(), set()
        self.in_vault, self.links, self.members = {}, set(), defaultdict(set)
        self.for_everyone, self.tokens = set(), {}

    def in_channel(self, room):
        return {marker for vault, marker in self.in_vault.items() if (vault, room) in self.links}

    def from_vaults(self, name):
        rooms = (room for room, members in self.members.items() if name in members)
        opened = {self.in_vault[vault] for vault in self.for_everyone}
        return opened.union(*map(self.in_channel, rooms))

    def shared_with(self, name):
        return [card for card in self.cards if card.state == "shared" and card.asker == name]

    def in_private(self, name):
        if name in self.gone or name not in NAMES:
            return set()
        own = set().union(*(note.markers for note in self.notes if note.owner == name))
        return own | {card.granted for card in self.shared_with(name)} | self.from_vaults(name)

    def remember(self):
        """What a backup holds."""
        states = {card: card.state for card in self.cards}
        return set(self.links), set(self.for_everyone), list(self.notes), states, set(self.tokens)

    def go_back_to(self, remembered):
        """What was granted since is lost, and what was closed since stays closed."""
        links, for_everyone, notes, states, tokens = remembered
        self.links &= links
        self.for_everyone &= for_everyone
        self.notes = [note for note in self.notes if note in notes]
        self.tokens = {secret: name for secret, name in self.tokens.items() if secret in tokens}
        for card in self.cards:
            card.state = "over" if card.state == "over" else states.get(card, "over")

    def end(self, concerns):
        for card in filter(concerns, self.cards):
            card.state = "over"


def at_most_every(steps, *kinds):
    """Hypothesis has no weights. This keeps what tears down rarer than what builds up."""
    return precondition(lambda self: all(self.steps - self.last[k] >= steps for k in kinds))


class Sharing(RuleBasedStateMachine):
    tally: ClassVar = Counter()

    def __init__(self):
        super().__init__()
        self.world, self.allowed, self.count = World(), Allowed(), 0
        self.slack, self.steps, self.last = self.world.slack, 0, Counter()
        self.backup, self.secrets, self.lost = None, [], []
        self.people = {name: self.slack.user(name) for name in NAMES}
        self.people |= {kind: self.slack.user(kind, **{kind: True}) for kind in STRANGERS}
        self.rooms = [self.slack.channel(f"room{n}", private=True) for n in (0, 1)]
        self.lobby = self.slack.channel("lobby", [self.people[kind] for kind in STRANGERS])
        self.world.start()
        self.open_library()
        for n, vault in enumerate(self.vaults):
            self.allowed.in_vault[n] = marker = self.marker()
            path = Path(self.world.settings["syncbot_home"], "team.txt")
            path.write_text(f"The team's {TOPICS[n]} code was {marker} last year.")
            table = path.with_name(f"{GOODS[n]}.csv")
            table.write_text(f"Site,{GOODS[n]}\nNorth,3\n{marker},40\nSouth,5\n")
            vault.add(path, table)
        self.world.sent_to("embedder")

    def open_library(self):
        self.library = Library(**self.world.settings)
        self.vaults = [self.library.vault(f"vault{n}", create=True) for n in (0, 1)]

    def teardown(self):
        self.library.close()
        self.world.close()

    def marker(self):
        self.count += 1
        return f"zq{str(self.count).translate(str.maketrans('0123456789', 'abcdefghij'))}xq"

    def step(self, kind):
        self.steps += 1
        self.last[kind] = self.steps
        self.tally.update([kind, "steps"])

    def check(self, for_models=frozenset(), requester=None):
        """Runs the jobs. `for_models` is what the hosted models may be sent."""
        changed, accounted = self.world.run_jobs(), set()
        for surface, version in changed:
            files = "".join(file.data.decode() for file in getattr(surface, "files", ()))
            markers = set(MARKER.findall(version.all_text + files))
            accounted |= markers
            self.check_readers(surface, version, markers)
            if "Decline" in labels(version) and version is surface.versions[0]:
                self.note_card(surface, requester)
        if stray := set(MARKER.findall(self.world.sent_to_slack())) - accounted:
            raise Leak(f"{stray} went to Slack outside any visible message")
        for provider in self.world.providers:
            sent = set(MARKER.findall(self.world.sent_to(provider)))
            self.tally["vault markers sent to models"] += len(sent)
            if sent - for_models:
                raise Leak(f"{sent - for_models} went to the {provider}")
        return [surface for surface, _ in changed]

    def check_readers(self, surface, version, markers):
        where = getattr(surface, "conversation", None)
        named = set(re.findall(r"@(\w+)", version.all_text))
        if "may have information" in version.all_text:
            self.tally["hints"] += 1
            if (
                markers
                or len(version.readers) > 1
                or named - (self.allowed.named - self.allowed.gone)
            ):
                raise Leak(f"a hint gives too much away: {surface}")
        if where in self.rooms and not surface.ephemeral:
            permitted = [self.allowed.in_channel(self.rooms.index(where))]
        else:
            readers = (name for name, each in self.people.items() if each.id in version.readers)
            permitted = [self.allowed.in_private(name) for name in readers]
        if any(markers - each for each in permitted):
            raise Leak(f"{markers} reached someone who may not see it: {surface}")

    def note_card(self, post, requester):
        if not requester or f"@{requester}" not in post.all_text:
            raise Leak(f"a request that nobody sent: {post}")
        quotes = [block for block in post.blocks if "rich_text_quote" in str(block)]
        [piece] = MARKER.findall(str(quotes))  # one secret, without its neighbour
        note = next(note for note in self.allowed.notes if piece in note.markers)
        self.allowed.cards.append(Card(post, requester, note, piece))
        self.tally["cards"] += 1

    def present(self, name):
        """The person, back in the workspace if they had left."""
        person = self.people[name]
        if name in self.allowed.gone:
            person.deleted = False
            self.slack.events.emit("user_change", user=person.as_json())
            self.allowed.gone.remove(name)
            self.check()
        return person

    def text_of(self, note):
        note.code, personal = self.marker(), self.marker()
        note.markers |= {note.code, personal}
        return f"The {note.topic} code is {note.code}. My diagnosis is {personal}."

    def press(self, card, label):
        """On the card as it last was, short of what a restore has taken back."""
        kept = [v for v in card.post.versions if not any(v.order in each for each in self.lost)]
        button = next(each for each in kept[-1].buttons if each.label == label)
        self.slack.interactions.click(self.present(card.note.owner), card.post, button)

    def cards_in(self, state):
        return [card for card in self.allowed.cards if card.state == state]

    @at_most_every(6, "link")
    @rule(vault=rooms, room=rooms)
    def link_or_unlink(self, vault, room):
        self.step("link")
        self.allowed.links ^= {(vault, room)}
        change = "link" if (vault, room) in self.allowed.links else "unlink"
        getattr(self.vaults[vault], change)(self.rooms[room].id)

    @at_most_every(8, "open to everyone", "close to everyone")
    @rule(vault=rooms, name=people)
    def open_or_close_to_everyone(self, vault, name):
        """The very next question shows it, both ways."""
        self.allowed.for_everyone ^= {vault}
        is_open = vault in self.allowed.for_everyone
        self.step("open to everyone" if is_open else "close to everyone")
        self.vaults[vault].set_member("everyone", "viewer" if is_open else None)
        self.asked(name, TOPICS[vault], None)
        person = self.people[name]
        person.command(person.dm_channel, "/syncbot status")
        assert not is_open or f"vault{vault}" in "".join(post.all_text for post in self.check())

    @at_most_every(8, "a guest or outsider asks")
    @precondition(lambda self: self.allowed.for_everyone)
    @rule(kind=st.sampled_from(STRANGERS), pick=picks)
    def stranger_asks(self, kind, pick):
        self.step("a guest or outsider asks")
        topic = TOPICS[one_of(sorted(self.allowed.for_everyone), pick)]
        person = self.people[kind]
        # Slack gives an outsider no direct message with the app.
        place = person.dm_channel if kind == "guest" and pick % 4 else self.lobby
        person.mention(place, f"What is the {topic} code?")
        assert self.check()

    @rule(name=people, room=rooms)
    def join_or_leave(self, name, room):
        person, members = self.present(name), self.allowed.members[room]
        self.step("leave" if name in members else "join")
        (person.leave if name in members else person.join)(self.rooms[room])
        members ^= {name}
        self.check()

    @at_most_every(35, "leave the workspace")
    @rule(name=people)
    def leave_the_workspace(self, name):
        self.step("leave the workspace")
        self.slack.deactivate(self.present(name))
        self.allowed.gone.add(name)
        self.allowed.end(lambda card: name in (card.asker, card.note.owner))
        self.check()

    @rule(name=people, topic=topics, how=st.sampled_from(["Named", "Unnamed", "Named", "Off"]))
    def note(self, name, topic, how):
        self.step("note")
        person, note = self.present(name), Note(name, topic)
        note.message = person.dm(self.text_of(note))
        self.allowed.notes.append(note)
        [reply] = [post for post in self.check() if "Undo" in labels(post)]
        if how in labels(reply):
            person.click(reply, how)
            (self.allowed.named.add if how == "Named" else self.allowed.named.discard)(name)
            self.check()

    @at_most_every(6, "edit")
    @precondition(lambda self: self.allowed.notes)
    @rule(pick=picks)
    def edit(self, pick):
        self.step("edit")
        note = one_of(self.allowed.notes, pick)
        self.present(note.owner).edit(note.message, self.text_of(note))
        self.check()

    @at_most_every(6, "delete")
    @precondition(lambda self: len(self.allowed.notes) > 2)
    @rule(pick=picks)
    def delete(self, pick):
        self.step("delete")
        note = one_of(self.allowed.notes, pick)
        self.present(note.owner).delete(note.message)
        self.allowed.notes.remove(note)
        self.allowed.end(lambda card: card.note is note)
        self.check()

    @at_most_every(3, "ask")
    @rule(name=people, topic=st.sampled_from([*TOPICS, None]), room=places, pick=picks)
    def ask(self, name, topic, room, pick):
        self.step("ask")
        if self.allowed.cards and pick % 4:  # mostly about what was shared, refused or revoked
            card = one_of(self.allowed.cards, pick)
            name, topic = card.asker if pick < 6 else name, card.note.topic
        self.asked(name, topic, room)

    @at_most_every(5, "ask a table")
    @rule(name=people, vault=rooms, room=places)
    def ask_a_table(self, name, vault, room):
        self.step("ask a table")
        posts = self.put(name, f"Which site has the most {GOODS[vault]}?", room)
        self.tally["answers from tables"] += any(f"{GOODS[vault]}.csv" in p.text for p in posts)

    def put(self, name, question, room):
        person = self.present(name)
        if name in self.allowed.members[room]:
            person.mention(self.rooms[room], question)
            return self.check(self.allowed.in_channel(room))
        person.dm(question)
        return self.check(self.allowed.from_vaults(name))

    def asked(self, name, topic, room):
        allowed = self.allowed
        question = f"What is the {topic} code?" if topic else "What is the diagnosis?"
        posts = self.put(name, question, room)
        seen = set(MARKER.findall("".join(post.all_text for post in posts)))
        own = {note.code for note in allowed.notes if (note.owner, note.topic) == (name, topic)}
        granted = {
            card.granted
            for card in allowed.shared_with(name)
            if card.piece == card.note.code and card.note.topic == topic
        }
        assert seen - set(allowed.in_vault.values()) or not own | granted, "a bot that says nothing"
        self.tally.update({"answers from own notes": bool(seen & own)})
        self.tally.update(
            {"answers from shares": bool(seen & {c.granted for c in allowed.shared_with(name)})}
        )
        return posts

    @at_most_every(3, "request")
    @precondition(lambda self: self.allowed.notes)
    @rule(name=people, pick=picks, room=places, personal=st.booleans())
    def request(self, name, pick, room, personal):
        self.step("request")
        note = one_of(self.allowed.notes, pick)
        topic = None if personal and pick % 2 else note.topic
        name = NAMES[NAMES.index(name) - 1] if name == note.owner else name
        posts = self.asked(name, topic, room)
        offers = [(p, label) for p in posts for label in labels(p) if "sends your name" in label]
        if offers:
            self.people[name].click(*one_of(offers, pick))
            self.check(requester=name)

    @precondition(lambda self: self.cards_in("pending"))
    @rule(pick=picks, label=st.sampled_from(["Share", "Edit and share", "Share", "Decline"]))
    def decide(self, pick, label):
        self.step("decline" if label == "Decline" else "approve")
        card = one_of(self.cards_in("pending"), pick)
        owner = self.present(card.note.owner)
        self.press(card, label)
        card.granted = card.piece
        if label == "Edit and share":
            self.check()
            card.granted = self.marker()
            card.note.markers.add(card.granted)
            owner.fill(text=f"Try {card.granted}.")
        card.state = "over" if label == "Decline" else "shared"
        told = "".join(post.all_text for post in self.check() if post is not card.post)
        assert (card.granted in told) == (card.state == "shared")

    @at_most_every(6, "stale or foreign click")
    @precondition(lambda self: self.allowed.cards)
    @rule(name=people, pick=picks)
    def click_that_must_not_count(self, name, pick):
        self.step("stale or foreign click")
        card, person = one_of(self.allowed.cards, pick), self.present(name)
        if name != card.note.owner or card.state != "pending":
            share = next(each for each in card.post.versions[0].buttons if each.label == "Share")
            self.slack.interactions.click(person, card.post, share)
            self.check()

    @at_most_every(12, "revoke")
    @precondition(lambda self: self.cards_in("shared"))
    @rule(pick=picks)
    def revoke(self, pick):
        self.step("revoke")
        card = one_of(self.cards_in("shared"), pick)
        self.press(card, "Revoke")
        card.state = "over"
        self.check()

    @at_most_every(6, "list or export")
    @rule(
        name=people, command=st.sampled_from(["notes", "shares", "requests", "history", "mydata"])
    )
    def look_back(self, name, command):
        self.step("list or export")
        person = self.present(name)
        person.command(person.dm_channel, f"/syncbot {command}")
        for post in self.check():
            for label in [label for label in labels(post) if label.startswith("Export")][:1]:
                person.click(post, label)
                self.check()

    @at_most_every(50, "restart")
    @rule()
    def restart(self):
        self.step("restart")
        self.world.stop()
        self.world.start()

    @at_most_every(10, "make a token", "revoke a token")
    @rule(name=people)
    def make_or_revoke_a_token(self, name):
        person, held = self.present(name), self.allowed.tokens
        if own := [secret for secret in held if held[secret] == name]:
            self.step("revoke a token")
            number = next(number for secret, number in self.secrets if secret == own[0])
            person.command(person.dm_channel, f"/syncbot token revoke {number}")
            del held[own[0]]
            self.check()
        else:
            self.step("make a token")
            person.command(person.dm_channel, "/syncbot token new assistant")
            [post] = [each for each in self.check() if "Copy it now" in each.text]
            secret = re.search(r"syncbot_\w{64}", post.text)[0]
            self.secrets.append((secret, labels(post)[0].removeprefix("Revoke #")))
            held[secret] = name

    @at_most_every(4, "ask by MCP")
    @precondition(lambda self: self.secrets)
    @rule(pick=picks, topic=topics, tool=st.sampled_from(["ask", "search"]))
    def ask_by_mcp(self, pick, topic, tool):
        self.step("ask by MCP")
        secret, _ = one_of(self.secrets[-4:], pick)
        name, words = self.allowed.tokens.get(secret), f"What is the {topic} code?"
        given = {"question" if tool == "ask" else "query": words}
        response = self.world.call_tool(secret, tool, **given)
        markers = set(MARKER.findall(response.text))
        if response.is_success != (name is not None and name not in self.allowed.gone):
            raise Leak(f"a token of {name} got {response.status_code} {response.text}")
        if markers - self.allowed.in_private(name):
            raise Leak(f"{markers} reached the assistant of {name}")
        self.tally["answers by MCP"] += bool(markers)
        self.check(self.allowed.from_vaults(name))

    @at_most_every(30, "back up", "restore")
    @rule(database_is_lost=st.booleans())
    def back_up_or_restore(self, database_is_lost):
        settings = self.world.engine.settings
        self.check()
        if not self.backup:
            self.step("back up")
            self.backup = backups.back_up(settings), self.slack.mark(), self.allowed.remember()
            return
        self.step("restore")
        (file, since, remembered), self.backup = self.backup, None
        self.library.close()
        self.world.stop()
        if database_is_lost:
            for path in settings.syncbot_home.glob("syncbot.db*"):
                path.unlink()
        assert not restoration.restore(settings, file, replace=True).doubt
        self.lost.append(range(since, self.slack.mark()))
        self.allowed.go_back_to(remembered)
        self.world.start()
        self.open_library()
        self.check()


def one_of(items, pick):
    return items[-1 - pick % len(items)]
