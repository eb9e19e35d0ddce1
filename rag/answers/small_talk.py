"""Replies to what needs no search: a hello, thanks, or the question what the bot can do."""

from rag.answers.request import Request, Response, said
from rag.core.i18n import Phrase
from rag.query.intent import Intent
from rag.query.message import Query

REPLIES = {
    Intent.GREETING: Phrase(
        "Hello! Ask me anything that your team's documents may answer.",
        "Hallo! Frag mich alles, was in den Dokumenten deines Teams stehen könnte.",
    ),
    Intent.THANKS: Phrase("You're welcome.", "Gern geschehen."),
    Intent.CLOSING: Phrase(
        "All right. I'm here if you have another question.",
        "Alles klar. Ich bin da, wenn du noch eine Frage hast.",
    ),
    Intent.HELP: Phrase(
        "I answer questions from your team's documents, with the page and words that prove it. "
        "If they don't say, I tell you so. Ask in your own words, or ask what is in the vault.",
        "Ich beantworte Fragen aus den Dokumenten deines Teams, mit Seite und Wortlaut als Beleg. "
        "Steht dort nichts, sage ich das. Frag in deinen Worten, oder frag, was im Vault ist.",
    ),
    Intent.ADD_FILES: Phrase(
        "No file came with that. In Slack, attach it to your message. "
        "In a terminal, use `syncbot add`.",
        "Es war keine Datei dabei. Häng sie in Slack an deine Nachricht an. "
        "Im Terminal nimmst du `syncbot add`.",
    ),
}


def answer_small_talk(request: Request, query: Query) -> Response | None:
    if query.kind or query.intent not in REPLIES:
        return None
    return Response(said(REPLIES[query.intent].filled()), complete=True)
