"""Stores a thread as one document, with a section for each message."""

from collections.abc import Sequence
from typing import NamedTuple

from rag import ingest
from rag.engine import Engine
from rag.people import Person
from rag.readers.base import Reading, Section
from rag.results import Addition
from rag.store import documents, mirrors
from rag.store.documents import Identity
from rag.threads.messages import Post

KIND = "thread"
_OPENING_CHARACTERS = 100


class Thread(NamedTuple):
    workspace: str
    workspace_url: str
    channel_id: str
    channel_name: str
    ts: str

    def permalink(self, ts: str) -> str:
        url = f"{self.workspace_url.rstrip('/')}/archives/{self.channel_id}/p{ts.replace('.', '')}"
        return url if ts == self.ts else f"{url}?thread_ts={self.ts}&cid={self.channel_id}"


def save(
    engine: Engine, vault_id: int, thread: Thread, posts: Sequence[Post], *, automatic: bool
) -> Addition | None:
    """If the posts say nothing, the document is removed and the result is None."""
    origin = mirrors.thread_origin(thread.channel_id, thread.ts)
    # A question to the bot would be found as its own answer, so it only explains the replies.
    said = [post for post in posts if not post.asks_us and any(map(str.isalnum, post.text))]
    if not said:
        with engine.db.read() as session:
            held = documents.current(session, vault_id, origin)
        if held:
            with engine.db.write() as session:
                documents.remove(session, vault_id, held[0].id)
        return None
    question = next((_opening(post.text) for post in posts if post.ts == thread.ts), "")
    sections = [
        Section(post.text, heading=_heading(post, question), link=thread.permalink(post.ts))
        for post in said
    ]
    first = said[0]
    identity = Identity(
        origin=origin,
        name=thread.channel_name,
        kind=KIND,
        author=Person(thread.workspace, first.user) if first.user else None,
        author_name=first.author,
        written_at=first.at,
        automatic=automatic,
    )
    transcript = "\n\n".join(f"{each.heading}\n{each.link}\n{each.text}" for each in sections)
    reading = Reading(sections, title=question or _opening(first.text))
    return ingest.add_content(engine, vault_id, identity, transcript.encode(), lambda: reading)


def _heading(post: Post, question: str) -> str:
    """A heading is searched with its text, so a bare "Yes, on Fridays" is found by its question."""
    byline = f"{post.author}, {post.at:%Y-%m-%d}"
    return f"{byline}, replying to “{question}”" if question and post.ts != post.thread else byline


def _opening(text: str) -> str:
    line = " ".join(text.split())
    if len(line) <= _OPENING_CHARACTERS:
        return line
    # A long message usually ends with what it asks.
    asked = line[: line.rfind("?") + 1]
    if len(asked) > _OPENING_CHARACTERS:
        return f"{line[:40]}… {asked[-_OPENING_CHARACTERS:].partition(' ')[2]}"
    return asked or f"{line[:_OPENING_CHARACTERS]}…"
