"""What the bot says about a person's own notes and data, and about requests to share them."""

from rag.core.i18n import Phrase
from rag.notes.records import Event, Findable, RequestState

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


ASK_COLLEAGUES = Phrase(
    "Ask colleagues who may know (sends your name and question)",
    "Im Team nachfragen (sendet deinen Namen und deine Frage)",
)
ASK_ONE = Phrase(
    "Ask {name} (sends your name and question)", "{name} fragen (sendet deinen Namen und die Frage)"
)
MAY_KNOW = Phrase(
    "It looks like {names} may have information about this. Shall I ask them to share it?",
    "Es sieht so aus, als gäbe es bei {names} Informationen dazu. Soll ich darum bitten?",
)
DID_NOT_HELP = Phrase(
    "A colleague may know what the documents don't.",
    "Vielleicht weiß jemand im Team, was nicht in den Dokumenten steht.",
)
ASKER_ONLY = Phrase(
    "Only the person who asked can send this on. Ask me the question yourself to get your own "
    "button.",
    "Das kann nur weitergeben, wer gefragt hat. Stell mir die Frage selbst, dann bekommst du "
    "deinen eigenen Button.",
)
ASKING_ANYONE = Phrase(
    "If a colleague's notes may answer this, I'll ask them. To protect them, I won't say whether "
    "there is anyone. You'll get a direct message when someone shares, or by {day} if nobody has.",
    "Falls die Notizen von jemandem im Team das beantworten könnten, frage ich dort nach. Zu deren "
    "Schutz sage ich nicht, ob es jemanden gibt. Du bekommst eine Direktnachricht, sobald jemand "
    "teilt, und sonst bis zum {day}.",
)
ASKING_NAMED = Phrase(
    "I'll ask {names}. You'll get a direct message with the outcome, by {day} at the latest.",
    "Ich frage {names}. Du bekommst das Ergebnis per Direktnachricht, spätestens am {day}.",
)
TOO_MANY = Phrase(
    "You have put {limit} questions to colleagues within a day, which is the limit. Try again "
    "tomorrow.",
    "Du hast binnen eines Tages {limit} Fragen ans Team gestellt, mehr geht nicht. Versuch es "
    "morgen wieder.",
)
WITHDRAW = Phrase("Withdraw", "Zurückziehen")
WITHDRAW_NUMBER = Phrase("Withdraw {n}", "{n} zurückziehen")
WITHDRAWN = Phrase("I've withdrawn your question.", "Ich habe deine Frage zurückgezogen.")
PRIVATE_ADDITION = Phrase(
    "You asked in {channel}: “{question}”\nThis is private, so I'm telling only you:",
    "Du hast in {channel} gefragt: „{question}“\nDas hier ist privat, darum sage ich es nur dir:",
)
SHARED_WITH_YOU = Phrase(
    "{name} has shared an answer to your question “{question}”",
    "{name} hat eine Antwort auf deine Frage „{question}“ geteilt",
)
FOR_YOU_ALONE = Phrase(
    "It is for you alone. I'll use it in private replies to you, unless {name} revokes it.",
    "Das ist nur für dich. Ich nutze es in privaten Antworten an dich, bis {name} es widerruft.",
)
NOTHING_SHARED = Phrase(
    "Nothing has been shared for your question “{question}”, so I've closed it.",
    "Zu deiner Frage „{question}“ wurde nichts geteilt, darum habe ich sie geschlossen.",
)

