"""The buttons under an answer. Pressing one asks its question as the person who pressed it."""

from collections.abc import Sequence

from bot.slack import phrases
from bot.slack.client.blocks import Button, Row, say
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Ask, Outcome
from bot.slack.runtime.tasks import Click, Message, Pressed, Receive
from rag.answers.request import Choice
from rag.store import offers


def buttons(bot: Bot, message: Message, choices: Sequence[Choice]) -> list[Button]:
    if not choices:
        return []
    made = []
    with bot.engine.db.write() as session:
        for choice in choices:
            offer = Ask(
                text=choice.question,
                channel=message.channel,
                ts=message.ts,
                thread_ts=message.thread_ts,
                skip=choice.skip,
                version=choice.version,
                by_command=bool(message.response_url),
                only_for=message.user if choice.of_form else None,
            )
            offer_id = offers.make(session, Ask.kind, offer.model_dump(mode="json"))
            made.append(Button(choice.label, offer_id, Row.SUGGESTIONS))
    return made


def ask(bot: Bot, click: Click, offer: Ask) -> Outcome:
    here = bot.directory.direct_channel(click.user) if offer.by_command else click.channel
    if here != offer.channel:
        return Outcome([say(phrases.OFFER_EXPIRED)])
    if not click.direct and not offer.by_command:
        permissions.this_channel(bot, click)
    pressed = Pressed(
        trigger=click.trigger, skip=offer.skip, version=offer.version, of_form=bool(offer.only_for)
    )
    message = Message(
        channel=offer.channel,
        ts=offer.ts,
        thread_ts=offer.thread_ts,
        user=click.user,
        text=offer.text,
        file_ids=(),
        direct=click.direct or offer.by_command,
        pressed=pressed,
        response_url=click.response_url if offer.by_command else "",
    )
    bot.enqueue(Receive(message=message))
    return Outcome([])
