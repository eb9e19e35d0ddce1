"""A vault follows what is posted in a channel: the switches, and the work that they lead to."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from sqlalchemy.orm import Session

from bot.slack import phrases
from bot.slack.client.api import SlackRefused, download, file_info, file_name, paged
from bot.slack.client.blocks import Paragraph, Part, Run, bold, messages, say
from bot.slack.runtime import consent, permissions, uploads
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Follow, ForgetFollowed, Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.renderer import addition_problems
from bot.slack.runtime.tasks import Command, Followed, Interaction
from bot.slack.vaults import links, threads
from bot.slack.vaults.tasks import (
    AddPostedFile,
    Announce,
    BackfillFile,
    CheckFiles,
    ForgetFile,
    Sweep,
    SyncThread,
)
from rag import readers
from rag.access.scopes import Operator
from rag.connectors.threads import KIND
from rag.core.errors import UnreadableError
from rag.core.i18n import speaking
from rag.core.people import Role
from rag.core.results import Addition
from rag.ingest import intake
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater
from rag.readers.base import Upload
from rag.store import documents, mirrors, vaults
from rag.store.tables import LinkRow, now


def switch_command(what: Followed, bot: Bot, command: Command) -> list[Part]:
    position, name = [*command.text.split(maxsplit=1), "", ""][:2]
    if position.lower() not in ("on", "off"):
        return [say(phrases.HOW_TO_SWITCH, command=_command(what, "on"), off=_command(what, "off"))]
    named = command.model_copy(update={"argument": name.strip('"“”')})
    vault = links.owned_and_linked(bot, named)
    if position.lower() == "on":
        return switch_on(bot, command, Follow(vault_id=vault.id, what=what)).parts
    with bot.engine.db.write() as session:
        link = _link(bot, session, vault.id, command.channel)
        was_on = getattr(link, f"{what}_since")
        setattr(link, f"{what}_since", None)
        count = len(_taken_in(session, vault.id, command.channel, what))
    if was_on:
        _announce(bot, command.trigger, link, what, "off")
    parts: list[Part] = [
        say(phrases.SWITCHED_OFF, vault=bold(vault.name), count=phrases.DOCUMENTS.counted(count))
    ]
    offer = ForgetFollowed(vault_id=vault.id, what=what)
    return [*parts, offer.button(bot, phrases.REMOVE_THEM)] if count else parts


def switch_on(bot: Bot, interaction: Interaction, offer: Follow) -> Outcome:
    member = permissions.full_member(bot, interaction.user)
    info = permissions.this_channel(bot, interaction)
    vault = permissions.vault_for(bot, member, offer.vault_id, Role.OWNER)
    readers = consent.beyond(bot, vault.id, info, interaction.user)

    def worded(names: list[Run]) -> Paragraph:
        phrase = phrases.CONFIRM_FOLLOW_WIDER if readers else phrases.CONFIRM_FOLLOW
        return say(phrase, what=phrases.FOLLOWED[offer.what], vault=bold(vault.name), readers=names)

    if not offer.only_for or not consent.covers(offer.confirmed_readers, readers):
        return consent.question(bot, interaction.user, offer, readers, worded, phrases.SWITCH_ON)
    followers(bot, info.id)  # agreeing to these readers for one switch doesn't cover the other
    with bot.engine.db.write() as session:
        link = _link(bot, session, vault.id, info.id)
        setattr(link, f"{offer.what}_since", now())
        link.agreed_readers = " ".join(readers)
    _announce(bot, interaction.trigger, link, offer.what, "on")
    bot.enqueue(Sweep(channel=info.id, run=interaction.trigger))
    return Outcome([say(phrases.SWITCHED_ON)], replaces_message=True)


def forget_followed(bot: Bot, interaction: Interaction, offer: ForgetFollowed) -> Outcome:
    member = permissions.full_member(bot, interaction.user)
    vault = permissions.vault_for(bot, member, offer.vault_id, Role.OWNER)
    with bot.engine.db.read() as session:
        ids = _taken_in(session, vault.id, interaction.channel, offer.what)
        notes = len(documents.annotation_ids(session, ids))
    names = {"name": Run(phrases.DOCUMENTS.counted(len(ids))), "vault": bold(vault.name)}
    if notes and not offer.only_for:
        question = say(
            phrases.CONFIRM_REMOVE_ANNOTATED,
            annotations=phrases.ANNOTATIONS.counted(notes),
            **names,
        )
        confirmed = offer.model_copy(update={"only_for": interaction.user})
        return Outcome([question, confirmed.button(bot, phrases.REMOVE_THEM)])
    for document_id in ids:
        with bot.engine.db.write() as session:
            documents.remove(session, vault.id, document_id)
    return Outcome([say(phrases.REMOVED, **names)], replaces_message=True)


def followers(bot: Bot, channel: str) -> list[LinkRow]:
    """Switches off any whose vault has gained readers that nobody here agreed to."""
    with bot.engine.db.read() as session:
        links = mirrors.followers(session, channel)
    agreed = []
    for link in links:
        readers = consent.beyond(bot, link.vault_id, bot.directory.channel(channel), "")
        if consent.covers((link.agreed_readers or "").split(), readers):
            agreed.append(link)
            continue
        kinds: tuple[Followed, ...] = ("files", "messages")
        for what in kinds:
            if since := getattr(link, f"{what}_since"):
                _announce(bot, f"{link.vault_id}:{since}", link, what, "stopped")
        with bot.engine.db.write() as session:
            if row := session.get(LinkRow, (link.vault_id, link.workspace, channel)):
                row.files_since = row.messages_since = None
    return agreed


def announce(bot: Bot, job: Job, task: Announce) -> None:
    with bot.engine.db.read() as session:
        vault = vaults.get(session, task.vault_id)
    text = say(
        phrases.ANNOUNCEMENTS[task.change],
        what=phrases.FOLLOWED[task.what],
        vault=bold(vault.name),
        on=_command(task.what, "on"),
        off=_command(task.what, "off"),
    )
    post(bot, job, Destination(task.channel), messages([text]))


def _announce(bot: Bot, cause: str, link: LinkRow, what: Followed, change: str) -> None:
    where = {"channel": link.channel_id, "vault_id": link.vault_id}
    bot.enqueue(
        Announce.model_validate(
            where | {"event_id": f"{cause}:{what}", "what": what, "change": change}
        )
    )


def _command(what: Followed, position: str) -> Run:
    return Run(f"/syncbot {'files' if what == 'files' else 'index'} {position}", "code")


def _link(bot: Bot, session: Session, vault_id: int, channel: str) -> LinkRow:
    if link := session.get(LinkRow, (vault_id, bot.me.workspace, channel)):
        return link
    raise NotAllowed(say(phrases.CHANNEL_HAS_NO_VAULT))


def _taken_in(session: Session, vault_id: int, channel: str, what: Followed) -> list[int]:
    """What came in through the switch. A thread that someone saved is not among it."""
    return [
        document.id
        for document, mirror in mirrors.of_channel(session, channel)
        if document.vault_id == vault_id
        and not mirror.saved_until
        and (document.kind == KIND) == (what == "messages")
    ]


_TURN_SECONDS = 5.0


def is_followed(bot: Bot, channel: str, thread: str, *, is_new: bool) -> bool:
    """Whether a message there can change a vault. Quick enough for a listener."""
    with bot.engine.db.read() as session:
        has_copies = not is_new and mirrors.of_thread(session, channel, thread)
        return bool(has_copies or mirrors.has_followers(session, channel))


def sync_thread(bot: Bot, job: Job, task: SyncThread) -> None:
    with _unless_shut_out(), threads.one_at_a_time(bot):
        links = followers(bot, task.channel)
        fetched = threads.fetch(bot, task.channel, task.thread)
        threads.update(bot, fetched, links, backfill=False)


@contextmanager
def _unless_shut_out() -> Iterator[None]:
    """A channel that the bot can't see is not an empty channel, so nothing is removed."""
    try:
        yield
    except SlackRefused as error:
        if error.code not in threads.NO_ACCESS:
            raise


