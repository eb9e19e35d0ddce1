"""What a vault's owners should look at: the weekly digest, and the figures on its usage."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from sqlalchemy import select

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
USAGE_WEEKS = 8
_MOST_LISTED = 5
_OFTEN = 3
_BAR_WIDTH = 20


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


class Week(NamedTuple):
    monday: date
    answered: int
    declined: int
    voted_down: int
    """Of the answered ones. A retracted answer counts too."""

    @property
    def questions(self) -> int:
        return self.answered + self.declined


class OldDocument(NamedTuple):
    id: int
    name: str
    cited: int
    changed: datetime


class Usage(NamedTuple):
    weeks: list[Week]
    """Oldest first. The last is the current one."""
    topics: list[list[Entry]]
    gaps: list[list[Entry]]
    """By topic, what was declined and has not been answered since."""
    old_documents: list[OldDocument]

    @property
    def total(self) -> Week:
        mondays, *counts = zip(*self.weeks, strict=True)
        return Week(mondays[0], *map(sum, counts))

    def chart(self) -> str:
        """A bar for each week: █ for what was answered, and ░ for what was declined."""
        scale = _BAR_WIDTH / max(_BAR_WIDTH, *(week.questions for week in self.weeks))
        lines = []
        for week in self.weeks:
            full, whole = (round(scale * count) for count in (week.answered, week.questions))
            bar = "█" * full + "░" * (whole - full)
            lines.append(f"{week.monday} {bar}{' ' * bool(bar)}{week.questions}")
        return "\n".join(lines)


def usage_of(
    engine: Engine, vault: VaultRow, reads: Callable[[str], bool] = lambda channel_id: True
) -> Usage:
    """From the same questions as the digest, less small talk. It says nothing of who asked."""
    today = now().date()
    mondays = [today - timedelta(today.weekday() + 7 * n) for n in range(USAGE_WEEKS)][::-1]
    since = datetime.combine(mondays[0], time(), UTC)
    with engine.db.read() as session:
        scope = scope_for(session, Operator(vault.id))
        recent = questions.of_vault(session, vault.id, since)
        answers = verified.matching(session, DocumentRow.vault_id == vault.id)
    open_to_them = set(filter(reads, {each.channel_id for each in recent}))
    recent = [
        each
        for each in recent
        if each.channel_id in open_to_them
        and each.turn.created_at >= since
        and not each.is_small_talk
    ]
    entries = [
        Entry(questions.standing_alone(engine, scope, each), each)
        for each in recent[-_MOST_GROUPED:]
    ]
    topics = _by_topic(engine, vault, entries)
    latest = {equivalence.key(entry.question): entry.asked.status for entry in entries}
    settled = {equivalence.key(each.question) for each in answers}
    still_open = {key for key, status in latest.items() if status == "not_found"} - settled
    gaps = [
        [
            entry
            for entry in topic
            if entry.asked.status == "not_found" and equivalence.key(entry.question) in still_open
        ]
        for topic in topics
    ]
    return Usage(
        weeks=[_week(monday, recent) for monday in mondays],
        topics=[topic for topic in topics if len(topic) > 1][:_MOST_LISTED],
        gaps=sorted(filter(None, gaps), key=len, reverse=True)[:_MOST_LISTED],
        old_documents=_old_documents(engine, vault, recent)[:_MOST_LISTED],
    )


def _week(monday: date, recent: Sequence[Asked]) -> Week:
    asked = [each for each in recent if 0 <= (each.turn.created_at.date() - monday).days < 7]
    answered = [each for each in asked if each.status != "not_found"]
    voted_down = sum(each.balance < 0 or each.status == "retracted" for each in answered)
    return Week(monday, len(answered), len(asked) - len(answered), voted_down)


def _old_documents(engine: Engine, vault: VaultRow, recent: Sequence[Asked]) -> list[OldDocument]:
    cited = Counter(
        document_id
        for each in recent
        for document_id in {place["document_id"] for place in each.turn.answer["citations"]}
    )
    often = [document_id for document_id, count in cited.items() if count >= _OFTEN]
    query = select(DocumentRow).filter_by(vault_id=vault.id).where(DocumentRow.id.in_(often))
    with engine.db.read() as session:
        found = [
            OldDocument(row.id, row.name, cited[row.id], row.written_at or row.updated_at)
            for row in session.scalars(query)
            if row.kind != verified.KIND  # those have reviews of their own
        ]
    oldest = now() - timedelta(days=engine.settings.syncbot_review_days)
    return sorted((each for each in found if each.changed < oldest), key=lambda each: -each.cited)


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
        model = engine.models.likeness_model(vault.embedding_model)
        vectors = engine.embedder(model).embed([each.question for each in entries])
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
