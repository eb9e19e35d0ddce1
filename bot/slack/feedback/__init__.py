"""Votes, experts, verified answers and the weekly digest."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from apscheduler.schedulers.base import BaseScheduler

from bot.slack.feedback import digest, edits, experts, phrases, tasks, votes
from bot.slack.runtime.context import Bot
from bot.slack.runtime.feature import Feature
from bot.slack.runtime.modals import Modal
from bot.slack.runtime.tasks import Task
from rag.learning import verified
from rag.learning.experts import latest_referral
from rag.store.tables import now


def _tasks_for(bot: Bot, event: dict[str, Any], event_id: str) -> Iterator[Task]:
    yield from edits.tasks_for(bot, event, event_id)
    if event["type"] != "message" or event.get("channel_type") == "im" or event.get("bot_id"):
        return
    channel, changed = event["channel"], event.get("message") or {}
    with bot.engine.db.read() as session:
        if ts := event.get("deleted_ts") or changed.get("ts"):
            if verified.from_message(session, channel, ts):
                yield tasks.FollowMessage(event_id=event_id, channel=channel, ts=ts)
        elif "thread_ts" in event and "user" in event and event.get("text"):
            referral = latest_referral(session, channel, event["thread_ts"])
            if referral and f"<@{bot.me.user_id}" not in event["text"]:
                turn_id = referral.turn_id
                yield tasks.OfferToVerify(user=event["user"], turn_id=turn_id, ts=event["ts"])


def _schedule(bot: Bot, scheduler: BaseScheduler) -> None:
    soon = now() + timedelta(minutes=3)
    for queue in (digest.queue_digests, experts.queue_reviews):
        scheduler.add_job(queue, "interval", [bot], hours=1, next_run_time=soon)


FEATURE = Feature(
    handlers={
        tasks.TagExperts: experts.tag_experts,
        tasks.OfferToVerify: experts.offer_to_verify,
        tasks.FollowMessage: experts.follow_message,
        tasks.WithdrawQuestion: edits.follow,
        tasks.AskForReview: experts.ask_for_review,
        tasks.SendDigest: digest.send_digest,
        tasks.SendFeedback: digest.send_feedback,
    },
    commands={"digest": digest.digest_command, "feedback": digest.feedback_command},
    offers={
        tasks.Vote: votes.vote,
        tasks.AskAPerson: experts.ask_a_person,
        tasks.Verify: experts.verify,
        tasks.StillRight: experts.still_right,
        tasks.RemoveVerified: experts.remove,
    },
    modals={
        tasks.SayWhy: Modal(votes.ask_why, votes.take_reason, closes=True),
        tasks.ChangeVerified: Modal(experts.show_change, experts.change, closes=True),
    },
    tasks_for=lambda bot, event, event_id: list(_tasks_for(bot, event, event_id)),
    schedule=_schedule,
    help=phrases.HELP,
)
