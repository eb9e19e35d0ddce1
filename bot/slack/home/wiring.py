"""What this part adds to the bot."""

from bot.slack.feature import Feature

FEATURE = Feature()
