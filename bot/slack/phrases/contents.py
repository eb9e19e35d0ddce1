"""What vaults hold, and how it gets there."""

from rag.core.i18n import Noun, Phrase

# Files
FILE_UNREADABLE = Phrase(
    "I couldn't read {file}: {cause}", "Ich konnte {file} nicht lesen: {cause}"
)
FILE_WARNING = "{file}: {cause}"
FILE_BROKE = Phrase(
    "something went wrong on my side (job {job}). Please try again.",
    "Bei mir ist etwas schiefgegangen (Job {job}). Bitte versuch es noch einmal.",
)
FILES_READ = Phrase(
    "I've read {files}. Ask me about it here.", "Ich habe {files} gelesen. Frag mich hier danach."
)
ONLY_THIS_THREAD = Phrase(
    "What you attached serves only this conversation, unless it is added to a vault.",
    "Dein Anhang gilt nur für dieses Gespräch, solange er in keinen Vault aufgenommen wird.",
)
ONLY_THIS_THREAD_NO_VAULT = Phrase(
    "What you attached serves only this conversation. To keep files, create a vault in a "
    "channel with `/syncbot link NAME`, and attach them there.",
    "Dein Anhang gilt nur für dieses Gespräch. Um Dateien zu behalten, leg in einem Channel "
    "mit `/syncbot link NAME` einen Vault an und häng sie dort an.",
)
CONFIRM_KEEP = Phrase(
    "Add {files} to {vault}? It could then also be read by: {readers}.",
    "{files} zu {vault} hinzufügen? Lesen könnten das dann auch: {readers}.",
)
KEPT = Phrase("Added {files} to {vault}.", "Ich habe {files} zu {vault} hinzugefügt.")
ALREADY_KEPT = Phrase("{vault} already holds {files}.", "{vault} enthält {files} bereits.")
FILES_GONE = Phrase(
    "I no longer have that file. Please attach it again.",
    "Diese Datei habe ich nicht mehr. Bitte häng sie noch einmal an.",
)

# Contents
ADD_TO_WHICH = Phrase(
    "Which vault should {what} go to?", "Zu welchem Vault soll ich {what} hinzufügen?"
)
LISTING = Phrase(
    "Documents {first} to {last} of {all}, newest first:",
    "Dokumente {first} bis {last} von {all}, das neueste zuerst:",
)
NOTHING_LISTED = Phrase(
    "No document here has those words in its name, title, kind or author.",
    "Kein Dokument hier hat diese Wörter in Name, Titel, Art oder Autor.",
)
NO_SUCH_DOCUMENT = Phrase(
    "There is no document {name} here. `/syncbot list` shows names and numbers.",
    "Hier gibt es kein Dokument {name}. `/syncbot list` zeigt Namen und Nummern.",
)
SEVERAL_DOCUMENTS = Phrase(
    "Several documents are named {name}. Use a number instead: {numbers}.",
    "Mehrere Dokumente heißen {name}. Nimm stattdessen eine Nummer: {numbers}.",
)
HOW_TO_REMOVE = Phrase(
    "Write `/syncbot remove DOCUMENT`, with a name or number from `/syncbot list`.",
    "Schreib `/syncbot remove DOKUMENT`, mit einem Namen oder einer Nummer aus `/syncbot list`.",
)
CONFIRM_REMOVE = Phrase("Remove {name} from {vault}?", "{name} aus {vault} entfernen?")
CONFIRM_REMOVE_ANNOTATED = Phrase(
    "Remove {name} from {vault}? {annotations} would go too.",
    "{name} aus {vault} entfernen? Das löscht auch {annotations}.",
)
CONFIRM_REMOVE_SOURCE = Phrase(
    "Remove the source {name} from {vault}? {documents} and {annotations} would go.",
    "Die Quelle {name} aus {vault} entfernen? Das löscht {documents} und {annotations}.",
)
REMOVED = Phrase("Removed {name} from {vault}.", "Ich habe {name} aus {vault} entfernt.")
ALREADY_REMOVED = Phrase("That document has been removed.", "Dieses Dokument wurde entfernt.")
ADD_TO = Phrase("Add to {vault}", "Zu {vault} hinzufügen")
ADD_IT = Phrase("Add it", "Hinzufügen")
SHOW_MORE = Phrase("Show more", "Mehr zeigen")
REMOVE_IT = Phrase("Remove it", "Entfernen")
REMOVE_THEM = Phrase("Remove them", "Entfernen")
THAT = Phrase("that", "das")
DOCUMENTS = Noun(Phrase("document", "Dokument"), Phrase("documents", "Dokumente"))
ANNOTATIONS = Noun(Phrase("annotation", "Anmerkung"), Phrase("annotations", "Anmerkungen"))
PAGES = Noun(Phrase("page", "Seite"), Phrase("pages", "Seiten"))
SOURCES = Noun(Phrase("source", "Quelle"), Phrase("sources", "Quellen"))

