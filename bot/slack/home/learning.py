"""For a vault's owners: how it is used, its glossary, and its tuning."""

from contextlib import suppress
from functools import cache, partial

from bot.slack import phrases as common
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Paragraph, Run, bold, messages, say
from bot.slack.feedback.digest import reader, section, topic
from bot.slack.feedback.phrases import QUESTIONS
from bot.slack.home import phrases
from bot.slack.home.layout import Content, Controls, Divider, Entry, Facts, Visit, day, one_line
from bot.slack.home.offers import EditTerm, SwitchTerm, Tune, UndoTuning
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Choice, Text, Window
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import Click, RedrawHome
from rag.core.errors import NotFoundError, StorageUnavailable, SyncBotError
from rag.core.i18n import Phrase
from rag.core.people import Role
from rag.jobs.queue import Job, Lane
from rag.learning import calibration, questions
from rag.learning.digest import USAGE_WEEKS, OldDocument, usage_of
from rag.operations import tuning
from rag.query import glossary
from rag.store import documents
from rag.store.tables import VaultRow
from rag.store.tables.learning import TermRow

_LONGEST_NAME = 90
_ONE_WRONG_IN = (20, 10, 5)

TUNE = Phrase("Tune this vault")
UNDO_TUNING = Phrase("Undo")
TUNING_EXPLAINED = Phrase(
    "Tuning finds the abbreviations in this vault and its channels' questions. From the votes on "
    "answers it learns how sure I have to be before I answer. It never reads notes or DMs."
)
WRONG_ALLOWED = Phrase("How many answers may be wrong?")
FEWER_MEANS = Phrase("The fewer you allow, the more often I say “not found”.")
NO_MORE_THAN_NOW = Phrase("No more than now")
ONE_IN = Phrase("One in {count}")
TUNING_BEGUN = Phrase("I'm tuning {vault}, and will send you the result in a few minutes.")
TUNING_OF = Phrase("Tuning {vault}:")
LAST_TUNED = Phrase("Last tuned on {day}")
TUNING_UNDONE = Phrase("That tuning is undone.")
ADD_TERM = Phrase("Add a term")
EDIT_TERM = Phrase("Edit the term")
TERM = Phrase("What people say")
MEANING = Phrase("What the documents call it")
NO_TERMS = Phrase("The glossary is empty.")
TERM_FROM = Phrase("From {name}")
TERM_FROM_QUESTIONS = Phrase("From a reworded question")
TERM_BY_OWNER = Phrase("Written by an owner")
TERM_GONE = Phrase("That term is no longer in the glossary.")
TERM_IS_OFF = Phrase("switched off")
SWITCH_TERM_ON = Phrase("Switch on")
SWITCH_TERM_OFF = Phrase("Switch off")
TERM_IN_USE = Phrase("{term} is in use from the next question on.")
TERM_OUT_OF_USE = Phrase("{term} is no longer used.")
USAGE = Phrase(
    "{questions} in {weeks} weeks: {answered} answered, {declined} declined, {voted_down} voted "
    "down."
)
NO_USAGE = Phrase("Nobody has asked this vault in a channel in the last {weeks} weeks.")
USAGE_COVERS = Phrase("Only questions asked openly in channels that you can read are counted.")
CHART_KEY = Phrase("Questions a week: █ answered, ░ declined")
MOST_ASKED = Phrase("Most asked")
OPEN_GAPS = Phrase("Open gaps")
OFTEN_CITED_BUT_OLD = Phrase("Often cited, but old")
CITED_AND_CHANGED = Phrase("cited {times} times, unchanged since {day}")


class TuneVault(RedrawHome):
    kind = "tune-vault"
    lane = Lane.BULK
    vault_id: int
    wrong: float | None


def draw_usage(visit: Visit, vault: VaultRow, role: Role) -> Content:
    bot = visit.bot
    usage = usage_of(bot.engine, vault, reader(bot, visit.member))
    total = usage.total
    if not total.questions:
        return [say(NO_USAGE, weeks=USAGE_WEEKS), Facts([USAGE_COVERS])]

    def old(document: OldDocument) -> list[Run]:
        changed = day(bot, visit.user, document.changed)
        about = CITED_AND_CHANGED.filled(times=document.cited, day=changed)
        return [Run(f"{one_line(document.name, _LONGEST_NAME)} ({about})")]

    summary = say(
        USAGE,
        questions=QUESTIONS.counted(total.questions),
        weeks=USAGE_WEEKS,
        answered=f"{total.answered / total.questions:.0%}",
        declined=f"{total.declined / total.questions:.0%}",
        voted_down=f"{total.voted_down / total.questions:.0%}",
    )
    return [
        summary,
        Paragraph([Run(usage.chart())], preformatted=True),
        Facts([CHART_KEY]),
        *section(MOST_ASKED, usage.topics, partial(topic, bot)),
        *section(OPEN_GAPS, usage.gaps, partial(topic, bot)),
        *section(OFTEN_CITED_BUT_OLD, usage.old_documents, old),
        Facts([USAGE_COVERS]),
    ]


