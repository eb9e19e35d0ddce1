"""What a vault's owners should look at: open questions, bad answers and ailing sources."""

import logging
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from rag.access.scopes import Operator, scope_for
from rag.core.errors import ModelError
from rag.engine import Engine
from rag.learning import questions, verified
from rag.learning.questions import Asked
from rag.learning.verified import Verified
from rag.query import equivalence
from rag.store import sources
from rag.store.tables import DocumentRow, SourceRow, VaultRow, now

log = logging.getLogger(__name__)

_SAME_TOPIC = 0.5
_MOST_GROUPED = 500
_MISSED_REFRESHES = 3


class Entry(NamedTuple):
    question: str
    asked: Asked


class Digest(NamedTuple):
    questions: int
    topics: list[list[Entry]]
    """What went unanswered. The largest topic comes first, and in each the most typical entry."""
    voted_down: list[Entry]
    failing: list[SourceRow]
    stale: list[SourceRow]
    overdue: list[Verified]

    @property
    def has_news(self) -> bool:
        return any([self.topics, self.voted_down, self.failing, self.stale, self.overdue])


def compile_for(
    engine: Engine, vault: VaultRow, period: tuple[datetime, datetime], reads: Callable[[str], bool]
) -> Digest:
    """`reads` says whether the owner can read a channel. What an expert has settled is left out."""
    since, until = period
    with engine.db.read() as session:
        scope = scope_for(session, Operator(vault.id))
        recent = questions.of_vault(session, vault.id, since)
        followed = sources.of_vault(session, vault.id)
        answers = verified.matching(session, DocumentRow.vault_id == vault.id)
    recent = [each for each in recent if reads(each.channel_id)]
    settled = {equivalence.key(each.question): each.version for each in answers}

    def still_open(found: Sequence[Asked]) -> list[Entry]:
        entries = (Entry(questions.standing_alone(engine, scope, each), each) for each in found)
        return [entry for entry in entries if not _is_settled(entry, settled)]

    new = [each for each in recent if since <= each.turn.created_at < until]
    disliked = [
        each
        for each in recent
        if any(not vote.helpful and since <= vote.at < until for vote in each.votes)
    ]
    unanswered = still_open([each for each in new if each.status == "not_found"][-_MOST_GROUPED:])
    longest_wait = timedelta(hours=_MISSED_REFRESHES * engine.settings.syncbot_refresh_hours)
    return Digest(
        questions=len(new),
        topics=_by_topic(engine, vault, unanswered),
        voted_down=still_open(sorted(disliked, key=lambda each: each.balance)),
        failing=[source for source in followed if source.failure],
        stale=[
            source
            for source in followed
            if not source.failure
            and now() - (source.refreshed_at or source.created_at) > longest_wait
        ],
        overdue=[each for each in answers if each.review_at <= now()],
    )


def _is_settled(entry: Entry, settled: dict[str, int]) -> bool:
    """Not if it was the verified answer itself that people voted down."""
    version = settled.get(equivalence.key(entry.question))
    cited = {place.get("version") for place in entry.asked.turn.answer["citations"]}
    return version is not None and version not in cited


def _by_topic(engine: Engine, vault: VaultRow, entries: Sequence[Entry]) -> list[list[Entry]]:
    """The question with most neighbours takes them as its topic, and so on with the rest."""
    if len(entries) < 2:
        return [[entry] for entry in entries]
    try:
        vectors = engine.embedder(vault.embedding_model).embed([each.question for each in entries])
    except ModelError as error:
        log.warning("The digest is not grouped by topic: %s", error)
        return [[entry] for entry in entries]
    likeness = vectors @ vectors.T
    likeness[likeness < _SAME_TOPIC] = 0
    left, topics = list(range(len(entries))), []
    while left:
        centre = left[int(likeness[left][:, left].sum(axis=1).argmax())]
        members = [centre, *(at for at in left if at != centre and likeness[centre, at])]
        topics.append([entries[at] for at in members])
        left = [at for at in left if at not in members]
    return sorted(topics, key=len, reverse=True)
