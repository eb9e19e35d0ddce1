"""Saves a thread to a vault, and makes the vaults' copies of it match Slack.

The thread is always fetched anew, so it doesn't matter in which order events arrive.
"""

from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from bot.slack import phrases
from bot.slack.client.api import SlackRefused, paged
from bot.slack.client.blocks import Run, bold, say
from bot.slack.runtime import consent
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Outcome, SaveThread
from bot.slack.runtime.responses import respond_with
from bot.slack.runtime.tasks import Interaction, Save
from bot.slack.vaults.tasks import AddPostedFile, BackfillFile
from rag.connectors import threads
from rag.connectors.threads import Post, order
from rag.core.results import Addition
from rag.jobs.queue import Job
from rag.store import documents, locks, mirrors
from rag.store.tables import LinkRow, MirrorRow, now

NO_ACCESS = ("channel_not_found", "not_in_channel")


class Fetched(NamedTuple):
    thread: threads.Thread
    posts: list[Post]


def one_at_a_time(bot: Bot) -> AbstractContextManager[None]:
    """Fetching and storing go together, or an older copy could be stored last."""
    return locks.hold(bot.engine.db, "mirroring")


def fetch(bot: Bot, channel: str, ts: str) -> Fetched:
    """Takes any message of the thread. A deleted thread has no posts."""
    try:
        raw = list(
            paged(bot.client.conversations_replies, "messages", channel=channel, ts=ts, limit=200)
        )
    except SlackRefused as error:
        if error.code != "thread_not_found":
            raise
        raw = []
    if raw and (root := raw[0].get("thread_ts", ts)) != ts:
        return fetch(bot, channel, root)
    return parsed(bot, channel, ts, raw)


def parsed(bot: Bot, channel: str, ts: str, raw: list[dict[str, Any]]) -> Fetched:
    def name_of(user: str) -> str:
        return bot.directory.profile(user).name

    by_ts = {message["ts"]: message for message in raw}  # each page repeats the first message
    posts = [
        post for each in by_ts.values() if (post := threads.parse(each, name_of, bot.me.user_id))
    ]
    name = f"#{bot.directory.channel(channel).name}"
    thread = threads.Thread(bot.me.workspace, bot.me.url, channel, name, ts)
    return Fetched(thread, sorted(posts, key=lambda post: order(post.ts)))


def save(bot: Bot, vault_id: int, fetched: Fetched) -> Addition | None:
    """At a member's wish: the whole thread, as far as it goes now."""
    if not fetched.posts:
        return None
    with bot.engine.db.read() as session:
        held = mirrors.of_thread(session, fetched.thread.channel_id, fetched.thread.ts)
    known = next((m for d, m in held if d.vault_id == vault_id and d.kind == threads.KIND), None)
    indexed_until = known.indexed_until if known else None
    return _store(bot, vault_id, fetched, fetched.posts[-1].ts, indexed_until, automatic=False)


def update(bot: Bot, fetched: Fetched, followers: list[LinkRow], *, backfill: bool) -> None:
    """Applies edits and deletions to every copy, and gives followers what is new."""
    thread = fetched.thread
    with bot.engine.db.read() as session:
        held = mirrors.of_thread(session, thread.channel_id, thread.ts)
    copies: dict[int, MirrorRow | None] = {
        document.vault_id: mirror for document, mirror in held if document.kind == threads.KIND
    }
    indexing = {link.vault_id for link in followers if link.messages_since}
    for vault_id in copies.keys() | indexing:
        mirror = copies.get(vault_id)
        saved, indexed = (mirror.saved_until, mirror.indexed_until) if mirror else (None, None)
        if vault_id in indexing and fetched.posts:
            indexed = fetched.posts[-1].ts
        _store(bot, vault_id, fetched, saved, indexed, automatic=True)

    posted = {file_id for post in fetched.posts for file_id in post.file_ids}
    for document, _ in held:
        if document.kind != threads.KIND and mirrors.file_id(document.origin) not in posted:
            with bot.engine.db.write() as session:
                documents.remove(session, document.vault_id, document.id)
    for link in followers:
        if link.files_since:
            _queue_files(bot, link, fetched, BackfillFile if backfill else AddPostedFile)


def _store(
    bot: Bot,
    vault_id: int,
    fetched: Fetched,
    saved_until: str | None,
    indexed_until: str | None,
    *,
    automatic: bool,
) -> Addition | None:
    # A later reply was not there when its readers were agreed to, so it stays out.
    posts = [
        post
        for post in fetched.posts
        if order(post.ts) <= order(saved_until)
        or (order(post.ts) <= order(indexed_until) and _may_add(bot, post))
    ]
    added = threads.save_thread(bot.engine, vault_id, fetched.thread, posts, automatic=automatic)
    if added and added.document_id:
        with bot.engine.db.write() as session:
            mirrors.record(
                session,
                added.document_id,
                channel_id=fetched.thread.channel_id,
                thread=fetched.thread.ts,
                saved_until=saved_until,
                indexed_until=indexed_until,
                checked_at=now(),
            )
    return added


def _may_add(bot: Bot, post: Post) -> bool:
    return not bot.directory.is_guest(post.user) if post.user else post.by_bot


def _queue_files(bot: Bot, link: LinkRow, fetched: Fetched, task: type[AddPostedFile]) -> None:
    for post in fetched.posts:
        for file_id in post.file_ids if post.user and _may_add(bot, post) else ():
            origin = mirrors.file_origin(file_id)
            with bot.engine.db.read() as session:
                settled = documents.from_origin(
                    session, link.vault_id, origin
                ) or documents.is_excluded(session, link.vault_id, origin)
            if not settled:
                bot.enqueue(
                    task(
                        vault_id=link.vault_id,
                        channel=link.channel_id,
                        thread=fetched.thread.ts,
                        user=post.user or "",
                        file_id=file_id,
                        run=str(link.files_since),
                    )
                )


def save_thread(bot: Bot, interaction: Interaction, offer: SaveThread) -> Outcome:
    if interaction.direct:
        return Outcome([say(phrases.ONLY_IN_A_CHANNEL)])
    cleared = consent.clear(bot, interaction, offer, Run(phrases.THIS_THREAD.filled()))
    if isinstance(cleared, Outcome):
        return cleared
    with one_at_a_time(bot):
        fetched = fetch(bot, interaction.channel, offer.ts)
        added = save(bot, cleared.vault.id, fetched)
    if not added:
        return Outcome([say(phrases.NOTHING_TO_SAVE)])
    phrase = phrases.THREAD_ALREADY_SAVED if added.status == "unchanged" else phrases.THREAD_SAVED
    undo = Run(f"/syncbot remove {added.document_id}", "code")
    return Outcome([say(phrase, vault=bold(cleared.vault.name), undo=undo)])


def run_save(bot: Bot, job: Job, task: Save) -> None:
    respond_with(lambda: save_thread(bot, task, SaveThread(ts=task.ts)), bot, job, task)
