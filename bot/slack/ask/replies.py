"""What the reply to a question says."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bot.slack import phrases
from bot.slack.ask import attachments, followups, posted, private, welcome
from bot.slack.ask import phrases as own_phrases
from bot.slack.ask.tasks import Volunteer
from bot.slack.client.blocks import Paragraph, Part, Run, bold, say
from bot.slack.feedback import votes
from bot.slack.notes import capture as notes
from bot.slack.runtime.audience import Route, conversation_of
from bot.slack.runtime.context import Bot
from bot.slack.runtime.renderer import addition_problems, answer_parts, some_names
from bot.slack.runtime.tasks import Message, Reply
from bot.slack.vaults import links
from rag.access.refusals import FormClosed, SuggestionGone
from rag.access.scopes import Scope
from rag.answers import suggestions
from rag.answers.pipeline import has_material
from rag.answers.request import Choice
from rag.core.results import Answer
from rag.session import Session, Thread
from rag.store import documents
from rag.store.conversations import forget_posted
from rag.tools.registry import plugin_tools

_PAGE_SIZE = 8

_Preview = Callable[[str], None] | None


class Draft(NamedTuple):
    parts: list[Part]
    suggest: Callable[[], Sequence[Choice]] = tuple
    """Called once the reply is out, so that nobody waits for it."""
    answer: Answer | None = None

    @property
    def helped(self) -> bool:
        return self.answer is not None and self.answer.status == "answered"


def compose(bot: Bot, task: Reply, routed: Route, session: Session, on_sentence: _Preview) -> Draft:
    """It has no parts if the bot was not asked and has no answer."""
    message, lead = task.message, ""
    if named := private.named_vault(message, session.scope):
        if not named.vault:
            return Draft([_no_such_vault(named.name, session.scope)])
        session, lead = session.within(named.vault.id), f"in {named.name}: "
        message = message.model_copy(update={"text": named.question})
    scope = session.scope
    read = [addition for addition in task.attachments if addition.document_id]
    has_documents = has_material(bot.engine, scope)
    draft = Draft([])
    if task.attachments and notes.only_hands_over_files(bot, message):
        message = message.model_copy(update={"text": ""})
    if message.text and (has_documents or plugin_tools(bot.engine, scope)):
        draft = _answer(bot, message, routed, session, on_sentence, lead)
    elif read:
        draft = Draft([say(phrases.FILES_READ, files=some_names(each.name for each in read))])
    elif has_documents and not task.attachments:
        draft = Draft([say(phrases.ASK_SOMETHING)], lambda: suggestions.starters(bot.engine, scope))
    elif not task.attachments:
        draft = Draft(_first_steps(bot, message, scope))
    if isinstance(task, Volunteer) and not (
        draft.helped and draft.answer and draft.answer.citations
    ):
        with bot.engine.db.write() as db:
            forget_posted(db, conversation_of(bot, message, routed), message.id)
        return Draft([])
    parts: list[Part] = [*addition_problems(task.attachments), *draft.parts]
    feedback = votes.reply_parts(bot, message, routed, draft.answer) if draft.answer else []
    if draft.answer:
        parts += posted.with_actions(bot, message, routed, draft.answer, scope.vault_ids, feedback)
        parts += [] if message.response_url else welcome.reply_parts(bot, message)
    # One button to ask people is enough. The channel's own leads on to the other.
    asks_people = draft.helped or not feedback
    parts += notes.reply_parts(bot, message, draft.answer, asks_people=asks_people)
    if routed.closed_vaults:
        parts += links.offer_to_open(bot, message, routed.closed_vaults)
    if read:
        parts += attachments.offer_to_keep(bot, message, scope, read)
    return draft._replace(parts=parts)


def _answer(
    bot: Bot, message: Message, routed: Route, session: Session, on_sentence: _Preview, lead: str
) -> Draft:
    """`lead` names the one vault that is searched, and so begins each button's question."""
    pressed, zone = message.pressed, bot.directory.profile(message.user).zone
    thread = Thread(conversation_of(bot, message, routed), message.id)
    if pressed:
        thread = thread._replace(suggested_by=pressed.version, of_form=pressed.of_form)
    else:
        thread = thread._replace(overheard=lambda: followups.context(bot, message))
    try:
        response = session.ask(
            message.text,
            thread=thread,
            skip=pressed.skip if pressed else 0,
            page_size=_PAGE_SIZE,
            on_sentence=on_sentence,
        )
    except SuggestionGone:
        return Draft([say(phrases.SUGGESTION_GONE)])
    except FormClosed:
        return Draft([say(phrases.FORM_CLOSED)])
    parts: list[Part] = []
    if pressed and not pressed.of_form:  # nothing else in the thread shows what was asked
        question, names = lead + message.text, session.request(message.text).names
        for user, name in names.items():
            question = question.replace(f"@{user}", name)
        parts.append(say(phrases.ASKED, name=names[message.user], question=question))
    answer = response.answer

    def led(options: Sequence[Choice]) -> list[Choice]:
        return [choice._replace(question=lead + choice.question) for choice in options]

    parts += [*answer_parts(answer, zone), *_left_out(bot, session.scope, answer)]
    if response.choices:
        return Draft(
            [*parts, *posted.choice_buttons(bot, message, led(response.choices))], answer=answer
        )
    return Draft(parts, lambda: led(suggestions.after(answer, message.text)), answer)


def _left_out(bot: Bot, scope: Scope, answer: Answer) -> list[Part]:
    """Someone who knows that a document says so would otherwise think the search at fault."""
    if answer.status == "answered" or answer.style == "listed":
        return []
    with bot.engine.db.read() as session:
        count = sum(len(documents.superseded_ids(session, id_)) for id_ in scope.vault_ids)
    text = phrases.LEFT_OUT.filled(documents=phrases.SUPERSEDED_DOCUMENTS.counted(count))
    return [Paragraph([Run(text, "italic")])] if count else []


def _no_such_vault(name: str, scope: Scope) -> Part:
    if names := sorted(vault.name for vault in scope.vaults if not vault.hidden):
        return say(own_phrases.NO_SUCH_VAULT, name=bold(name), vaults=some_names(names))
    return say(phrases.NO_VAULTS_OF_YOURS)


def _first_steps(bot: Bot, message: Message, scope: Scope) -> list[Part]:
    if scope.vaults:
        return [say(phrases.NOTHING_TO_SEARCH)]
    if message.direct:
        return [say(phrases.NO_VAULTS_OF_YOURS), *links.where_to_join(bot)]
    return links.offer_new_vault(bot, phrases.CHANNEL_HAS_NO_VAULT)
