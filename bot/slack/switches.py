"""`/syncbot files` and `/syncbot index`: a vault follows what is posted in a channel."""

from sqlalchemy.orm import Session

from bot.slack import linking, permissions, phrases, readership
from bot.slack.blocks import Part, Run, bold, messages, say
from bot.slack.context import Bot
from bot.slack.offers import Follow, ForgetFollowed, Outcome
from bot.slack.permissions import NotAllowed
from bot.slack.posting import Destination, post
from bot.slack.tasks import Announce, Command, Followed, Interaction, Sweep
from rag.connectors.threads import KIND
from rag.core.people import Role
from rag.jobs.queue import Job
from rag.store import documents, mirrors, vaults
from rag.store.tables import LinkRow, now


def switch_command(what: Followed, bot: Bot, command: Command) -> list[Part]:
    position, name = [*command.text.split(maxsplit=1), "", ""][:2]
    if position.lower() not in ("on", "off"):
        return [say(phrases.HOW_TO_SWITCH, command=_command(what, "on"), off=_command(what, "off"))]
    named = command.model_copy(update={"argument": name.strip('"“”')})
    vault = linking.owned_and_linked(bot, named)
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
    readers = readership.beyond(bot, vault.id, info, interaction.user)
    if not offer.only_for or not set(readers) <= set(offer.confirmed_readers):
        question = say(
            phrases.CONFIRM_FOLLOW_WIDER if readers else phrases.CONFIRM_FOLLOW,
            what=phrases.FOLLOWED[offer.what],
            vault=bold(vault.name),
            readers=readership.named(bot, readers),
        )
        answer = {"confirmed_readers": tuple(readers), "only_for": interaction.user}
        return Outcome([question, offer.model_copy(update=answer).button(bot, phrases.SWITCH_ON)])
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
        readers = readership.beyond(bot, link.vault_id, bot.directory.channel(channel), "")
        if set(readers) <= set((link.agreed_readers or "").split()):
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