def draw_tuning(visit: Visit, vault: VaultRow, role: Role) -> Content:
    bot, terms = visit.bot, _terms(visit.bot, visit.user, vault.id)
    with bot.engine.db.read() as session:
        last = calibration.latest(session, vault.id)
        ids = list({row.document_id for row in terms if row.document_id})
        names = {each.id: each.name for each in documents.listing(session, vault.id, ids)}

    def entry(row: TermRow) -> Content:
        origin: str = TERM_FROM_QUESTIONS if row.turn_id else TERM_BY_OWNER
        if row.document_id:
            origin = TERM_FROM.filled(name=names.get(row.document_id, ""))
        facts = [origin, None if row.is_on else TERM_IS_OFF]
        button = EditTerm(vault_id=vault.id, term_id=row.id).button(bot, phrases.CHANGE)
        return [Entry(f"{row.term} = {row.meaning}", facts, button)]

    actions = [(Tune, TUNE), (EditTerm, ADD_TERM)]
    content: Content = [
        Controls([offer(vault_id=vault.id).button(bot, label) for offer, label in actions])
    ]
    if last:
        when = LAST_TUNED.filled(day=day(bot, visit.user, last.created_at))
        undo = UndoTuning(vault_id=vault.id, tuning_id=last.id).button(bot, UNDO_TUNING)
        content += [
            Entry(when, button=undo),
            Paragraph([Run(str(calibration.Report(**last.report)))]),
        ]
    found = visit.matching(terms, lambda row: [row.term, row.meaning])
    return [*content, Divider(), *visit.paged(found, entry, NO_TERMS)]


def _terms(bot: Bot, user: str, vault_id: int) -> list[TermRow]:
    """Less those from a channel that this owner can't read."""
    vault = permissions.acting_as(bot, user, vault_id, Role.OWNER)
    reads = cache(reader(bot, permissions.full_member(bot, user)))
    with bot.engine.db.read() as session:
        rows = glossary.listing(session, vault.id)
        asked = [row.turn_id and questions.get(session, row.turn_id) for row in rows]
    return [
        row for row, each in zip(rows, asked, strict=True) if not each or reads(each.channel_id)
    ]


def _term(bot: Bot, click: Click, offer: EditTerm | SwitchTerm) -> TermRow | None:
    rows = {row.id: row for row in _terms(bot, click.user, offer.vault_id)}
    if offer.term_id and offer.term_id not in rows:
        raise NotAllowed(say(TERM_GONE))
    return rows.get(offer.term_id or 0)


def show_term(bot: Bot, click: Click, offer: EditTerm) -> Window:
    row = _term(bot, click, offer)
    parts: Content = [
        Text("term", TERM, row.term if row else "", longest=glossary.LONGEST_TERM),
        Text("meaning", MEANING, row.meaning if row else "", longest=glossary.LONGEST_MEANING),
    ]
    if row:
        label = SWITCH_TERM_OFF if row.is_on else SWITCH_TERM_ON
        switch = SwitchTerm(vault_id=offer.vault_id, term_id=row.id, on=not row.is_on)
        parts.append(switch.button(bot, phrases.REMOVE if row.is_owners else label))
    return Window(EDIT_TERM if row else ADD_TERM, parts, common.SAVE)


def save_term(bot: Bot, click: Click, offer: EditTerm) -> Outcome:
    row, term, meaning = _term(bot, click, offer), click.entered("term"), click.entered("meaning")
    with bot.engine.db.write() as session:
        if row and (row.term, row.meaning) == (term, meaning):
            glossary.switch(session, row.id, on=True)
        else:
            if row:
                glossary.switch(session, row.id, on=False)
            glossary.define(session, offer.vault_id, term, meaning)
    return Outcome([say(TERM_IN_USE, term=bold(term))])


def switch_term(bot: Bot, click: Click, offer: SwitchTerm) -> Outcome:
    row = _term(bot, click, offer)
    with bot.engine.db.write() as session:
        glossary.switch(session, offer.term_id, on=offer.on)
    done = TERM_IN_USE if offer.on else TERM_OUT_OF_USE
    return Outcome([say(done, term=bold(row.term if row else ""))])


def show_tuning(bot: Bot, click: Click, offer: Tune) -> Window:
    permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    rates = {str(count): ONE_IN.filled(count=count) for count in _ONE_WRONG_IN}
    options = {"now": NO_MORE_THAN_NOW, **rates}
    field = Choice("wrong", WRONG_ALLOWED, "now", hint=FEWER_MEANS, options=options)
    return Window(TUNE, [say(TUNING_EXPLAINED), field], phrases.CONTINUE)


def begin_tuning(bot: Bot, click: Click, offer: Tune) -> Outcome:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    wrong = {str(count): 1 / count for count in _ONE_WRONG_IN}.get(click.entered("wrong"))
    bot.enqueue(TuneVault(user=click.user, run=click.trigger, vault_id=vault.id, wrong=wrong))
    return Outcome([say(TUNING_BEGUN, vault=bold(vault.name))])


def tune(bot: Bot, job: Job, task: TuneVault) -> None:
    try:
        member = permissions.full_member(bot, task.user)
        vault = permissions.vault_for(bot, member, task.vault_id, Role.OWNER)
    except (NotAllowed, NotFoundError):
        return
    try:
        result = str(tuning.tune(bot.engine, vault.id, wrong=task.wrong, reads=reader(bot, member)))
    except StorageUnavailable:
        raise
    except SyncBotError as error:
        result = str(error)
    parts = [say(TUNING_OF, vault=bold(vault.name)), Paragraph([Run(result)])]
    with suppress(SlackRefused):
        post(bot, job, Destination(bot.directory.direct_channel(task.user)), messages(parts))
    bot.enqueue(RedrawHome(user=task.user, run=f"{task.run}:tuned"))


def undo_tuning(bot: Bot, click: Click, offer: UndoTuning) -> Outcome:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    tuning.undo(bot.engine, vault.id, offer.tuning_id)
    return Outcome([say(TUNING_UNDONE)])
