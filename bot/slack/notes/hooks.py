"""Where a question's way to its reply meets private notes."""

from bot.slack.blocks import Part
from bot.slack.context import Bot
from bot.slack.routing import Route
from bot.slack.tasks import Message
from rag.jobs import Job
from rag.results import Answer


def take_as_note(bot: Bot, job: Job, message: Message) -> bool:
    """True if the message was a note, and has had its reply."""
    return False


def reply_parts(bot: Bot, message: Message, routed: Route, answer: Answer | None) -> list[Part]:
    """What goes under the reply."""
    return []


def after_reply(bot: Bot, message: Message, *, helped: bool) -> None:
    """Looks for what the asker alone may be told. Calling it again does no harm."""
