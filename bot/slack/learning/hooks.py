"""Where a reply meets the vault's learning."""

from bot.slack.blocks import Part
from bot.slack.context import Bot
from bot.slack.routing import Route
from bot.slack.tasks import Message
from rag.results import Answer


def reply_parts(bot: Bot, message: Message, routed: Route, answer: Answer) -> list[Part]:
    """What goes under the reply."""
    return []
