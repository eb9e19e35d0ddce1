"""The parts of the app."""

from bot.slack.answers.wiring import FEATURE as ANSWERS
from bot.slack.home.wiring import FEATURE as HOME
from bot.slack.learning.wiring import FEATURE as LEARNING
from bot.slack.notes.wiring import FEATURE as NOTES
from bot.slack.tokens.wiring import FEATURE as TOKENS
from bot.slack.watching.wiring import FEATURE as WATCHING

FEATURES = (ANSWERS, NOTES, LEARNING, HOME, TOKENS, WATCHING)
