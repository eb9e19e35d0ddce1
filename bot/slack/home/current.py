"""The page that each person has open. Kept as an offer, it expires and is purged as one."""

from bot.slack.context import Bot
from bot.slack.home.offers import Page
from bot.slack.tasks import RedrawHome
from rag.store import offers


class OpenHome(RedrawHome):
    kind = "open-home"


def current_page(bot: Bot, user: str) -> Page | None:
    with bot.engine.db.read() as session:
        row = offers.find(session, f"home of {user}")
    return Page.model_validate(row.payload) if row else None


def turn_to(bot: Bot, user: str, page: Page) -> None:
    """The next drawing shows it. One follows every action on Home."""
    payload = page.model_dump(mode="json", exclude_defaults=True)
    with bot.engine.db.write() as session:
        offers.put(session, f"home of {user}", Page.kind, payload)
