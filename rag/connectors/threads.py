"""Chat threads as documents, with a section for each message, from the Web API or an export."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from rag.core.people import Person
from rag.core.results import Addition
from rag.core.text.encoding import clean
from rag.engine import Engine
from rag.ingest import intake
from rag.readers.base import Reading, Section
from rag.readers.chat import NameOf, message_text
from rag.store import documents, mirrors
from rag.store.documents import Identity

OWN_POST_MARK = "syncbot-"
"""Begins the first block's id in all that SyncBot posts."""

_SAID_BY_SOMEONE = (
    None,
    "bot_message",
    "file_share",
    "file_comment",
    "me_message",
    "reply_broadcast",
    "thread_broadcast",
)
_TIMESTAMP = re.compile(r"\d{1,11}\.\d{1,9}")


@dataclass(frozen=True)
class Post:
    ts: str
    thread: str
    user: str | None
    author: str
    text: str
    file_ids: tuple[str, ...]
    by_bot: bool
    asks_us: bool

    @property
    def at(self) -> datetime:
        return datetime.fromtimestamp(float(self.ts), UTC)


def order(ts: str | None) -> tuple[int, ...]:
    """Timestamps are ids with more digits than a float holds."""
    return tuple(map(int, ts.split("."))) if ts else ()


def parse(raw: dict[str, Any], name_of: NameOf, own_user: str | None) -> Post | None:
    """None for what is nobody's knowledge: notices, and SyncBot's own posts."""
    user, ts = raw.get("user"), str(raw.get("ts"))
    block_ids = (str(block.get("block_id")) for block in raw.get("blocks") or ())
    is_own = (user and user == own_user) or any(id_.startswith(OWN_POST_MARK) for id_ in block_ids)
    thread = str(raw.get("thread_ts") or ts)
    well_formed = _TIMESTAMP.fullmatch(ts) and _TIMESTAMP.fullmatch(thread)
    if is_own or raw.get("subtype") not in _SAID_BY_SOMEONE or not well_formed:
        return None
    bot_name = raw.get("username") or (raw.get("bot_profile") or {}).get("name")
    files = [file for file in raw.get("files") or () if file.get("mode") != "tombstone"]
    return Post(
        ts=ts,
        thread=thread,
        user=user,
        author=" ".join(clean(bot_name or (name_of(user) if user else "An app")).split()),
        text=message_text(raw, name_of, without_user=own_user),
        file_ids=tuple(file["id"] for file in files if "id" in file),
        by_bot=bool(raw.get("bot_id")),
        asks_us=f"<@{own_user}" in (raw.get("text") or ""),
    )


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


def save_thread(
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
    return intake.add_content(engine, vault_id, identity, transcript.encode(), lambda: reading)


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
