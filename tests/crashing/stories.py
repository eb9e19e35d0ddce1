"""What people do while the bot keeps dying, and what must be true of it in the end.

A story is a generator that yields whenever it waits. Nothing that was acknowledged is sent
again, so a story whose step is lost never ends. It returns the check to make afterwards.
"""

from collections import Counter
from functools import partial

from sqlalchemy import select

from rag.store.tables.notes import NoteRow, RequestRow, ShareRow

FACTS = 30


def fact(n):
    return f"The machine{n}x is serviced by Firm{n}x every spring."


class Stories:
    def __init__(self, slack, channel, chance):
        self._slack, self._channel, self._chance = slack, channel, chance
        self.counts = Counter()
        # The bot caches who is in a channel, and only those may add to its vault.
        self._regulars = [self._person(f"regular{n}") for n in range(20)]

    def begin(self):
        kinds = {self.ask: 10, self.attach: 2, self.annotate: 2, self.approve: 3}
        [kind] = self._chance.choices(list(kinds), kinds.values())
        self.counts["stories"] += 1
        n = self.counts["stories"]
        return f"{kind.__name__} {n}", kind(n)

    def ask(self, n):
        person, machine = self._person(f"asker{n}"), self._chance.randrange(FACTS)
        question = f"Who services the machine{machine}x?"
        is_direct = self._chance.random() < 0.15
        message = person.dm(question) if is_direct else person.mention(self._channel, question)
        yield from self._replied(message, f"Firm{machine}x")
        return lambda library: self._answered_once(message)

    def attach(self, n):
        person, text = (
            self._chance.choice(self._regulars),
            f"The roof{n}x was repaired by Roofer{n}x.",
        )
        file = self._slack.file(f"roof{n}.txt", text)
        message = person.mention(self._channel, f"Who repaired the roof{n}x?", files=[file])
        reply = yield from self._replied(message, f"Roofer{n}x")
        yield from self._click(person, reply, "Add to docs")
        self.counts["files accepted"] += 1

        def check(library):
            self._answered_once(message)
            held = [section.text for section in library.vault("docs").read(file.name)]
            assert held == [text], f"the file reads {held}"

        return check

    def annotate(self, n):
        person, texts = self._chance.choice(self._regulars), []
        while True:
            texts.append(f"The gate{n}x opens with the code {len(texts)}.")
            if (
                yield from self._acked(
                    person.command, self._channel, f"/syncbot annotate {texts[-1]}"
                )
            ):
                break
        self.counts["annotations"] += 1

        def check(library):
            vault = library.vault("docs")
            own = (each for each in vault.documents() if each.author == person.id)
            held = Counter(vault.read(each.id)[0].text for each in own)
            assert held[texts[-1]] == max(held.values(), default=0) == 1, f"it holds {held}"

        return check

    def approve(self, n):
        owner, asker = self._person(f"owner{n}"), self._person(f"colleague{n}")
        subject, secret = f"code{n}x of the safe{n}x in room{n}x", f"Secret{n}x"
        note = owner.dm(f"Remember that the {subject} is {secret}.")
        yield from self._replied(note, "Kept as a private note")
        question = asker.dm(f"What is the {subject}?")
        reply = yield from self._replied(question, "Ask colleagues")
        label = next(each.label for each in reply.buttons if "Ask colleagues" in each.label)
        yield from self._click(asker, reply, label)
        card = yield from self._seen(owner.dm_channel, "A request from")
        shares = self._chance.random() < 0.7
        yield from self._click(owner, card, "Share" if shares else "Decline")
        self.counts["shared" if shares else "declined"] += 1
        if shares:
            yield from self._seen(asker.dm_channel, secret)

        def check(library):
            with library._engine.db.read() as session:
                notes, states, granted = (
                    session.scalars(select(column).filter_by(owner=owner.id)).all()
                    for column in (NoteRow.id, RequestRow.state, ShareRow.recipient)
                )
            decided = [state for state in states if state != "merged"]
            assert len(notes) == 1, f"{len(notes)} notes"
            assert decided == ["shared" if shares else "declined"], f"requests: {states}"
            assert granted == [asker.id] * shares, f"shared with {granted}"
            for where, text, times in (
                (owner, "Kept as a private note", 1),
                (owner, "A request from", 1),
                (asker, "Ask colleagues", 1),
                (asker, secret, shares),
            ):
                found = self._posts(where.dm_channel, text)
                assert len(found) == times, f"{len(found)} posts with {text!r}"

        return check

    def _person(self, name):
        person = self._slack.user(name)
        person.join(self._channel, silent=True)
        return person

    def _posts(self, conversation, text, thread=None):
        return [
            post
            for post in self._slack.posts
            if post.conversation is conversation
            and post.thread_ts == thread
            and any(text in version.all_text for version in post.versions)
        ]

    def _seen(self, conversation, text, thread=None):
        while not (found := self._posts(conversation, text, thread)):
            yield
        return found[0]

    def _replied(self, message, text):
        """Even if no event got through: missed messages are caught up on."""
        reply = yield from self._seen(message.conversation, text, self._thread(message))
        acked = any(delivery.acked for delivery in message.deliveries)
        self.counts["messages acknowledged" if acked else "messages caught up on"] += 1
        return reply

    def _thread(self, message):
        return message.ts if message.conversation is self._channel else None

    def _answered_once(self, message):
        replies = self._posts(message.conversation, "", self._thread(message))
        # A click's outcome comes by its response URL, to the clicker alone.
        replies = [post for post in replies if not post.ephemeral]
        notices = sum("Your question is in the queue" in post.text for post in replies)
        assert len(replies) - notices == 1 and notices <= 1, f"its replies are {replies}"

    def _acked(self, send, *arguments):
        while not self._slack._socket.connected:
            yield
        delivery = send(*arguments)
        while not delivery.done.is_set():
            yield
        return delivery.acked

    def _click(self, person, post, label):
        """Slack shows an error for a click that isn't acknowledged, so one clicks again."""
        while not (yield from self._acked(partial(person.click, force=True), post, label)):
            yield
