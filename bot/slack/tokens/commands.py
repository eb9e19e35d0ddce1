"""`/syncbot token`. Only the person who typed it sees the response."""

from bot.slack import permissions
from bot.slack.blocks import Paragraph, Part, Run, bold, say
from bot.slack.context import Bot
from bot.slack.offers import Offer, Outcome
from bot.slack.tasks import Command, Interaction
from bot.slack.tokens import phrases
from rag.core.text.encoding import clean
from rag.store import tokens
from rag.store.tables.vaults import TokenRow

_MOST_LISTED = 20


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
    return Outcome([say(phrases.REVOKED, name=bold(name)) if name else say(phrases.NO_SUCH_TOKEN)])


def _make(bot: Bot, command: Command, name: str, *, read_only: bool) -> list[Part]:
    permissions.full_member(bot, command.user)
    if len(name) > tokens.MAX_NAME_LENGTH:
        return [say(phrases.NAME_TOO_LONG, most=tokens.MAX_NAME_LENGTH)]
    with bot.engine.db.write() as session:
        row, secret = tokens.issue(
            session, command.user, name, read_only=read_only, request_key=command.key
        )
    url = bot.engine.settings.syncbot_api_url
    example = f'curl -H "Authorization: Bearer TOKEN" {(url or "ADDRESS").rstrip("/")}/v1/me'
    return [
        say(phrases.MADE, name=bold(row.name)),
        Paragraph([Run(secret)], preformatted=True),
        say(phrases.CAN_READ),
        *([] if read_only else [say(phrases.CAN_WRITE)]),
        say(phrases.TRY_IT, command=Run(example, "code")),
        *([] if url else [say(phrases.ASK_FOR_ADDRESS)]),
        RevokeToken(token_id=row.id).button(bot, phrases.REVOKE.filled(id=row.id)),
    ]


def _list(bot: Bot, command: Command) -> list[Part]:
    with bot.engine.db.read() as session:
        own = tokens.listing(session, command.user)[::-1]
    if not own:
        permissions.full_member(bot, command.user)
    parts: list[Part] = [say(phrases.YOURS)] if own else []
    for row in own[:_MOST_LISTED]:
        parts.append(Paragraph([Run(f"#{row.id} "), bold(row.name), Run(f" ({_facts(row)})")]))
        parts.append(RevokeToken(token_id=row.id).button(bot, phrases.REVOKE.filled(id=row.id)))
    if len(own) > _MOST_LISTED:
        parts.append(say(phrases.AND_OLDER, count=len(own) - _MOST_LISTED))
    return [*parts, say(phrases.HOW_TO)]


def _facts(row: TokenRow) -> str:
    made = phrases.MADE_ON if row.request_key else phrases.MADE_BY_OPERATOR
    used = phrases.LAST_USED if row.used_at else phrases.NEVER_USED
    facts = [phrases.READ_ONLY.filled()] if row.read_only else []
    facts.append(made.filled(day=row.created_at.date()))
    facts.append(used.filled(day=row.used_at and row.used_at.date()))
    return ", ".join(facts)
