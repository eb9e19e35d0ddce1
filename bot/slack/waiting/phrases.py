"""What the bot says to someone who has to wait."""

from rag.core.i18n import Phrase

QUEUED = Phrase(
    "Your question is in the queue, with {count} ahead of it. I'll answer as soon as I get to it.",
    "Deine Frage ist in der Warteschlange, vor ihr warten {count} andere. Ich antworte, sobald sie "
    "an der Reihe ist.",
)