def sweep(bot: Bot, job: Job, task: Sweep) -> None:
    """The backfill, and the pass that catches what events missed."""
    if "began" not in job.notes:
        bot.queue.note(job, began=now().isoformat())
    turn_ends = time.monotonic() + _TURN_SECONDS
    with _unless_shut_out():
        for _ in _sweep_steps(bot, job, task.channel):
            bot.engine.yield_to_questions()
            if time.monotonic() > turn_ends:
                raise RetryLater(0.5)


def _sweep_steps(bot: Bot, job: Job, channel: str) -> Iterator[None]:
    if not job.notes.get("walked"):
        yield from _walk_history(bot, job, channel)
        bot.queue.note(job, walked=True)
    # What the history did not show has been deleted, or is in a channel that isn't followed.
    began = datetime.fromisoformat(job.notes["began"])
    with bot.engine.db.read() as session:
        unchecked = mirrors.unchecked_threads(session, channel, began)
    for thread in unchecked:
        with threads.one_at_a_time(bot):
            threads.update(bot, threads.fetch(bot, channel, thread), [], backfill=True)
        with bot.engine.db.write() as session:
            mirrors.mark_checked(session, channel, thread)
        yield


def _walk_history(bot: Bot, job: Job, channel: str) -> Iterator[None]:
    """From the newest message back. It resumes at a message, since cursors expire."""
    if not followers(bot, channel):
        return
    reached = job.notes.get("reached")
    history = bot.client.conversations_history
    for message in paged(history, "messages", channel=channel, latest=reached, limit=200):
        if not (links := followers(bot, channel)):
            return
        ts = message["ts"]
        with threads.one_at_a_time(bot):
            if message.get("reply_count"):
                threads.update(bot, threads.fetch(bot, channel, ts), links, backfill=True)
            elif message.get("thread_ts", ts) == ts:  # else a reply that is also shown here
                alone = threads.parsed(bot, channel, ts, [message])
                threads.update(bot, alone, links, backfill=True)
        with bot.engine.db.write() as session:
            mirrors.mark_checked(session, channel, ts)
        bot.queue.note(job, reached=ts)
        yield


