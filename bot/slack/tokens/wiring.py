"""What tokens add to the bot."""

from bot.slack.feature import Feature
from bot.slack.tokens import commands, phrases

FEATURE = Feature(
    commands={"token": commands.token_command},
    offers={commands.RevokeToken: commands.revoke},
    help=phrases.HELP,
)