ASKS = Phrase("{name} asks:", "{name} fragt:")
ASKED = Phrase("{name} asked:", "{name} hat gefragt:")
CARD_SUMMARY = Phrase("A request from {name}", "Eine Anfrage von {name}")
WOULD_BE_SHARED = Phrase(
    "This piece of your notes may answer it. Sharing gives {name} exactly this, with your name:",
    "Dieses Stück deiner Notizen könnte das beantworten. Wenn du teilst, bekommt {name} genau das, "
    "mit deinem Namen:",
)
CONTEXT = Phrase(
    "The rest of your note, which will not be shared:",
    "Der Rest deiner Notiz, der nicht geteilt wird:",
)
THE_PIECE = Phrase("[the piece above]", "[das Stück oben]")
EDITED_SINCE = Phrase(
    "You have edited the note since. Share gives the earlier text above.",
    "Du hast die Notiz seitdem geändert. Geteilt würde der frühere Text oben.",
)
SEEN_NOTHING = Phrase(
    "{name} has seen no word of it. This request expires on {day}.",
    "{name} hat kein Wort davon gesehen. Diese Anfrage läuft am {day} ab.",
)
SHARE = Phrase("Share", "Teilen")
EDIT_AND_SHARE = Phrase("Edit and share", "Bearbeiten und teilen")
ADD_TO_A_VAULT = Phrase("Add to a vault", "Zu einem Vault hinzufügen")
DECLINE = Phrase("Decline", "Ablehnen")
SHOW_CONTEXT = Phrase("Show all of the context", "Ganzen Kontext zeigen")
REVOKE = Phrase("Revoke", "Widerrufen")
REVOKE_NUMBER = Phrase("Revoke {n}", "{n} widerrufen")
TEXT_TO_SHARE = Phrase("What {name} gets", "Was {name} bekommt")
TRIM_OR_REPLY = Phrase(
    "Trim it, or write a reply instead. Your note stays as it is.",
    "Kürze es, oder schreib stattdessen eine Antwort. Deine Notiz bleibt, wie sie ist.",
)
NO_WORDS = Phrase("Write at least one word.", "Schreib mindestens ein Wort.")
WHICH_VAULT = Phrase(
    "That piece, and nothing else of your note, becomes an annotation with your name. {name} gets "
    "it too. Who else could read it:",
    "Dieses Stück, und nichts sonst aus deiner Notiz, wird eine Anmerkung mit deinem Namen. {name} "
    "bekommt es auch. Wer es außerdem lesen könnte:",
)
IN_VAULT = Phrase("In {vault}: {readers}", "In {vault}: {readers}")
NO_VAULT = Phrase(
    "You can't add to any vault. You can still share it with {name} alone.",
    "Du kannst zu keinem Vault etwas hinzufügen. Du kannst es aber mit {name} allein teilen.",
)
ALSO_IN_VAULT = Phrase(
    "You added it to {vault}. It stays there until you take it out with `/syncbot remove`.",
    "Du hast es zu {vault} hinzugefügt. Dort bleibt es, bis du es mit `/syncbot remove` entfernst.",
)
OUTCOMES = {
    RequestState.SHARED: Phrase("You shared this with {name}:", "Das hast du mit {name} geteilt:"),
    RequestState.DECLINED: Phrase(
        "You declined. Nothing was shared, and {name} can't ask for it again.",
        "Du hast abgelehnt. Nichts wurde geteilt, und {name} kann nicht erneut darum bitten.",
    ),
    RequestState.REVOKED: Phrase(
        "You revoked what you had shared. I no longer use it for {name}.",
        "Du hast die Freigabe widerrufen. Ich nutze sie für {name} nicht mehr.",
    ),
    RequestState.EXPIRED: Phrase(
        "This request has expired. Nothing was shared.",
        "Diese Anfrage ist abgelaufen. Nichts wurde geteilt.",
    ),
    RequestState.WITHDRAWN: Phrase(
        "This request was withdrawn. Nothing is shared.",
        "Diese Anfrage wurde zurückgezogen. Nichts ist geteilt.",
    ),
    RequestState.NOTE_GONE: Phrase(
        "You deleted the note, so nothing of it is shared.",
        "Du hast die Notiz gelöscht, also ist nichts daraus geteilt.",
    ),
}
ALREADY_DECIDED = Phrase(
    "This was settled already, so your click changed nothing.",
    "Das war schon entschieden, dein Klick hat also nichts geändert.",
)
REMINDER = Phrase(
    "A reminder, and the only one: {name} is still waiting for an answer to “{question}”",
    "Eine Erinnerung, die einzige: {name} wartet noch auf eine Antwort auf „{question}“",
)
REVIEW = Phrase("Review", "Ansehen")
REVIEW_NUMBER = Phrase("Review {n}", "{n} ansehen")

NO_REQUESTS = Phrase(
    "No request waits for you, and none of your questions waits for a colleague.",
    "Keine Anfrage wartet auf dich, und keine deiner Fragen wartet auf jemanden im Team.",
)
WAITING_FOR_YOU = Phrase("Waiting for you", "Wartet auf dich")
YOU_ARE_WAITING = Phrase("You are waiting for", "Darauf wartest du")
REQUEST_LINE = Phrase(
    "{n}. {name} asks “{question}” (until {day})", "{n}. {name} fragt „{question}“ (bis {day})"
)
INQUIRY_LINE = Phrase(
    "{n}. “{question}”, put to {names} (until {day})", "{n}. „{question}“, an {names} (bis {day})"
)
ANYONE = Phrase("colleagues who may know", "alle, die es wissen könnten")
NO_SHARES = Phrase(
    "You have shared nothing, and nothing is shared with you.",
    "Du hast nichts geteilt, und nichts ist mit dir geteilt.",
)
GIVEN_LINE = Phrase(
    "{n}. Shared with {name} on {day}, for “{question}”",
    "{n}. Mit {name} geteilt am {day}, für „{question}“",
)
RECEIVED_LINE = Phrase(
    "{n}. Shared by {name} on {day}, for “{question}”",
    "{n}. Von {name} geteilt am {day}, für „{question}“",
)
UNREAD = {
    Event.SHARE: Phrase(
        "New: {name} has shared an answer to “{question}”",
        "Neu: {name} hat eine Antwort auf „{question}“ geteilt",
    ),
    Event.CLOSED: Phrase(
        "New: nothing was shared for “{question}”", "Neu: Zu „{question}“ wurde nichts geteilt"
    ),
}
MARK_READ = Phrase("Mark as read", "Als gelesen markieren")
