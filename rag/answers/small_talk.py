"""Replies to what needs no search: a hello, thanks, or the question what the bot can do."""

from rag.answers.request import Request, Response, said
from rag.core.i18n import Phrase
from rag.query.intent import Intent
from rag.query.message import Query

REPLIES = {
    Intent.GREETING: Phrase("Hello! Ask me anything that your team's documents may answer."),
    Intent.THANKS: Phrase("You're welcome."),
    Intent.CLOSING: Phrase("All right. I'm here if you have another question."),
    Intent.HELP: Phrase(
        "I answer questions from your team's documents, with the page and words that prove it. "
        "If they don't say, I tell you so. Ask in your own words, or ask what is in the vault."
    ),
    Intent.ADD_FILES: Phrase(
        "No file came with that. In Slack, attach it to your message. "
        "In a terminal, use `syncbot add`."
    ),
}


def answer_small_talk(request: Request, query: Query) -> Response | None:
    if query.kind or query.intent not in REPLIES:
        return None
    return Response(said(REPLIES[query.intent].filled()), complete=True)