def add_posted_file(bot: Bot, job: Job, task: AddPostedFile) -> None:
    links = []
    with _unless_shut_out():  # it may have waited behind thousands of others
        links = followers(bot, task.channel)
    if not any(link.vault_id == task.vault_id and link.files_since for link in links):
        return
    name = "the file"
    try:
        file = file_info(bot.client, task.file_id)
        name = file_name(file)
        known = readers.FORMATS.keys() | readers.NEWER_FORMATS.keys()
        if readers.suffix(name) not in known:  # nobody expects a film to be read
            return
        results = _add(bot, task, download(bot.client, file))
    except (UnreadableError, SlackRefused) as error:
        results = [intake.failure(name, error)]
    forget_if_deleted(bot, task.file_id)  # the event may have come while it was being read
    if isinstance(task, BackfillFile):
        return
    with speaking(bot.directory.locale(task.user)):
        parts: list[Part] = [*addition_problems(r for r in results if r.status != "skipped")]
        with suppress(NotAllowed):  # the poster may have left since
            poster = permissions.session_of(bot, task.user)
            parts += uploads.offer_to_replace(bot, poster, task.vault_id, results)
    if parts:
        with suppress(SlackRefused):
            post(bot, job, Destination(task.channel, only_for=task.user), messages(parts))


def _add(bot: Bot, task: AddPostedFile, upload: Upload) -> list[Addition]:
    # The owner's switch lets it in, whatever role the person who posted it has.
    for_the_owner = bot.session(Operator(task.vault_id), task.user)
    origin = mirrors.file_origin(task.file_id)
    results = for_the_owner.add_file(task.vault_id, origin, upload, automatic=True)
    place = {"channel_id": task.channel, "thread": task.thread, "checked_at": now()}
    with bot.engine.db.write() as session:
        for document_id in filter(None, (each.document_id for each in results)):
            mirrors.record(session, document_id, **place)
    return results


def forget_file(bot: Bot, job: Job, task: ForgetFile) -> None:
    with bot.engine.db.write() as session:
        mirrors.forget_file(session, task.file_id)


def forget_if_deleted(bot: Bot, file_id: str) -> None:
    try:
        deleted = bot.client.files_info(file=file_id)["file"].get("mode") == "tombstone"
    except SlackRefused as error:
        deleted = error.code == "file_deleted"  # "not found" may only mean out of the bot's sight
    if deleted:
        with bot.engine.db.write() as session:
            mirrors.forget_file(session, file_id)


def check_files(bot: Bot, job: Job, task: CheckFiles) -> None:
    with bot.engine.db.read() as session:
        file_ids = [id_ for id_ in mirrors.file_ids(session) if id_ > job.notes.get("reached", "")]
    turn_ends = time.monotonic() + _TURN_SECONDS
    for file_id in file_ids:
        forget_if_deleted(bot, file_id)
        bot.queue.note(job, reached=file_id)
        if time.monotonic() > turn_ends:
            raise RetryLater(5)  # uploads need files.info too, and share its rate limit
