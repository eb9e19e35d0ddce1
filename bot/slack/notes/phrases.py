"""What the bot says about a person's own notes and data."""

from rag.core.i18n import Phrase
from rag.notes.records import Findable

HELP = Phrase(
    "`/syncbot notes` lists your private notes, and sets how colleagues may find you\n"
    "`/syncbot requests` lists what you and your colleagues have asked of each other\n"
    "`/syncbot shares` lists what you have shared, to revoke it\n"
    "`/syncbot mydata` lists, exports or erases all that I hold about you",
    "`/syncbot notes` zeigt deine privaten Notizen und legt fest, wie man dich finden darf\n"
    "`/syncbot requests` zeigt offene Anfragen von dir und an dich\n"
    "`/syncbot shares` zeigt, was du geteilt hast, zum Widerrufen\n"
    "`/syncbot mydata` zeigt, exportiert oder löscht alles, was ich über dich gespeichert habe",
)
WHAT_IS_KEPT = Phrase(
    "I keep what you tell or send me here as private notes, and your questions as your history. "
    "No colleague sees a word of either unless you share it, but whoever runs this server can "
    "read its database. `/syncbot mydata` exports or erases it all.",
    "Was du mir hier schreibst oder schickst, speichere ich als private Notizen, und deine Fragen "
    "als deinen Verlauf. Niemand im Team sieht ein Wort davon, solange du es nicht teilst, aber "
    "wer diesen Server betreibt, kann seine Datenbank lesen. `/syncbot mydata` exportiert oder "
    "löscht alles.",
)
GOES_TO_THE_MODEL = Phrase(
    "On this server, a note that answers your question is also sent to a language model.",
    "Auf diesem Server geht eine Notiz, die deine Frage beantwortet, auch an ein Sprachmodell.",
)
KEPT = Phrase(
    "Kept as a private note. Editing or deleting your message does the same to the note.",
    "Als private Notiz gespeichert. Bearbeitest oder löschst du deine Nachricht, gilt das auch "
    "für die Notiz.",
)
FILES_KEPT = Phrase(
    "I've read {files}, and keep that as a private note. Ask me about it any time.",
    "Ich habe {files} gelesen und als private Notiz gespeichert. Frag mich jederzeit danach.",
)
NOT_KEPT = Phrase("I haven't kept that. {cause}", "Das habe ich nicht gespeichert. {cause}")
EDIT_NOT_KEPT = Phrase(
    "Your note is as it was before your edit. {cause}",
    "Deine Notiz ist noch so wie vor deiner Änderung. {cause}",
)
FORGOTTEN = Phrase(
    "Deleted from your notes, along with anything shared from it.",
    "Aus deinen Notizen gelöscht, samt allem, was daraus geteilt war.",
)
SEARCHING_INSTEAD = Phrase(
    "That is no longer a note. I'm searching for it.",
    "Das ist keine Notiz mehr. Ich suche danach.",
)
OLD_TEXT_STILL_SHARED = Phrase(
    "I've updated your note. What you shared from it stays as it was:",
    "Ich habe deine Notiz aktualisiert. Was du daraus geteilt hast, bleibt, wie es war:",
)
UNDO = Phrase("Undo", "Rückgängig")
SEARCH_INSTEAD = Phrase("Search for it instead", "Stattdessen danach suchen")
KEEP_INSTEAD = Phrase("Keep it as a note instead", "Stattdessen als Notiz speichern")
NEVER_OFFER = Phrase("Never offer", "Nie anbieten")
OFFER_AGAIN = Phrase("Allow offering", "Anbieten erlauben")
NEVER_OFFERED = Phrase(
    "No colleague's question will be matched against that note.",
    "Keine Frage aus dem Team wird mit dieser Notiz abgeglichen.",
)
OFFERED_AGAIN = Phrase(
    "You may be asked to share from that note again.",
    "Du kannst wieder gebeten werden, aus dieser Notiz zu teilen.",
)