# Annotations
HOW_TO_ANNOTATE = Phrase(
    "Write `/syncbot annotate TEXT`, or `/syncbot annotate on DOCUMENT p. 3: TEXT`.",
    "Schreib `/syncbot annotate TEXT` oder `/syncbot annotate on DOKUMENT S. 3: TEXT`.",
)
HOW_TO_EDIT = Phrase(
    "Write `/syncbot edit NUMBER TEXT`. `/syncbot list annotation` shows the numbers.",
    "Schreib `/syncbot edit NUMMER TEXT`. `/syncbot list annotation` zeigt die Nummern.",
)
ANNOTATED = Phrase(
    "Added {name} to {vault}. {edit} changes it, and {remove} removes it.",
    "Ich habe {name} zu {vault} hinzugefügt. {edit} ändert sie, {remove} entfernt sie.",
)
EDITED = Phrase("Changed {name}.", "Ich habe {name} geändert.")
YOUR_NOTE = Phrase("your note", "deine Anmerkung")

# Sources
HOW_TO_ADD = Phrase(
    "Write `/syncbot add https://example.com/page Title | Description`, or `/syncbot add site "
    "URL` for all pages under an address. To add a file, attach it to a message to me.",
    "Schreib `/syncbot add https://example.com/seite Titel | Beschreibung`, oder `/syncbot add "
    "site URL` für alle Seiten unter einer Adresse. Eine Datei hängst du an eine Nachricht an "
    "mich.",
)
FETCHING = Phrase(
    "I'm fetching {name} for {vault}, and will tell you how it went.",
    "Ich hole {name} für {vault} und sage dir, wie es gelaufen ist.",
)
SOURCE_ADDED = Phrase(
    "Added {what} to {vault}. I'll look for changes regularly. {note}",
    "Ich habe {what} zu {vault} hinzugefügt und schaue regelmäßig nach Änderungen. {note}",
)
SOURCE_FAILING = Phrase(
    "I couldn't refresh {name} in {vault}: {cause} I answer from the last good text, and will "
    "keep trying.",
    "Ich konnte {name} in {vault} nicht aktualisieren: {cause} Ich antworte aus dem letzten "
    "guten Stand und versuche es weiter.",
)

# Threads and channels
THREAD_SAVED = Phrase(
    "Saved this thread to {vault}. Edits and deletions will follow; to include later replies, "
    "save it again. {undo} takes it out.",
    "Ich habe diesen Thread in {vault} gespeichert. Änderungen und Löschungen übernehme ich; "
    "für spätere Antworten speichere ihn noch einmal. {undo} nimmt ihn heraus.",
)
THREAD_ALREADY_SAVED = Phrase(
    "{vault} already holds this thread.", "{vault} enthält diesen Thread bereits."
)
NOTHING_TO_SAVE = Phrase(
    "That thread has nothing to save. I leave out my own answers and questions to me.",
    "In diesem Thread gibt es nichts zu speichern. Meine Antworten und Fragen an mich lasse "
    "ich weg.",
)
HOW_TO_SWITCH = Phrase(
    "Write {command} or {off}. If this channel has several vaults, add one's name.",
    "Schreib {command} oder {off}. Hat dieser Channel mehrere Vaults, nenn einen davon.",
)
CONFIRM_FOLLOW = Phrase(
    "Add this channel's {what} to {vault}, the earlier ones and all that follow? I'll tell the "
    "channel.",
    "Die {what} dieses Channels zu {vault} hinzufügen, die bisherigen und alle künftigen? Ich "
    "sage es dem Channel.",
)
CONFIRM_FOLLOW_WIDER = Phrase(
    CONFIRM_FOLLOW + " They could then also be read by: {readers}.",
    CONFIRM_FOLLOW.german + " Lesen könnten sie dann auch: {readers}.",
)
SWITCHED_ON = Phrase(
    "It's on. I'm reading the channel's history now, which can take a while.",
    "Es ist eingeschaltet. Ich lese jetzt den Verlauf des Channels, das kann etwas dauern.",
)
SWITCHED_OFF = Phrase(
    "It's off. {vault} still holds {count} that came in this way.",
    "Es ist ausgeschaltet. Auf diesem Weg aufgenommen und noch in {vault}: {count}.",
)
ANNOUNCEMENTS = {
    "on": Phrase(
        "This channel's {what}, earlier ones too, are now added to the vault {vault}, and all its "
        "members can ask about them. Guests' are left out, and what you delete here leaves the "
        "vault. An owner can end this with {off}.",
        "Die {what} dieses Channels, auch frühere, kommen jetzt in den Vault {vault}, und alle "
        "seine Mitglieder können danach fragen. Die von Gästen bleiben draußen, und was ihr hier "
        "löscht, verlässt auch den Vault. Wem der Vault gehört, kann das mit {off} beenden.",
    ),
    "off": Phrase(
        "This channel's {what} are no longer added to the vault {vault}.",
        "Die {what} dieses Channels kommen nicht mehr in den Vault {vault}.",
    ),
    "stopped": Phrase(
        "I've stopped adding this channel's {what} to {vault}, because more people can read that "
        "vault now. {on} names them and lets an owner go on.",
        "Ich nehme die {what} dieses Channels nicht mehr in {vault} auf, weil jetzt mehr Leute "
        "diesen Vault lesen können. Wem er gehört, sieht mit {on}, wer das ist, und kann "
        "fortfahren.",
    ),
}
THIS_THREAD = Phrase("this thread", "diesen Thread")
SWITCH_ON = Phrase("Switch it on", "Einschalten")
FOLLOWED = {"files": Phrase("files", "Dateien"), "messages": Phrase("messages", "Nachrichten")}
