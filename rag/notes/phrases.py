"""The fixed words of answers from notes and shares."""

from rag.language import Phrase

PRIVATE = Phrase("private", "privat")
YOUR_NOTE = Phrase("Your note", "Deine Notiz")
SHARED_BY = Phrase("Shared by {name}", "Geteilt von {name}")
COLLEAGUE_MAY_KNOW = Phrase(
    "A colleague may know more about this.", "Vielleicht weiß jemand im Team mehr darüber."
)
EXTRACTS = Phrase("Sentences from across {file}:", "Sätze aus dem gesamten Text von {file}:")
