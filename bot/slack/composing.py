"""What the reply to a question says."""

from collections.abc import Callable, Sequence
from datetime import UTC, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bot.slack import attachments, choices, linking, overhearing, phrases, welcome
from bot.slack.blocks import Part, say
from bot.slack.context import Bot
from bot.slack.learning import hooks as learning
from bot.slack.notes import hooks as notes
from bot.slack.rendering import addition_problems, answer_parts, some_names
from bot.slack.routing import Route
from bot.slack.tasks import Message, Reply
from rag.access import Scope
from rag.asking import suggestions
from rag.asking.answering import has_material
from rag.asking.conversing import converse, has_open_form, needs_history
from rag.asking.naming import user_ids_in
from rag.asking.request import Choice, Request
from rag.results import Answer
from rag.store import inventory
from rag.store.conversations import Conversation
from rag.tools import plugin_tools

_PAGE_SIZE = 8
_MOST_MENTIONS = 5


class Draft(NamedTuple):
    parts: list[Part]
    suggest: Callable[[], Sequence[Choice]] = tuple
    """Called once the reply is out, so that nobody waits for it."""
    answer: Answer | None = None

    @property
    def helped(self) -> bool:
        return self.answer is not None and self.answer.status == "answered"


def compose(
    bot: Bot, task: Reply, routed: Route, scope: Scope, on_sentence: Callable[[str], None]
) -> Draft:
    message = task.message
    read = [addition for addition in task.attachments if addition.document_id]
    has_documents = has_material(bot.engine, scope)
    draft = Draft([])
    if message.text and (has_documents or plugin_tools(bot.engine, scope)):
        draft = _answer(bot, message, routed, scope, on_sentence)
    elif read:
        draft = Draft([say(phrases.FILES_READ, files=some_names(each.name for each in read))])
    elif has_documents and not task.attachments:
        draft = Draft([say(phrases.ASK_SOMETHING)], lambda: suggestions.starters(bot.engine, scope))
    elif not task.attachments:
        draft = Draft(_first_steps(bot, message, scope))
    parts: list[Part] = [*addition_problems(task.attachments), *draft.parts]
    if draft.answer:
        parts += learning.reply_parts(bot, message, routed, draft.answer)
        parts += welcome.reply_parts(bot, message)
    parts += notes.reply_parts(bot, message, routed, draft.answer)
    if routed.closed_vaults:
        parts += linking.offer_to_open(bot, message, routed.closed_vaults)
    if read:
        parts += attachments.offer_to_keep(bot, message, scope, read)
    return draft._replace(parts=parts)


def _answer(
    bot: Bot, message: Message, routed: Route, scope: Scope, on_sentence: Callable[[str], None]
) -> Draft:
    pressed = message.pressed
    people = [message.user, *user_ids_in(message.text)[:_MOST_MENTIONS]]
    request = Request(
        bot.engine,
        scope,
        message.text,
        zone=_zone(bot.directory.profile(message.user).zone),
        asker=message.user,
        names={user: bot.directory.profile(user).name for user in people},
        skip=pressed.skip if pressed else 0,
        page_size=_PAGE_SIZE,
        on_sentence=on_sentence,
    )
    reader = message.user if message.direct else routed.to.only_for
    where = Conversation(bot.me.workspace, message.channel, message.thread, reader)
    if pressed and pressed.version:
        with bot.engine.db.read() as session:
            if not inventory.visible_versions(session, scope, [pressed.version]):
                return Draft([say(phrases.SUGGESTION_GONE)])
    if pressed and pressed.of_form and not has_open_form(request, where, message.id):
        return Draft([say(phrases.FORM_CLOSED)])
    response = converse(
        request,
        where,
        message.id,
        overheard=overhearing.context(bot, message)
        if needs_history(request) and not pressed
        else (),
        suggested_by=pressed.version if pressed else None,
    )
    parts: list[Part] = []
    if pressed and not pressed.of_form:  # nothing else in the thread shows what was asked
        question = message.text
        for user, name in request.names.items():
            question = question.replace(f"@{user}", name)
        parts.append(say(phrases.ASKED, name=request.names[message.user], question=question))
    parts += [*answer_parts(response.answer), *choices.buttons(bot, message, response.choices)]
    if response.choices:
        return Draft(parts, answer=response.answer)
    return Draft(parts, lambda: suggestions.after(response.answer, message.text), response.answer)


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError):
        return UTC


def _first_steps(bot: Bot, message: Message, scope: Scope) -> list[Part]:
    if scope.vaults:
        return [say(phrases.NOTHING_TO_SEARCH)]
    if message.direct:
        return [say(phrases.NO_VAULTS_OF_YOURS)]
    return linking.offer_new_vault(bot, phrases.CHANNEL_HAS_NO_VAULT)
