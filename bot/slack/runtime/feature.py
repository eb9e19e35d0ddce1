"""What one part of the app adds to the bot. It is the only way to register a handler.

Each part has a `FEATURE` in its `__init__.py`, and `app/dispatch.py` lists the parts.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from apscheduler.schedulers.base import BaseScheduler

from bot.slack.client.blocks import Part
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Modal
from bot.slack.runtime.offers import Offer, Outcome
from bot.slack.runtime.tasks import Click, Command, Task
from rag.jobs.queue import Job


@dataclass(frozen=True)
class Feature:
    handlers: Mapping[type[Task], Callable[[Bot, Job, Any], None]] = field(default_factory=dict)
    commands: Mapping[str, Callable[[Bot, Command], list[Part]]] = field(default_factory=dict)
    offers: Mapping[type[Offer], Callable[[Bot, Click, Any], Outcome]] = field(default_factory=dict)
    modals: Mapping[type[Offer], Modal] = field(default_factory=dict)
    tasks_for: Callable[[Bot, dict[str, Any], str], Iterable[Task]] = lambda bot, event, id_: ()
    """The work that an event and its id lead to. It runs in the listener, so it must be quick."""
    schedule: Callable[[Bot, BaseScheduler], None] = lambda bot, scheduler: None
    help: str = ""
    """Its lines in `/syncbot help`."""
