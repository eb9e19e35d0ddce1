"""One direct message to the operator for each incident.

No job sends it, since the queue or the database may be what is wrong.
"""

import hashlib
import logging
from contextlib import suppress
from datetime import datetime

from bot.slack.api import paged
from bot.slack.blocks import Paragraph, Run, messages, say
from bot.slack.context import Bot
from bot.slack.watching import phrases
from rag.connectors.threads import OWN_POST_MARK
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.i18n import speaking
from rag.jobs.workers import RetryLater
from rag.operations import incidents
from rag.operations.incidents import Kind, Trouble
from rag.store.tables import now

log = logging.getLogger(__name__)

_HEADLINES = {
    Kind.STORAGE: phrases.STORAGE_FAILS,
    Kind.DISK: phrases.DISK_IS_LOW,
    Kind.BACKUP: phrases.BACKUP_FAILED,
    Kind.STUCK: phrases.JOBS_ARE_STUCK,
    Kind.SET_ASIDE: phrases.JOB_SET_ASIDE,
    Kind.SERVICE: phrases.SERVICE_FAILS,
}


class Watch:
    """Each process has one, as each has its own disk and its own calls to providers."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._told: set[str] = set()
        """Kept here too, for the time in which the database can't record it."""

    def look(self) -> None:
        engine = self._bot.engine
        found = incidents.current_troubles(engine)
        try:
            with engine.db.write() as session:
                to_tell = incidents.record(session, found)
        except StorageUnavailable:
            found = incidents.storage_troubles(engine)
            to_tell = [(trouble, now()) for trouble in found]
        self._told &= {trouble.key for trouble in found}
        for trouble, began in to_tell:
            if trouble.key in self._told or self._tell(trouble, began):
                self._told.add(trouble.key)
                with suppress(StorageUnavailable), engine.db.write() as session:
                    incidents.mark_told(session, trouble)

    def _tell(self, trouble: Trouble, began: datetime) -> bool:
        log.error("%s %s", _HEADLINES[trouble.kind], trouble.detail)
        try:
            if operator := self._bot.engine.settings.syncbot_operator:
                _send_once(self._bot, operator, trouble, began)
        except (SyncBotError, RetryLater) as error:
            cause = error if isinstance(error, SyncBotError) else "Slack is limiting calls."
            log.error("SYNCBOT_OPERATOR has not been told yet. %s", cause)
            return False
        return True


def _send_once(bot: Bot, operator: str, trouble: Trouble, began: datetime) -> None:
    """Looks first, for a post whose response was lost, or that another process made."""
    marker = OWN_POST_MARK + hashlib.sha256(trouble.key.encode()).hexdigest()[:24]
    channel = bot.client.conversations_open(users=operator)["channel"]["id"]
    oldest = f"{(began - incidents.QUIET).timestamp():.6f}"
    recent = paged(bot.client.conversations_history, "messages", channel=channel, oldest=oldest)
    if any(block.get("block_id") == marker for each in recent for block in each.get("blocks", ())):
        return
    with speaking(bot.directory.locale(operator)):
        detail = Paragraph([Run(trouble.detail[:1500])], quoted=True)
        [payload] = messages([say(_HEADLINES[trouble.kind]), detail, say(phrases.ONLY_ONCE)])[:1]
    payload["blocks"][0]["block_id"] = marker
    bot.client.chat_postMessage(channel=channel, unfurl_links=False, unfurl_media=False, **payload)
