"""One vault's digest as the parts of a message."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from bot.slack.blocks import Paragraph, Run, bold, channel, say
from bot.slack.context import Bot
from bot.slack.learning import phrases
from bot.slack.learning.referring import shortened
from rag.connectors.threads import Thread
from rag.core.i18n import spoken
from rag.learning.digest import Digest, Entry
from rag.learning.verified import Verified
from rag.store.tables import SourceRow, VaultRow

T = TypeVar("T")

_MOST_LINES = 8
_MOST_EXAMPLES = 2
_LONGEST_LINE = 160


def digest_parts(
    bot: Bot, vault: VaultRow, digest: Digest, period: tuple[datetime, datetime]
) -> list[Paragraph]:
    def linked(entry: Entry) -> Run:
        asked = entry.asked
        thread = Thread(bot.me.workspace, bot.me.url, asked.channel_id, "", asked.thread)
        return Run(_brief(entry.question), url=thread.permalink(asked.ts))

    def topic(entries: list[Entry]) -> list[Run]:
        first, *others = {entry.question.lower(): entry for entry in entries}.values()
        count = f" ({len(entries)}×)" if len(entries) > 1 else ""
        runs = [linked(first), Run(f"{count} "), channel(first.asked.channel_id)]
        for entry in others[:_MOST_EXAMPLES]:
            runs += [Run(f"\n    {spoken(phrases.ALSO)}"), linked(entry)]
        return runs

    def voted_down(entry: Entry) -> list[Run]:
        against = [vote for vote in entry.asked.votes if not vote.helpful]
        reasons = [f"\n    “{_brief(vote.reason)}”" for vote in against if vote.reason]
        return [linked(entry), Run(f" ({len(against)} 👎)"), *map(Run, reasons[:_MOST_EXAMPLES])]

    since, until = period
    heading = say(
        phrases.DIGEST,
        vault=bold(vault.name),
        since=f"{since:%Y-%m-%d}",
        until=f"{until - timedelta(seconds=1):%Y-%m-%d}",
        questions=phrases.QUESTIONS.counted(digest.questions),
    )
    return [
        heading,
        *_section(phrases.UNANSWERED, digest.topics, topic),
        *_section(phrases.VOTED_DOWN, digest.voted_down, voted_down),
        *_section(phrases.FAILING, digest.failing, _source),
        *_section(phrases.STALE, digest.stale, _source),
        *_section(phrases.OVERDUE, digest.overdue, _overdue),
    ]


def _section(title: str, items: Sequence[T], line: Callable[[T], list[Run]]) -> list[Paragraph]:
    runs = [run for item in items[:_MOST_LINES] for run in (Run("\n• "), *line(item))]
    if len(items) > _MOST_LINES:
        runs.append(Run(f"\n{phrases.AND_MORE.filled(count=len(items) - _MOST_LINES)}"))
    return [Paragraph([bold(spoken(title)), *runs])] if items else []


def _source(source: SourceRow) -> list[Run]:
    state = spoken(phrases.NEVER_READ)
    if source.refreshed_at:
        state = phrases.LAST_READ.filled(date=f"{source.refreshed_at:%Y-%m-%d}")
    cause = f": {_brief(source.failure)}" if source.failure else ""
    return [Run(_brief(source.title or source.location)), Run(f" ({state}){cause}")]


def _overdue(answer: Verified) -> list[Run]:
    about = f" ({_brief(answer.reply.author_name)}, {answer.review_at:%Y-%m-%d})"
    return [Run(_brief(answer.question), url=answer.reply.link), Run(about)]


def _brief(text: str) -> str:
    return shortened(" ".join(text.split()), _LONGEST_LINE)
