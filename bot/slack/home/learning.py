"""For a vault's owners: how it is used."""

from functools import partial

from bot.slack.client.blocks import Paragraph, Run, say
from bot.slack.feedback.digest import reader, section, topic
from bot.slack.feedback.phrases import QUESTIONS
from bot.slack.home import phrases
from bot.slack.home.layout import Content, Facts, Visit, day, one_line
from rag.core.people import Role
from rag.learning.digest import USAGE_WEEKS, OldDocument, usage_of
from rag.store.tables import VaultRow

_LONGEST_NAME = 90


def draw_usage(visit: Visit, vault: VaultRow, role: Role) -> Content:
    bot = visit.bot
    usage = usage_of(bot.engine, vault, reader(bot, visit.member))
    total = usage.total
    if not total.questions:
        return [say(phrases.NO_USAGE, weeks=USAGE_WEEKS), Facts([phrases.USAGE_COVERS])]

    def old(document: OldDocument) -> list[Run]:
        changed = day(bot, visit.user, document.changed)
        about = phrases.CITED_AND_CHANGED.filled(times=document.cited, day=changed)
        return [Run(f"{one_line(document.name, _LONGEST_NAME)} ({about})")]

    summary = say(
        phrases.USAGE,
        questions=QUESTIONS.counted(total.questions),
        weeks=USAGE_WEEKS,
        answered=f"{total.answered / total.questions:.0%}",
        declined=f"{total.declined / total.questions:.0%}",
        voted_down=f"{total.voted_down / total.questions:.0%}",
    )
    return [
        summary,
        Paragraph([Run(usage.chart())], preformatted=True),
        Facts([phrases.CHART_KEY]),
        *section(phrases.MOST_ASKED, usage.topics, partial(topic, bot)),
        *section(phrases.OPEN_GAPS, usage.gaps, partial(topic, bot)),
        *section(phrases.OFTEN_CITED_BUT_OLD, usage.old_documents, old),
        Facts([phrases.USAGE_COVERS]),
    ]
