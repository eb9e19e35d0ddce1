"""What people say in a thread without mentioning the bot: follow-ups, context, or chatter."""

import re
from contextlib import suppress
from typing import Any

from bot.slack import phrases
from bot.slack.ask import phrases as own_phrases
from bot.slack.client.api import SlackRefused, SlackUnavailable, paged
from bot.slack.client.blocks import Part, Run, say
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.tasks import Command, Message, Overheard, Receive, plain_text
from bot.slack.vaults.links import linked_here
from rag.answers.dialogue import Said
from rag.connectors.threads import order
from rag.core.people import Role
from rag.jobs.queue import Job
from rag.query.intent import reads_as_a_question
from rag.query.kinds import recognise
from rag.store import conversations, membership
from rag.store.conversations import Conversation
from rag.store.membership import Listens

_MESSAGES_OF_CONTEXT = 6
_SETTINGS: dict[str, dict[str, Any]] = {
    **{listens.value: {"listens": listens} for listens in Listens},
    "public": {"private": False},
    "private": {"private": True},
    "ephemeral": {"private": True},
}
_FOR_PEOPLE = re.compile(
    r"@\w|\b(?:any(?:one|body)|some(?:one|body)|every(?:one|body)|folks|guys|let['’]s|shall we"
    r"|who (?:wants|is coming|['’]s in)|your?\b(?<!can you)(?<!could you)"
    r"|(?:irgend)?jemand|leute|ihr|euch|wollen wir|d(?:u|ir|ich)\b(?<!kannst du))",
    re.IGNORECASE,
)


def replies_command(bot: Bot, command: Command) -> list[Part]:
    member = permissions.full_member(bot, command.user)
    permissions.this_channel(bot, command)
    where, words = (bot.me.workspace, command.channel), re.findall(r"[^\s,]+", command.argument)
    if unknown := [word for word in words if word.lower() not in _SETTINGS]:
        problem = say(own_phrases.NOT_A_SETTING, word=Run(unknown[0][:50], "code"))
        return [problem, say(own_phrases.HOW_TO_SET_REPLIES)]
    if words:
        owned = {vault.id for vault in permissions.vaults_with_role(bot, member, Role.OWNER)}
        if not (here := {vault.id for vault in linked_here(bot, command.channel)}) & owned:
            raise NotAllowed(say(phrases.OWNERS_ONLY if here else phrases.CHANNEL_HAS_NO_VAULT))
    with bot.engine.db.write() as session:
        rule = membership.reply_rule(session, *where)
        for word in words:
            rule = rule._replace(**_SETTINGS[word.lower()])
            membership.set_reply_rule(session, *where, rule)
    readers = own_phrases.REPLIES_ARE_PRIVATE if rule.private else own_phrases.REPLIES_ARE_PUBLIC
    return [*map(say, (own_phrases.LISTENS[rule.listens], readers, own_phrases.HOW_TO_SET_REPLIES))]


def may_be_a_follow_up(bot: Bot, message: Message) -> bool:
    """Quick enough for a listener."""
    if not message.thread_ts or not message.text or message.file_ids:
        return False
    where = (bot.me.workspace, message.channel)
    with bot.engine.db.read() as session:
        listens = membership.reply_rule(session, *where).listens is not Listens.MENTIONS
        return listens and conversations.has_begun(session, *where, message.thread)


def consider(bot: Bot, job: Job, task: Overheard) -> None:
    """It is for the bot if it reads so, and directly follows an exchange with the bot."""
    message = task.message
    if not (_asks(bot, message) or recognise(message.text) or _fills_a_form(bot, message)):
        return
    if (earlier := _before(bot, message)) and _is_with_us(bot, message, earlier[-1]):
        bot.enqueue(Receive(message=message))


def _asks(bot: Bot, message: Message) -> bool:
    if _FOR_PEOPLE.search(message.text) or not reads_as_a_question(bot.engine.models, message.text):
        return False
    where = (bot.me.workspace, message.channel)
    with bot.engine.db.read() as session:
        if membership.reply_rule(session, *where).listens is not Listens.ASKER:
            return True
        own = conversations.of_asker(session, *where, message.user)
    return any(each.thread == message.thread for each in own)


def _is_with_us(bot: Bot, message: Message, last: dict[str, Any]) -> bool:
    """A private reply is not in the thread, so there the person's own last question stands in."""
    if last.get("user") != message.user:
        return last.get("user") == bot.me.user_id
    private = Conversation(bot.me.workspace, message.channel, message.thread, message.user)
    with bot.engine.db.read() as session:
        answered = [turn.message for turn in conversations.turns(session, private)]
    return _asks_us(bot, last) or last["ts"] in answered


def _fills_a_form(bot: Bot, message: Message) -> bool:
    with bot.engine.db.read() as session:
        for reader in ("", message.user):
            where = Conversation(bot.me.workspace, message.channel, message.thread, reader)
            if (conversations.open_form(session, where, message.user) or {}).get("after"):
                return "@" not in message.text
    return False


def context(bot: Bot, message: Message) -> list[Said]:
    """People's last words here. They say what is being asked, and are never evidence."""
    if message.thread_ts and not message.direct:
        with suppress(SlackRefused, SlackUnavailable):  # the question may well stand alone
            return [
                Said(each["ts"], text)
                for each in _before(bot, message)
                if not each.get("bot_id")
                and not _asks_us(bot, each)
                and (text := plain_text(each.get("text") or ""))
            ][-_MESSAGES_OF_CONTEXT:]
    return []


def _asks_us(bot: Bot, raw: dict[str, Any]) -> bool:
    return f"<@{bot.me.user_id}" in (raw.get("text") or "")


def _before(bot: Bot, message: Message) -> list[dict[str, Any]]:
    where = {"channel": message.channel, "ts": message.thread, "limit": 200}
    by_ts = {
        each["ts"]: each for each in paged(bot.client.conversations_replies, "messages", **where)
    }
    return [by_ts[ts] for ts in sorted(by_ts, key=order) if order(ts) < order(message.ts)]
