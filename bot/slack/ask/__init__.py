"""From a question to its answer, and what can be done with that answer."""

from typing import Any

from bot.slack.ask import agent, corrections, phrases, private, proof, unprompted
from bot.slack.ask.offers import Retract, SendOriginal, ShowProof, Supersede
from bot.slack.ask.tasks import SendFile, SuggestPrompts, Volunteer
from bot.slack.runtime.context import Bot
from bot.slack.runtime.feature import Feature
from bot.slack.runtime.modals import Modal
from bot.slack.runtime.tasks import Task


def _tasks_for(bot: Bot, event: dict[str, Any], event_id: str) -> list[Task]:
    found = (unprompted.task_for(bot, event), agent.task_for(event, event_id))
    return [task for task in found if task]


FEATURE = Feature(
    handlers={
        SendFile: proof.send_file,
        Volunteer: unprompted.volunteer,
        SuggestPrompts: agent.suggest_prompts,
    },
    commands={"ask": private.ask_command},
    offers={SendOriginal: proof.send_original, Supersede: corrections.supersede},
    modals={
        ShowProof: Modal(proof.show),
        Retract: Modal(corrections.confirm, corrections.retract, closes=True),
    },
    tasks_for=_tasks_for,
    help=phrases.HELP,
)
