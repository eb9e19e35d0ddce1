"""A person's conversations, in their direct message and in the channels that they are in."""

from contextlib import suppress

from bot.slack import phrases as common
from bot.slack.client import blocks
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Paragraph, Run, bold, say, shortened
from bot.slack.home import phrases
from bot.slack.home.layout import Content, Divider, Entry, Facts, Heading, Visit, day
from bot.slack.home.offers import ShowConversation
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Window
from bot.slack.runtime.offers import ClearConversation, ExportConversation
from bot.slack.runtime.tasks import Click
from rag.store import summaries
from rag.store.conversations import Conversation

_MOST_QUESTIONS_LISTED = 2000
_TURNS_SHOWN = 5
_PARAGRAPHS_OF_AN_ANSWER = 12


def draw(visit: Visit) -> Content:
    bot, channels = visit.bot, set(visit.member.channels)
    with suppress(SlackRefused):
        channels.add(bot.directory.direct_channel(visit.user))
    with bot.engine.db.read() as session:
        every = summaries.conversations_of(
            session, visit.member.person, channels, _MOST_QUESTIONS_LISTED
        )

    def entry(asked: summaries.Asked) -> Content:
        _, channel, thread, reader = asked.conversation
        in_channel = channel in visit.member.channels
        facts = [
            common.QUESTIONS.counted(asked.questions),
            day(bot, visit.user, asked.last_at, with_time=True),
            None if in_channel else phrases.DIRECT_MESSAGE,
        ]
        offer = ShowConversation(elsewhere=channel, thread=thread, reader=reader)
        # A thread is about its first question. The direct message goes on for ever.
        title = next(iter(asked.typed[::-1] if thread else asked.typed), phrases.SUGGESTED_QUESTION)
        return [Entry(title, facts, offer.button(bot, phrases.OPEN), [channel] * in_channel)]

    found = visit.matching(every, lambda asked: asked.typed)
    return [Heading(phrases.YOUR_CONVERSATIONS), *visit.paged(found, entry, phrases.NOTHING_ASKED)]


def show(bot: Bot, click: Click, offer: ShowConversation) -> Window:
    conversation = Conversation(bot.me.workspace, click.channel, offer.thread, offer.reader)
    here = permissions.session_here(bot, click, offer.thread)
    if conversation not in here.conversations(click.channel):
        return Window(phrases.CONVERSATION, [say(common.CONVERSATION_GONE)])
    turns = here.turns(conversation, _TURNS_SHOWN + 1)
    parts: Content = [Facts([phrases.ONLY_THE_LATEST] if len(turns) > _TURNS_SHOWN else [])]
    for turn in turns[-_TURNS_SHOWN:]:
        asker = bot.directory.profile(turn.asker).name
        answer = blocks.from_markdown(turn.answer)
        cut = [Paragraph([Run("…")])] if len(answer) > _PARAGRAPHS_OF_AN_ANSWER else []
        parts += [
            Paragraph([bold(shortened(turn.question, 500))]),
            Facts([asker, day(bot, click.user, turn.at, with_time=True)]),
            *answer[:_PARAGRAPHS_OF_AN_ANSWER],
            *cut,
            Divider(),
        ]
    thread = f"/p{offer.thread.replace('.', '')}" if offer.thread else ""
    link = Run(phrases.SEE_IN_SLACK.filled(), url=f"{bot.me.url}archives/{click.channel}{thread}")
    which = {"elsewhere": click.channel, "thread": offer.thread, "reader": offer.reader}
    parts += [
        Paragraph([link]),
        ExportConversation.model_validate(which).button(bot, phrases.EXPORT),
        ClearConversation.model_validate(which).button(bot, phrases.FORGET),
    ]
    return Window(phrases.CONVERSATION, parts)
