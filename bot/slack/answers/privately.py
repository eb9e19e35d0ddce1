"""`/syncbot ask`: a direct message to the bot, asked and answered wherever one happens to be."""

from bot.slack.answers import phrases
from bot.slack.blocks import Part, say
from bot.slack.context import Bot
from bot.slack.tasks import Command, Message, Pressed, Receive


def ask_command(bot: Bot, command: Command) -> list[Part]:
    if not bot.directory.is_full_member(command.user):
        return [say(phrases.GUESTS_MENTION_ME)]
    if not command.argument:
        return [say(phrases.HOW_TO_ASK)]
    is_quoted_whole = '"' not in command.argument
    message = Message(
        channel=bot.directory.direct_channel(command.user),
        ts="",
        thread_ts=None,
        user=command.user,
        text=command.argument if is_quoted_whole else command.text,
        file_ids=(),
        direct=True,
        pressed=Pressed(trigger=command.trigger, skip=0, version=None, of_form=False),
        response_url=command.response_url,
    )
    bot.enqueue(Receive(message=message))
    return []
