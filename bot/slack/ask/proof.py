"""Show proof: each cited passage in its context, and its page or file in a direct message."""

import json
import logging
import re
from itertools import zip_longest
from pathlib import PurePosixPath

from bot.slack import phrases as common
from bot.slack.ask import phrases, posted
from bot.slack.ask.tasks import SendFile, SendOriginal, ShowProof
from bot.slack.client.api import SlackRefused, SlackUnavailable, upload
from bot.slack.client.blocks import Paragraph, Part, Run, bold, messages, say
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Window
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.renderer import source_line
from bot.slack.runtime.tasks import Click, Interaction
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.i18n import spoken
from rag.core.people import Role
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater, describe
from rag.proof import citations
from rag.proof.citations import Proof
from rag.tables.working import ROWS

_SOURCES_AT_A_TIME = 3
_LINES_SHOWN, _COLUMNS_SHOWN, _CELL_SHOWN = 13, 8, 24


def show(bot: Bot, click: Click, offer: ShowProof) -> Window:
    row = posted.clicked(bot, click, offer.answer_id)
    places, member = posted.places(row), bot.directory.member(click.user)
    owned = permissions.vaults_with_role(bot, member, Role.OWNER) if member else []
    zone, last = bot.directory.profile(click.user).zone, offer.skip + _SOURCES_AT_A_TIME
    parts: list[Part] = []
    has_buttons: set[tuple[int, str]] = set()
    for cited in places[offer.skip : last]:
        if not (proof := posted.proof_for(bot, click, row, cited)):
            parts.append(say(phrases.SOURCE_GONE, n=cited.n))
            continue
        parts += [Paragraph([Run(f"[{cited.n}] "), *source_line(proof.citation, zone)])]
        parts.append(_as_a_table(proof) if proof.rows else _in_context(proof))
        if proof.rows and not _fits(proof.table):
            count = ROWS.counted(sum(map(len, proof.rows.values())))
            parts.append(
                say(phrases.ROWS_ARE_COMING, rows=count)
                if member
                else say(phrases.NO_FILES_FOR_GUESTS)
            )
            if member:
                bot.enqueue(SendFile(**_who(click), answer_id=row.id, n=cited.n, what="rows"))
        if proof.is_pdf:
            said = phrases.PAGE_IS_COMING if member else phrases.NO_FILES_FOR_GUESTS
            parts.append(Paragraph([Run(spoken(said), "italic")]))
        if member and proof.is_pdf:
            bot.enqueue(SendFile(**_who(click), answer_id=row.id, n=cited.n, what="page"))
        document, marked = proof.citation.document_id, proof.citation.superseded
        if (document, proof.citation.document) in has_buttons:
            continue
        has_buttons.add((document, proof.citation.document))
        if member and proof.has_file:
            original = SendOriginal(answer_id=row.id, n=cited.n)
            parts.append(original.button(bot, phrases.ORIGINAL_FILE))
        if proof.vault_id and proof.vault_id in (vault.id for vault in owned):
            parts.append(posted.supersede_button(bot, proof.vault_id, document, undo=marked))
    if last < len(places):
        parts.append(ShowProof(answer_id=row.id, skip=last).button(bot, phrases.NEXT_SOURCES))
    return Window(phrases.PROOF, parts)


def send_original(bot: Bot, click: Click, offer: SendOriginal) -> Outcome:
    task = SendFile(**_who(click), answer_id=offer.answer_id, n=offer.n, what="original")
    proof = to_hand_out(bot, task)
    bot.enqueue(task)
    return Outcome([say(phrases.FILE_IS_COMING, file=bold(proof.citation.document))])


def to_hand_out(bot: Bot, task: SendFile) -> Proof:
    """Raises unless the person may have that page or file at this moment."""
    if not bot.directory.is_full_member(task.user):
        raise permissions.NotAllowed(say(phrases.NO_FILES_FOR_GUESTS))
    row = posted.clicked(bot, task, task.answer_id)
    for cited in posted.places(row):
        if cited.n == task.n and (proof := posted.proof_for(bot, task, row, cited)):
            return proof
    raise permissions.NotAllowed(say(phrases.SOURCE_GONE, n=task.n))


def _who(click: Click) -> dict[str, str]:
    return click.model_dump(include=set(Interaction.model_fields))


