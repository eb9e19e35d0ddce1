"""A knowledge request: who may know, the asker's click, and the owner's decision."""

from collections.abc import Callable

from bot.slack import phrases as common
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Part, bold, channel, listed, messages, say
from bot.slack.notes import delivery, people, phrases
from bot.slack.notes.tasks import (
    AddToVault,
    Approve,
    AskColleagues,
    Decline,
    EditAndShare,
    FollowUp,
    OnRequest,
    Revoke,
    ShowContext,
    ShowRequest,
    Withdraw,
)
from bot.slack.runtime import consent, permissions
from bot.slack.runtime.audience import to_asker
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Modal, Text, Window
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.renderer import answer_parts
from bot.slack.runtime.tasks import Click, Message
from rag.answers import private
from rag.core.people import Person, Role
from rag.jobs.queue import Job
from rag.notes import inquiries, ledger, requests, shares
from rag.notes.records import Request, RequestState
from rag.query.followups import telling_terms
from rag.query.message import MAX_QUERY_CHARACTERS, read_message
from rag.store import conversations
from rag.store.conversations import Conversation

_EARLIER_QUESTIONS = 4
_LONGEST_NAME_IN_A_LABEL = 30


def can_be_passed_on(message: Message) -> bool:
    """Not "thanks", nor anything else that is about nothing."""
    return bool(telling_terms(message.text)) and len(message.text) <= MAX_QUERY_CHARACTERS


def ask_anyone_button(bot: Bot, question: str, asker: str) -> Part:
    """It is made without a look at any note, so that it says nothing of them."""
    offer = AskColleagues(text=question, asker=asker)
    return offer.button(bot, phrases.ASK_COLLEAGUES)


def follow_up(bot: Bot, job: Job, task: FollowUp) -> None:
    message = task.message
    if not bot.directory.is_full_member(message.user):
        return
    with bot.engine.db.read() as session:
        status = conversations.status_of(session, bot.me.workspace, message.channel, message.id)
    voted_down = status == "answered" and not task.helped
    if not message.direct and not voted_down and _add_privately(bot, job, task):
        return
    if task.helped:
        return
    parts = _hint(bot, message)
    if voted_down and message.direct:
        anyone = ask_anyone_button(bot, message.text, message.user)
        parts = [*(parts or [say(phrases.DID_NOT_HELP)]), anyone]
    try:
        post(bot, job, to_asker(message), messages(parts))
    except SlackRefused:  # the asker or the bot has left the channel meanwhile
        post(bot, job, Destination(bot.directory.direct_channel(message.user)), messages(parts))


def _add_privately(bot: Bot, job: Job, task: FollowUp) -> bool:
    """By direct message, and into no conversation's history."""
    message, engine = task.message, bot.engine
    with engine.db.read() as session:
        thread = Conversation(bot.me.workspace, message.channel, message.thread, "")
        turns = conversations.turns(session, thread, _EARLIER_QUESTIONS)
    history = [{"role": "user", "content": t.question} for t in turns if t.message < message.id]
    least = private.THRESHOLD_BESIDE_AN_ANSWER if task.helped else private.THRESHOLD
    while True:
        scope = people.private_scope(bot, message.user)
        asked = read_message(engine, scope, message.text, history)
        found = [e for e in private.recalled(engine, scope, asked) if e.passage.score >= least]
        if not found:
            return False
        question = people.brief(people.with_names(bot, message.text))
        heading = say(phrases.PRIVATE_ADDITION, channel=channel(message.channel), question=question)
        to = Destination(bot.directory.direct_channel(message.user))
        if people.private_scope(bot, message.user).grants == scope.grants:
            post(bot, job, to, messages([heading, *answer_parts(private.as_answer(found))]))
            return True


def _hint(bot: Bot, message: Message) -> list[Part]:
    asker, question = Person(bot.me.workspace, message.user), people.with_names(bot, message.text)
    owners = inquiries.who_may_know(bot.engine, asker, question, bot.directory.is_full_member)
    if not owners:
        return []
    parts: list[Part] = [say(phrases.MAY_KNOW, names=listed(people.name(bot, o) for o in owners))]
    for owner in owners:
        name = people.brief(bot.directory.profile(owner).name, _LONGEST_NAME_IN_A_LABEL)
        offer = AskColleagues(text=message.text, asker=message.user, named=(owner,))
        parts.append(offer.button(bot, phrases.ASK_ONE.filled(name=name)))
    return parts


def ask_colleagues(bot: Bot, click: Click, offer: AskColleagues) -> Outcome:
    asker = people.acting(bot, click.user)
    if click.user != offer.asker:
        raise NotAllowed(say(phrases.ASKER_ONLY))
    try:
        inquiry = inquiries.ask(bot.engine, asker, people.with_names(bot, offer.text), offer.named)
    except inquiries.TooManyQuestions:
        raise NotAllowed(say(phrases.TOO_MANY, limit=inquiries.QUESTIONS_A_DAY)) from None
    delivery.queue_waiting(bot)
    said = say(
        phrases.ASKING_NAMED if offer.named else phrases.ASKING_ANYONE,
        names=listed(people.name(bot, owner) for owner in offer.named),
        day=people.day(inquiry.closes_at),
    )
    return Outcome([said, Withdraw(inquiry_id=inquiry.id).button(bot, phrases.WITHDRAW)])


def withdraw(bot: Bot, click: Click, offer: Withdraw) -> Outcome:
    inquiries.withdraw(bot.engine, people.acting(bot, click.user), offer.inquiry_id)
    delivery.queue_waiting(bot)
    return Outcome([say(phrases.WITHDRAWN)])


_MOST_VAULTS = 10


def show(bot: Bot, click: Click, offer: ShowRequest) -> Outcome:
    owner, request = _request(bot, click, offer)
    unread = ledger.notifications_of(bot.engine, owner, unread_only=True)
    ledger.mark_read(bot.engine, owner, [n.id for n in unread if n.request_id == request.id])
    return Outcome(delivery.parts(bot, owner, request))


def show_context(bot: Bot, click: Click, offer: ShowContext) -> Outcome:
    owner, request = _request(bot, click, offer)
    around = requests.surroundings(bot.engine, owner, request)
    return Outcome(delivery.context(*around) if around else delivery.parts(bot, owner, request))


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
    if not consent.covers(offer.confirmed_readers, consent.beyond(bot, vault.id, None, click.user)):
        return Outcome(_vaults(bot, click, request), replaces_message=True)

    def add(owner: Person) -> None:
        shared = requests.share(bot.engine, owner, request.id, vault_id=vault.id, key=click.key)
        if shared.text:
            bot.session(member).annotate(vault.id, shared.text, key=request.id)

    return _decided(bot, click, offer, add)


def _vaults(bot: Bot, click: Click, request: Request) -> list[Part]:
    member, name = permissions.full_member(bot, click.user), people.name(bot, request.asker)
    if not (vaults := permissions.vaults_with_role(bot, member, Role.CONTRIBUTOR)):
        raise NotAllowed(say(phrases.NO_VAULT, name=name))
    parts: list[Part] = [people.quoted(request.text or "…"), say(phrases.WHICH_VAULT, name=name)]
    for vault in vaults[:_MOST_VAULTS]:
        readers = tuple(consent.beyond(bot, vault.id, None, click.user))
        named = consent.named(bot, readers)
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
    return Outcome(delivery.parts(bot, *_request(bot, click, offer)), replaces_message=True)


def _too_late(bot: Bot, owner: Person, request: Request) -> list[Part]:
    return [say(phrases.ALREADY_DECIDED), *delivery.parts(bot, owner, request)]
