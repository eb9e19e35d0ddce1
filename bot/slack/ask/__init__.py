"""From a question to its answer, and what can be done with that answer."""

from typing import Any

from bot.slack.ask import (
    agent,
    attachments,
    followups,
    history,
    phrases,
    posted,
    private,
    proof,
    questions,
    stream,
    unprompted,
)
from bot.slack.ask.tasks import (
    Heard,
    Listen,
    LookAgainForStream,
    MarkOfficial,
    Retract,
    SendFile,
    SendOriginal,
    ShowProof,
    Stop,
    SuggestPrompts,
    Supersede,
    Volunteer,
)
from bot.slack.runtime.context import Bot
from bot.slack.runtime.feature import Feature
from bot.slack.runtime.modals import Modal
from bot.slack.runtime.offers import (
    Ask,
    ClearConversation,
    ExportConversation,
    KeepFiles,
    ListConversations,
)
from bot.slack.runtime.tasks import ClearSign, Overheard, ReadAttachments, Receive, Reply, Task


def _tasks_for(bot: Bot, event: dict[str, Any], event_id: str) -> list[Task]:
    found = (
        questions.task_for(bot, event),
        unprompted.task_for(bot, event),
        agent.task_for(event, event_id),
    )
    return [task for task in found if task]


FEATURE = Feature(
    handlers={
        Receive: questions.receive,
        Listen: attachments.listen,
        Heard: questions.take_up_heard,
        Overheard: followups.consider,
        ReadAttachments: attachments.read_attachments,
        Reply: questions.reply,
        ClearSign: questions.clear_sign,
        SendFile: proof.send_file,
        LookAgainForStream: stream.delete_late_stream,
        Stop: agent.stop,
        Volunteer: unprompted.volunteer,
        SuggestPrompts: agent.suggest_prompts,
    },
    commands={
        "ask": private.ask_command,
        "history": history.history_command,
        "replies": followups.replies_command,
    },
    offers={
        Ask: posted.ask_choice,
        ListConversations: history.list_conversations,
        ExportConversation: history.export,
        ClearConversation: history.clear,
        KeepFiles: attachments.keep_files,
        SendOriginal: proof.send_original,
        Supersede: posted.supersede,
        MarkOfficial: posted.mark_official,
    },
    modals={
        ShowProof: Modal(proof.show),
        Retract: Modal(posted.confirm, posted.retract, closes=True),
    },
    tasks_for=_tasks_for,
    help=phrases.HELP,
)
