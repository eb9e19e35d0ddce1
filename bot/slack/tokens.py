"""`/syncbot token`, for the HTTP API, and the notice of a token that the operator has made."""

from contextlib import suppress

from apscheduler.schedulers.base import BaseScheduler

from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Paragraph, Part, Run, bold, messages, say
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.feature import Feature
from bot.slack.runtime.offers import Offer, Outcome
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import Command, Interaction, Task
from rag.core.errors import StorageUnavailable
from rag.core.i18n import Phrase
from rag.core.text.encoding import clean
from rag.jobs.queue import Job
from rag.store import tokens
from rag.store.tables import now
from rag.store.tables.vaults import TokenRow

HELP = Phrase("`/syncbot token` lists, makes and revokes your tokens for the HTTP API.")
HOW_TO = Phrase(
    "A token lets another tool use SyncBot's HTTP API as you. `/syncbot token new NAME` makes one, "
    "and `/syncbot token read-only NAME` one that can only ask, search and read. "
    "NAME is the tool that it is for."
)
MADE = Phrase(
    "Here is your token {name}. Copy it now: I keep only its hash and can't show it again."
)
CAN_READ = Phrase(
    "Whoever has it can read all that you can ask me about, your private notes included."
)
CAN_WRITE = Phrase("They can also add, remove and share in your name.")
TRY_IT = Phrase("To try it: {command}")
ASK_FOR_ADDRESS = Phrase("Whoever runs SyncBot knows the API's address.")
YOURS = Phrase("Your tokens:")
READ_ONLY = Phrase("read-only")
MADE_ON = Phrase("made {day}")
MADE_BY_OPERATOR = Phrase("made by the operator {day}")
LAST_USED = Phrase("last used {day}")
NEVER_USED = Phrase("never used")
REVOKED_ON = Phrase("revoked {day}")
OPERATOR_MADE_ONE = Phrase(
    "Whoever runs SyncBot has made a token that acts as you. If you didn't ask for it, ask them "
    "why."
)
AND_OLDER = Phrase("And older ones: {count}.")
REVOKE = Phrase("Revoke #{id}")
REVOKED = Phrase("The token {name} is revoked, and works no longer.")
NO_SUCH_TOKEN = Phrase(
    "You have no such token, or it is revoked already. `/syncbot token` lists yours."
)
NAME_TOO_LONG = Phrase("That name is too long. Use at most {most} characters.")


_MOST_LISTED = 20
_LOOK_SECONDS = 10


class TellOfToken(Task):
    kind = "tell-of-token"
    user: str
    token_id: int
    run: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.token_id}:{self.run}"

    @property
    def addressee(self) -> str:
        return self.user


class RevokeToken(Offer):
    kind = "revoke-token"
    token_id: int


def token_command(bot: Bot, command: Command) -> list[Part]:
    verb, rest = [*clean(command.text).split(maxsplit=1), "", ""][:2]
    rest = rest.strip('"“” ')
    if verb.lower() in ("new", "read-only") and rest:
        return _make(bot, command, rest, read_only=verb.lower() == "read-only")
    if verb.lower() == "revoke" and (number := rest.removeprefix("#")[:20]).isdecimal():
        return revoke(bot, command, RevokeToken(token_id=int(number))).parts
    return _list(bot, command)


def revoke(bot: Bot, interaction: Interaction, offer: RevokeToken) -> Outcome:
    """Also for someone who has become a guest since."""
    with bot.engine.db.write() as session:
        name = tokens.revoke(session, offer.token_id, interaction.user)
    return Outcome([say(REVOKED, name=bold(name)) if name else say(NO_SUCH_TOKEN)])


def _make(bot: Bot, command: Command, name: str, *, read_only: bool) -> list[Part]:
    permissions.full_member(bot, command.user)
    if len(name) > tokens.MAX_NAME_LENGTH:
        return [say(NAME_TOO_LONG, most=tokens.MAX_NAME_LENGTH)]
    with bot.engine.db.write() as session:
        row, secret = tokens.issue(
            session, command.user, name, read_only=read_only, request_key=command.key
        )
    url = bot.engine.settings.syncbot_api_url
    example = f'curl -H "Authorization: Bearer TOKEN" {(url or "ADDRESS").rstrip("/")}/v1/me'
    return [
        say(MADE, name=bold(row.name)),
        Paragraph([Run(secret)], preformatted=True),
        say(CAN_READ),
        *([] if read_only else [say(CAN_WRITE)]),
        say(TRY_IT, command=Run(example, "code")),
        *([] if url else [say(ASK_FOR_ADDRESS)]),
        RevokeToken(token_id=row.id).button(bot, REVOKE.filled(id=row.id)),
    ]


def _list(bot: Bot, command: Command) -> list[Part]:
    with bot.engine.db.read() as session:
        newest_first = tokens.listing(session, command.user, with_revoked=True)[::-1]
    own = sorted(newest_first, key=lambda row: bool(row.revoked_at))
    if not own:
        permissions.full_member(bot, command.user)
    parts: list[Part] = [say(YOURS)] if own else []
    for row in own[:_MOST_LISTED]:
        parts += _entry(bot, row)
    if len(own) > _MOST_LISTED:
        parts.append(say(AND_OLDER, count=len(own) - _MOST_LISTED))
    return [*parts, say(HOW_TO)]


def _entry(bot: Bot, row: TokenRow) -> list[Part]:
    line = Paragraph([Run(f"#{row.id} "), bold(row.name), Run(f" ({_facts(row)})")])
    if row.revoked_at:
        return [line]
    return [line, RevokeToken(token_id=row.id).button(bot, REVOKE.filled(id=row.id))]


def _facts(row: TokenRow) -> str:
    made = MADE_ON if row.request_key else MADE_BY_OPERATOR
    used = LAST_USED if row.used_at else NEVER_USED
    facts = [READ_ONLY.filled()] if row.read_only else []
    facts.append(made.filled(day=row.created_at.date()))
    facts.append(used.filled(day=row.used_at and row.used_at.date()))
    facts += [REVOKED_ON.filled(day=row.revoked_at.date())] if row.revoked_at else []
    return ", ".join(facts)


def queue_notices(bot: Bot) -> None:
    """With the day in its key, someone who can't be reached is tried again daily."""
    with suppress(StorageUnavailable):
        with bot.engine.db.read() as session:
            untold = tokens.untold(session)
        for row in untold:
            bot.enqueue(TellOfToken(user=row.user_id, token_id=row.id, run=str(now().date())))


def tell(bot: Bot, job: Job, task: TellOfToken) -> None:
    with bot.engine.db.read() as session:
        row = session.get(TokenRow, task.token_id)
    if not row or row.told_at:
        return
    powers = [say(CAN_READ), *([] if row.read_only else [say(CAN_WRITE)])]
    with suppress(SlackRefused):
        to = Destination(bot.directory.direct_channel(task.user))
        post(bot, job, to, messages([say(OPERATOR_MADE_ONE), *_entry(bot, row), *powers]))
        with bot.engine.db.write() as session:
            tokens.mark_told(session, row.id)


def _schedule(bot: Bot, scheduler: BaseScheduler) -> None:
    scheduler.add_job(queue_notices, "interval", [bot], seconds=_LOOK_SECONDS)


FEATURE = Feature(
    handlers={TellOfToken: tell},
    schedule=_schedule,
    commands={"token": token_command},
    offers={RevokeToken: revoke},
    help=HELP,
)