HOW_TO_BE_FOUND = Phrase(
    "When the documents can't answer a colleague's question and a note of yours might, I can ask "
    "you to share that one piece. How may you be found?\n"
    "• Named: they are told that you may know, with no word of the note, and can ask you.\n"
    "• Unnamed (until you choose): they learn of you only if you share.\n"
    "• Off: your notes are never matched.",
    "Wenn die Dokumente eine Frage aus dem Team nicht beantworten, eine deiner Notizen aber "
    "vielleicht, kann ich dich bitten, dieses eine Stück zu teilen. Wie darf man dich finden?\n"
    "• Mit Namen: Die Person erfährt, dass du es wissen könntest, ohne ein Wort der Notiz.\n"
    "• Ohne Namen (bis du wählst): Sie erfährt nur von dir, wenn du teilst.\n"
    "• Aus: Deine Notizen werden nie abgeglichen.",
)
FINDABLE_LABELS = {
    Findable.NAMED: Phrase("Named", "Mit Namen"),
    Findable.UNNAMED: Phrase("Unnamed", "Ohne Namen"),
    Findable.OFF: Phrase("Off", "Aus"),
}
FINDABLE = {
    Findable.NAMED: Phrase(
        "You are found by name: a colleague may be told that you know about their question, "
        "which is itself a hint at what your notes are about.",
        "Du wirst mit Namen gefunden: Jemand kann erfahren, dass du etwas zu seiner Frage weißt. "
        "Schon das deutet an, worum es in deinen Notizen geht.",
    ),
    Findable.UNNAMED: Phrase(
        "You are found unnamed: you may get requests, and a colleague learns of you only if you "
        "share.",
        "Du wirst ohne Namen gefunden: Du kannst Anfragen bekommen, und man erfährt nur von dir, "
        "wenn du teilst.",
    ),
    Findable.OFF: Phrase(
        "You are not found: no colleague's question is matched against your notes.",
        "Du wirst nicht gefunden: Keine Frage aus dem Team wird mit deinen Notizen abgeglichen.",
    ),
}

NO_NOTES = Phrase(
    "You have no notes. Tell me something in a direct message, and I keep it for you alone.",
    "Du hast keine Notizen. Schreib mir etwas per Direktnachricht, und ich merke es mir nur für "
    "dich.",
)
NOTES = Phrase(
    "Your notes {first} to {last} of {all}, newest first:",
    "Deine Notizen {first} bis {last} von {all}, die neuesten zuerst:",
)
IS_NEVER_OFFERED = Phrase("never offered", "wird nie angeboten")
DELETE_NUMBER = Phrase("Delete {n}", "{n} löschen")
NEVER_OFFER_NUMBER = Phrase("Never offer {n}", "{n} nie anbieten")
OFFER_NUMBER = Phrase("Allow offering {n}", "Anbieten von {n} erlauben")
CONFIRM_DELETE = Phrase(
    "Delete this note, and all that was shared from it?",
    "Diese Notiz löschen, samt allem, was daraus geteilt wurde?",
)
DELETE_IT = Phrase("Delete it", "Löschen")

HELD = Phrase("This is all that I hold about you:", "Das ist alles, was ich über dich habe:")
KINDS_HELD = {
    "notes": Phrase("Private notes", "Private Notizen"),
    "shares_given": Phrase("Shared by you", "Von dir geteilt"),
    "shares_received": Phrase("Shared with you", "Mit dir geteilt"),
    "questions_to_colleagues": Phrase("Questions to colleagues", "Fragen ans Team"),
    "requests_to_you": Phrase("Requests to you", "Anfragen an dich"),
    "notifications": Phrase("Notifications", "Benachrichtigungen"),
    "questions": Phrase("Questions to me", "Fragen an mich"),
    "votes": Phrase("Votes on answers", "Bewertungen von Antworten"),
    "tokens": Phrase("API tokens", "API-Tokens"),
    "roles": Phrase("Roles in vaults", "Rollen in Vaults"),
    "added_to_vaults": Phrase("Documents added to vaults", "Dokumente, die du hinzugefügt hast"),
    "audit": Phrase("Audit entries, without any text", "Protokolleinträge, ohne Text"),
}
EXPORT = Phrase("Export", "Exportieren")
EXPORTED = Phrase(
    "I've sent you {file} in our direct message.",
    "Ich habe dir {file} per Direktnachricht geschickt.",
)
ERASE = Phrase("Erase", "Löschen")
CONFIRM_ERASE = Phrase(
    "Erase your notes, shares, requests, notifications, questions, votes and API tokens? This "
    "can't be undone. What stays: your roles, what you added to vaults (`/syncbot remove` takes "
    "that out), the audit entries, and the messages in Slack.",
    "Deine Notizen, Freigaben, Anfragen, Benachrichtigungen, Fragen, Bewertungen und API-Tokens "
    "löschen? Das lässt sich nicht rückgängig machen. Es bleiben: deine Rollen, was du zu Vaults "
    "hinzugefügt hast (`/syncbot remove` entfernt es), die Protokolleinträge und die Nachrichten "
    "in Slack.",
)
ERASE_EVERYTHING = Phrase("Erase everything", "Alles löschen")
ERASED = Phrase(
    "Erased. The last traces leave the disk with tonight's purge, and backups as they expire.",
    "Gelöscht. Die letzten Spuren verschwinden heute Nacht von der Festplatte, und aus "
    "Sicherungen, wenn diese ablaufen.",
)
