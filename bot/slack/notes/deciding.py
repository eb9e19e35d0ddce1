"""The owner's buttons. Each finds the request by the clicker, so nobody else's click counts."""

from collections.abc import Callable

from bot.slack import permissions, readership
from bot.slack import phrases as common
from bot.slack.blocks import Part, bold, say
from bot.slack.context import Bot
from bot.slack.fields import Text
from bot.slack.modals import Modal, Window
from bot.slack.notes import cards, delivery, people
from bot.slack.notes import sharing_phrases as phrases
from bot.slack.notes.offers import (
    AddToVault,
    Approve,
    Decline,
    EditAndShare,
    OnRequest,
    Revoke,
    ShowContext,
    ShowRequest,
)
from bot.slack.offers import Outcome
from bot.slack.permissions import NotAllowed
from bot.slack.tasks import Click
from rag.core.people import Person, Role
from rag.ingest import annotations
from rag.notes import outbox, requests, shares
from rag.notes.records import Request, RequestState

_MOST_VAULTS = 10


def show(bot: Bot, click: Click, offer: ShowRequest) -> Outcome:
    owner, request = _request(bot, click, offer)
    unread = outbox.notifications_of(bot.engine, owner, unread_only=True)
    outbox.mark_read(bot.engine, owner, [n.id for n in unread if n.request_id == request.id])
    return Outcome(cards.parts(bot, owner, request))


def show_context(bot: Bot, click: Click, offer: ShowContext) -> Outcome:
    owner, request = _request(bot, click, offer)
    around = requests.surroundings(bot.engine, owner, request)
    return Outcome(cards.context(*around) if around else cards.parts(bot, owner, request))


def approve(bot: Bot, click: Click, offer: Approve | EditAndShare) -> Outcome:
    text = click.entered("text") if isinstance(offer, EditAndShare) else None
    return _decided(
        bot,
        click,
        offer,
        lambda owner: requests.share(bot.engine, owner, offer.request_id, text, key=click.key),
    )


def decline(bot: Bot, click: Click, offer: Decline) -> Outcome:
    return _decided(
        bot,
        click,
        offer,
        lambda owner: requests.decline(bot.engine, owner, offer.request_id, key=click.key),
    )


def revoke(bot: Bot, click: Click, offer: Revoke) -> Outcome:
    def take_back(owner: Person) -> None:
        for share in shares.given(bot.engine, owner):
            if share.request_id == offer.request_id:
                shares.revoke(bot.engine, owner, share.id)

    return _decided(bot, click, offer, take_back)


def add_to_vault(bot: Bot, click: Click, offer: AddToVault) -> Outcome:
    owner, request = _request(bot, click, offer)
    if offer.vault_id is None:
        is_pending = request.state is RequestState.PENDING
        return Outcome(
            _vaults(bot, click, request) if is_pending else _too_late(bot, owner, request)
        )
    member = permissions.full_member(bot, click.user)
    vault = permissions.vault_for(bot, member, offer.vault_id, Role.CONTRIBUTOR)
    if not set(readership.beyond(bot, vault.id, None, click.user)) <= set(offer.confirmed_readers):
        return Outcome(_vaults(bot, click, request), replaces_message=True)

    def add(owner: Person) -> None:
        shared = requests.share(bot.engine, owner, request.id, vault_id=vault.id, key=click.key)
        if shared.text:
            name = bot.directory.profile(click.user).name
            annotations.add(bot.engine, vault.id, shared.text, name, owner, key=request.id)

    return _decided(bot, click, offer, add)


def _vaults(bot: Bot, click: Click, request: Request) -> list[Part]:
    member, name = permissions.full_member(bot, click.user), people.name(bot, request.asker)
    if not (vaults := permissions.vaults_with_role(bot, member, Role.CONTRIBUTOR)):
        raise NotAllowed(say(phrases.NO_VAULT, name=name))
    parts: list[Part] = [people.quoted(request.text or "…"), say(phrases.WHICH_VAULT, name=name)]
    for vault in vaults[:_MOST_VAULTS]:
        readers = tuple(readership.beyond(bot, vault.id, None, click.user))
        named = readership.named(bot, readers)
        offer = AddToVault(request_id=request.id, vault_id=vault.id, confirmed_readers=readers)
        parts.append(say(phrases.IN_VAULT, vault=bold(vault.name), readers=named))
        parts.append(offer.button(bot, common.ADD_TO.filled(vault=vault.name)))
    return parts


def _editor(bot: Bot, click: Click, offer: EditAndShare) -> Window:
    owner, request = _request(bot, click, offer)
    if request.state is not RequestState.PENDING:
        return Window(phrases.EDIT_AND_SHARE, _too_late(bot, owner, request))
    field = Text(
        "text",
        phrases.TEXT_TO_SHARE.filled(name=bot.directory.profile(request.asker).name),
        initial=request.text or "",
        hint=phrases.TRIM_OR_REPLY,
        multiline=True,
        longest=requests.MAX_SHARE_CHARACTERS,
    )
    asks = say(phrases.ASKS, name=people.name(bot, request.asker))
    return Window(
        phrases.EDIT_AND_SHARE, [asks, people.quoted(request.question), field], submit=phrases.SHARE
    )


def _faults(bot: Bot, click: Click, offer: EditAndShare) -> dict[str, str]:
    return {} if any(map(str.isalnum, click.entered("text"))) else {"text": phrases.NO_WORDS}


EDITOR = Modal(_editor, approve, check=_faults, closes=True)


def _request(bot: Bot, click: Click, offer: OnRequest) -> tuple[Person, Request]:
    owner = people.acting(bot, click.user)
    return owner, requests.get(bot.engine, owner, offer.request_id)


def _decided(
    bot: Bot, click: Click, offer: OnRequest, decide: Callable[[Person], object]
) -> Outcome:
    try:
        decide(people.acting(bot, click.user))
    except requests.AlreadyDecided:
        return Outcome(_too_late(bot, *_request(bot, click, offer)))
    delivery.queue_waiting(bot)
    return Outcome(cards.parts(bot, *_request(bot, click, offer)), replaces_message=True)


def _too_late(bot: Bot, owner: Person, request: Request) -> list[Part]:
    return [say(phrases.ALREADY_DECIDED), *cards.parts(bot, owner, request)]
