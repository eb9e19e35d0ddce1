"""What the bot says. `blocks.say` fills in each {name}."""

from bot.slack.phrases.access import *  # noqa: F403
from bot.slack.phrases.asking import *  # noqa: F403
from bot.slack.phrases.contents import *  # noqa: F403
from bot.slack.phrases.modals import *  # noqa: F403
