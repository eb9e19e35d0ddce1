"""Proof, taking back, and how the bot behaves in a channel."""

from rag.core.i18n import Phrase

HELP = Phrase(
    "`/syncbot ask QUESTION` asks in private, and `in VAULT: QUESTION` searches one vault, there "
    "or in a direct message\n"
    "`/syncbot replies` sets what I answer in this channel, and who sees it",
    "`/syncbot ask FRAGE` fragt privat, und `in VAULT: FRAGE` durchsucht einen Vault, dort oder "
    "in einer Direktnachricht\n"
    "`/syncbot replies` legt fest, worauf ich in diesem Channel antworte und wer es sieht",
)

# Proof
SHOW_PROOF = Phrase("Show proof", "Beleg zeigen")
PROOF = Phrase("Proof", "Beleg")
NEXT_SOURCES = Phrase("Next sources", "Nächste Quellen")
ORIGINAL_FILE = Phrase("Send me the file", "Datei senden")
SOURCE_GONE = Phrase(
    "[{n}] This source has been changed or removed, or you may no longer see it. Ask again for a "
    "current answer.",
    "[{n}] Diese Quelle wurde geändert oder entfernt, oder du darfst sie nicht mehr sehen. Frag "
    "noch einmal, um eine aktuelle Antwort zu bekommen.",
)
NOT_YOUR_ANSWER = Phrase(
    "That answer is not available to you. Ask me the question yourself.",
    "Diese Antwort ist für dich nicht verfügbar. Stell mir die Frage selbst.",
)
PAGE_IS_COMING = Phrase(
    "I'm sending you this page as a direct message, with the quote highlighted.",
    "Ich schicke dir diese Seite als Direktnachricht, mit markiertem Zitat.",
)
FILE_IS_COMING = Phrase(
    "I'm sending you {file} as a direct message.", "Ich schicke dir {file} als Direktnachricht."
)
ROWS_ARE_COMING = Phrase(
    "That is only a part. I'm sending you the {rows} as a CSV file, in a direct message.",
    "Das ist nur ein Teil. Ich schicke dir die {rows} als CSV-Datei in einer Direktnachricht.",
)
NO_FILES_FOR_GUESTS = Phrase(
    "Pages and files go to full members of the workspace only. Ask one of them for it.",
    "Seiten und Dateien gehen nur an Vollmitglieder des Workspace. Bitte eines von ihnen darum.",
)
NOT_HIGHLIGHTED = Phrase(
    "I couldn't place the quote on this page, so nothing is highlighted.",
    "Ich konnte das Zitat auf dieser Seite nicht verorten, deshalb ist nichts markiert.",
)
NOT_SENT = Phrase(
    "I couldn't send you {what}. {cause}", "Ich konnte dir {what} nicht schicken. {cause}"
)

# Superseding
SUPERSEDE = Phrase("Mark as superseded", "Als überholt markieren")
UNDO_SUPERSEDE = Phrase("Search it again", "Wieder durchsuchen")
NOW_SUPERSEDED = Phrase(
    "{document} is marked as superseded. It stays in the vault, but I no longer answer from it "
    "unless it is asked for by name.",
    "{document} ist als überholt markiert. Es bleibt im Vault, aber ich antworte nur noch daraus, "
    "wenn es namentlich verlangt wird.",
)
NOW_CURRENT = Phrase("I answer from {document} again.", "Ich antworte wieder aus {document}.")
MARK_OFFICIAL = Phrase("Mark as official", "Als offiziell markieren")
UNDO_OFFICIAL = Phrase("Not official", "Nicht offiziell")
NOW_OFFICIAL = Phrase(
    "{document} is marked as official. Where sources disagree, I quote it first.",
    "{document} ist als offiziell markiert. Widersprechen sich Quellen, zitiere ich es zuerst.",
)
NOW_UNOFFICIAL = Phrase("{document} is no longer official.", "{document} ist nicht mehr offiziell.")
DOCUMENT_GONE = Phrase("That document has been removed.", "Dieses Dokument wurde entfernt.")