def _in_context(proof: Proof) -> Paragraph:
    citation = proof.citation
    header = citation.table_header or ""
    above = f"{header}\n" if header and header not in proof.before else ""
    # Bold can't span lines.
    quote = [run for line in citation.quote.split("\n") for run in (Run("\n"), bold(line))][1:]
    runs = [Run(above + proof.before), *quote, Run(proof.after)]
    return Paragraph([Run(run.text.replace("\t", " | "), run.style) for run in runs], quoted=True)


def _fits(table: list[list[str]]) -> bool:
    return _beginning(table) == table


def _beginning(table: list[list[str]]) -> list[list[str]]:
    def cut(cell: str) -> str:
        return cell if len(cell) <= _CELL_SHOWN else f"{cell[: _CELL_SHOWN - 1]}…"

    return [list(map(cut, row[:_COLUMNS_SHOWN])) for row in table[:_LINES_SHOWN]]


def _as_a_table(proof: Proof) -> Paragraph:
    rows = _beginning(proof.table)
    widths = [max(map(len, cells)) for cells in zip_longest(*rows, fillvalue="")]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return Paragraph([Run("\n".join(lines))], preformatted=True)


log = logging.getLogger(__name__)

_ATTEMPTS_BEFORE_TELLING = 3
_LONGEST_STEM = 100


def send_file(bot: Bot, job: Job, task: SendFile) -> None:
    what = f"[{task.n}]"
    try:
        proof = to_hand_out(bot, task)
        what = proof.citation.source if task.what == "page" else proof.citation.document
        _send(bot, job, task, proof)
        return
    except (RetryLater, StorageUnavailable):
        raise
    except NotAllowed as refusal:
        reason = refusal.reason
    except SyncBotError as error:
        if isinstance(error, SlackUnavailable) and job.attempts < _ATTEMPTS_BEFORE_TELLING:
            raise
        reason = say(phrases.NOT_SENT, what=what, cause=str(error))
    except Exception as error:
        log.error("Job %s failed: %s", job.id, describe(error))
        reason = say(common.BROKE, job=job.id)
    if bot.directory.is_full_member(task.user):
        post(bot, job, Destination(bot.directory.direct_channel(task.user)), messages([reason]))


def _send(bot: Bot, job: Job, task: SendFile, proof: Proof) -> None:
    """Slack completes an upload only once, so a retry with the same file id can't post twice."""
    is_retry = "file" in job.notes
    if not is_retry:
        name, data, highlighted = _content(bot, task, proof)
        file_id = upload(bot.client, name, data)
        to_hand_out(bot, task)  # drawing and uploading take a while
        bot.queue.note(job, file=file_id, highlighted=highlighted)
    parts: list[Part] = []
    if task.what == "page":
        source = source_line(proof.citation, bot.directory.profile(task.user).zone)
        parts = [Paragraph([Run(f"[{task.n}] "), *source])]
    if not job.notes["highlighted"]:
        parts.append(say(phrases.NOT_HIGHLIGHTED))
    try:
        bot.client.files_completeUploadExternal(
            files=[{"id": job.notes["file"]}],
            channel_id=bot.directory.direct_channel(task.user),
            blocks=json.dumps(_without_links(parts)) if parts else None,
        )
    except SlackRefused:
        if not is_retry:
            raise


def _without_links(parts: list[Part]) -> list[object]:
    """Completing an upload can't be told not to unfurl."""
    paragraphs = (part for part in parts if isinstance(part, Paragraph))
    plain = [Paragraph([Run(run.text, run.style) for run in each.runs]) for each in paragraphs]
    return list(messages(plain)[0]["blocks"])


def _content(bot: Bot, task: SendFile, proof: Proof) -> tuple[str, bytes, bool]:
    """Its file name, its bytes, and whether it is all that was promised."""
    name = PurePosixPath(re.sub(r"[^\w .()-]+", "_", proof.citation.document))
    stem = name.stem[:_LONGEST_STEM] or "document"
    if task.what == "page":
        image = citations.draw(bot.engine, proof)
        return f"{stem}-{proof.citation.page}.png", image.png, image.highlighted
    if task.what == "rows":
        return f"{stem}-rows.csv", citations.rows_as_csv(proof), True
    suffix = ".pdf" if proof.is_pdf else name.suffix[:10]
    return stem + suffix, citations.original(bot.engine, proof), True
