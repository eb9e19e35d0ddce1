"""A request as its owner sees it: the question, the exact piece, and then what became of it."""

from bot.slack.blocks import Paragraph, Part, Payload, Run, bold, messages, say
from bot.slack.context import Bot
from bot.slack.notes import people
from bot.slack.notes import sharing_phrases as phrases
from bot.slack.notes.offers import AddToVault, Approve, Decline, EditAndShare, Revoke, ShowContext
from rag.core.people import Person
from rag.notes import requests
from rag.notes.records import Request, RequestState
from rag.store.tables import VaultRow

_CONTEXT_CHARACTERS = 150


def parts(bot: Bot, owner: Person, request: Request) -> list[Part]:
    name = people.name(bot, request.asker)
    is_pending = request.state is RequestState.PENDING
    asked: list[Part] = [say(phrases.ASKS if is_pending else phrases.ASKED, name=name)]
    asked.append(people.quoted(request.question or "…"))
    return asked + (_choice(bot, owner, request) if is_pending else _outcome(bot, request))


def payload(bot: Bot, owner: Person, request: Request) -> Payload:
    """One message, so that it can be updated. Its notification shows no word of the note."""
    blocks = [block for each in messages(parts(bot, owner, request)) for block in each["blocks"]]
    [summary] = messages([say(phrases.CARD_SUMMARY, name=people.name(bot, request.asker))])
    return summary | {"blocks": blocks}


def _choice(bot: Bot, owner: Person, request: Request) -> list[Part]:
    name, about = people.name(bot, request.asker), {"request_id": request.id}
    shown: list[Part] = [say(phrases.WOULD_BE_SHARED, name=name), people.quoted(request.text or "")]
    labels = {
        Approve: phrases.SHARE,
        EditAndShare: phrases.EDIT_AND_SHARE,
        AddToVault: phrases.ADD_TO_A_VAULT,
        Decline: phrases.DECLINE,
    }
    around = requests.surroundings(bot.engine, owner, request)
    if around is None:
        shown.append(say(phrases.EDITED_SINCE))
    elif any(around):
        before, after = around
        if max(len(before), len(after)) > _CONTEXT_CHARACTERS:
            labels[ShowContext] = phrases.SHOW_CONTEXT
        before = people.brief(before[::-1], _CONTEXT_CHARACTERS)[::-1]
        shown += context(before, people.brief(after, _CONTEXT_CHARACTERS))
    shown.append(say(phrases.SEEN_NOTHING, name=name, day=people.day(request.expires_at)))
    return shown + [kind(**about).button(bot, label) for kind, label in labels.items()]


def context(before: str, after: str) -> list[Part]:
    """In a box of its own, so that it can't be taken for a part of the quoted piece."""
    text = " ".join(filter(None, [before, phrases.THE_PIECE.filled(), after]))
    return [say(phrases.CONTEXT), Paragraph([Run(text)], preformatted=True)]


def _outcome(bot: Bot, request: Request) -> list[Part]:
    shown: list[Part] = [say(phrases.OUTCOMES[request.state], name=people.name(bot, request.asker))]
    if request.state is RequestState.SHARED:
        revoke = Revoke(request_id=request.id).button(bot, phrases.REVOKE)
        shown += [people.quoted(request.text or ""), revoke]
    with bot.engine.db.read() as session:
        if vault := session.get(VaultRow, request.vault_id or 0):
            shown.append(say(phrases.ALSO_IN_VAULT, vault=bold(vault.name)))
    return shown
