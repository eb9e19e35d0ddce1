"""Show proof: each cited passage in its context, and what can be done with its document."""

from bot.slack import permissions
from bot.slack.answers import phrases, posted, superseding
from bot.slack.answers.offers import SendOriginal, ShowProof
from bot.slack.answers.tasks import SendFile
from bot.slack.blocks import Paragraph, Part, Run, bold, say
from bot.slack.context import Bot
from bot.slack.modals import Window
from bot.slack.offers import Outcome
from bot.slack.rendering import source_line
from bot.slack.tasks import Click, Interaction
from rag.core.i18n import spoken
from rag.core.people import Role
from rag.proof.citations import Proof

_SOURCES_AT_A_TIME = 3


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
        parts.append(_in_context(proof))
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
            parts.append(superseding.button(bot, proof.vault_id, document, undo=marked))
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
