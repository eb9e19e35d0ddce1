"""What Home says."""

from bot.slack.home.phrases.contents import *  # noqa: F403
from bot.slack.home.phrases.managing import *  # noqa: F403
from bot.slack.home.phrases.notes import *  # noqa: F403
from bot.slack.home.phrases.pages import *  # noqa: F403
