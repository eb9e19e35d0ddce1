"""What this part adds to the bot."""

from typing import Any

from bot.slack.answers import (
    agent,
    phrases,
    privately,
    proof,
    retracting,
    sending,
    superseding,
    volunteering,
)
from bot.slack.answers.offers import Retract, SendOriginal, ShowProof, Supersede
from bot.slack.answers.tasks import SendFile, SuggestPrompts, Volunteer
from bot.slack.context import Bot
from bot.slack.feature import Feature
from bot.slack.modals import Modal
from bot.slack.tasks import Task


def _tasks_for(bot: Bot, event: dict[str, Any], event_id: str) -> list[Task]:
    found = (volunteering.task_for(bot, event), agent.task_for(event, event_id))
    return [task for task in found if task]


FEATURE = Feature(
    handlers={
        SendFile: sending.send_file,
        Volunteer: volunteering.volunteer,
        SuggestPrompts: agent.suggest_prompts,
    },
    commands={"ask": privately.ask_command},
    offers={SendOriginal: proof.send_original, Supersede: superseding.supersede},
    modals={
        ShowProof: Modal(proof.show),
        Retract: Modal(retracting.confirm, retracting.retract, closes=True),
    },
    tasks_for=_tasks_for,
    help=phrases.HELP,
)