# Retracting
RETRACT = Phrase("Retract", "Zurückziehen")
RETRACT_TITLE = Phrase("Retract this answer", "Antwort zurückziehen")
CONFIRM_RETRACT = Phrase(
    "A note that you retracted it takes the answer's place. That can't be undone.",
    "An die Stelle der Antwort tritt ein Hinweis, dass du sie zurückgezogen hast. Das lässt sich "
    "nicht rückgängig machen.",
)
REASON = Phrase("Reason, shown in its place", "Grund, der an ihrer Stelle steht")
RETRACTED_BY = Phrase("{name} retracted this answer.", "{name} hat diese Antwort zurückgezogen.")
WAS_RETRACTED = Phrase("This answer has been retracted.", "Diese Antwort wurde zurückgezogen.")
NOT_YOURS_TO_RETRACT = Phrase(
    "Only the person who asked, or an owner of the vault, can retract this answer.",
    "Nur wer gefragt hat oder den Vault besitzt, kann diese Antwort zurückziehen.",
)

# Private questions
HOW_TO_ASK = Phrase(
    "Write `/syncbot ask QUESTION`. I search your vaults and notes, and only you see the answer.",
    "Schreib `/syncbot ask FRAGE`. Ich durchsuche deine Vaults und Notizen, und nur du siehst die "
    "Antwort.",
)
GUESTS_MENTION_ME = Phrase(
    "`/syncbot ask` is for full members. Mention me in a channel whose vault is open to guests.",
    "`/syncbot ask` ist für Vollmitglieder. Erwähne mich in einem Channel, dessen Vault für Gäste "
    "geöffnet ist.",
)
NO_SUCH_VAULT = Phrase(
    "You have no vault named {name}. Yours are: {vaults}.",
    "Du hast keinen Vault namens {name}. Deine sind: {vaults}.",
)

# A channel's behaviour
LISTENS = {
    "mentions": Phrase(
        "In this channel I answer mentions only.",
        "In diesem Channel antworte ich nur auf Erwähnungen.",
    ),
    "asker": Phrase(
        "In this channel I answer mentions, and the asker's next question in my thread.",
        "In diesem Channel antworte ich auf Erwähnungen und im Thread auf Nachfragen der Person, "
        "die gefragt hat.",
    ),
    "threads": Phrase(
        "In this channel I answer mentions, and a question that directly follows my answer in a "
        "thread, unless it speaks to someone else.",
        "In diesem Channel antworte ich auf Erwähnungen und auf Fragen, die im Thread direkt auf "
        "meine Antwort folgen, außer sie richten sich an jemand anderen.",
    ),
    "questions": Phrase(
        "In this channel I answer mentions, follow-ups in my threads, and any top-level question "
        "when I am sure of the answer.",
        "In diesem Channel antworte ich auf Erwähnungen, auf Nachfragen in meinen Threads und auf "
        "jede neue Frage, wenn ich mir der Antwort sicher bin.",
    ),
}
REPLIES_ARE_PUBLIC = Phrase("Everyone here sees my replies.", "Alle hier sehen meine Antworten.")
REPLIES_ARE_PRIVATE = Phrase(
    "Only the person who asked sees my reply.", "Nur wer gefragt hat, sieht meine Antwort."
)
HOW_TO_SET_REPLIES = Phrase(
    "A vault's owner changes that with `/syncbot replies` and `mentions`, `asker`, `threads` "
    "or `questions`, and with `public` or `private`.",
    "Wer den Vault besitzt, ändert das mit `/syncbot replies` und `mentions`, `asker`, "
    "`threads` oder `questions` sowie mit `public` oder `private`.",
)
NOT_A_SETTING = Phrase(
    "I don't know the setting {word}, so nothing has changed.",
    "Die Einstellung {word} kenne ich nicht, deshalb bleibt alles, wie es ist.",
)

# The agent view
TRY_ASKING = Phrase("Try asking", "Frag zum Beispiel")
WHAT_CAN_YOU_DO = Phrase("What can you do?", "Was kannst du?")
