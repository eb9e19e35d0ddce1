"""What the bot says. `blocks.say` fills in each {name}."""

from rag.core.i18n import Noun, Phrase

# Guests
PRIVATE_BECAUSE_OF_GUESTS = Phrase(
    "Only you can see this, because this channel has guests or people from another "
    "organisation. A vault's owner can open it to them with `/syncbot open`.",
    "Nur du siehst das, weil in diesem Channel Gäste oder Externe sind. Wem der Vault gehört, "
    "kann ihn mit `/syncbot open` für sie öffnen.",
)
GUEST_IN_CLOSED_CHANNEL = Phrase(
    "I can answer guests and people from other organisations only where a vault's owner has "
    "opened it to them. An owner can do that here with `/syncbot open`.",
    "Gästen und Externen antworte ich nur dort, wo ein Vault für sie geöffnet wurde. Wem der "
    "Vault gehört, kann das hier mit `/syncbot open` tun.",
)
GUEST_IN_DIRECT_MESSAGE = Phrase(
    "I answer direct messages from full members of this workspace only. Please ask in a "
    "channel where a vault has been opened to you.",
    "Direktnachrichten beantworte ich nur Vollmitgliedern dieses Workspace. Bitte frag in "
    "einem Channel, in dem ein Vault für dich geöffnet wurde.",
)
CONFIRM_OPEN = Phrase(
    "Open {vault} to everyone in this channel? Its guests and people from other organisations "
    "({guests}), and any who join later, could then ask about all of it and read the answers.",
    "{vault} für alle in diesem Channel öffnen? Seine Gäste und Externen ({guests}) und alle, "
    "die später dazukommen, könnten dann zum ganzen Inhalt fragen und die Antworten lesen.",
)
OPENED = Phrase(
    "{vault} is open to everyone in this channel. `/syncbot close` ends that.",
    "{vault} ist für alle in diesem Channel geöffnet. `/syncbot close` beendet das.",
)
CLOSED = Phrase(
    "{vault} is closed to guests here. Answers that were already posted stay visible.",
    "{vault} ist hier für Gäste geschlossen. Bereits gepostete Antworten bleiben sichtbar.",
)
OPEN_HERE = Phrase("Open {vault} here", "{vault} hier öffnen")
OPEN_IT = Phrase("Open it", "Öffnen")

# Links
WHICH_VAULT = Phrase(
    "Which vault should this channel use?", "Welchen Vault soll dieser Channel verwenden?"
)
CREATED = Phrase(
    "Created the vault {vault} for this channel, with you as its owner. Mention me with a file "
    "attached to add the first document.",
    "Ich habe den Vault {vault} für diesen Channel angelegt, er gehört dir. Erwähne mich mit "
    "einer angehängten Datei, um das erste Dokument hinzuzufügen.",
)
CONFIRM_LINK_PRIVATE = Phrase(
    "Link {vault} to {channel}? Its full members ({people}), and any who join later, could "
    "then read all of the vault and add to it.",
    "{vault} mit {channel} verbinden? Dessen Vollmitglieder ({people}) und alle, die später "
    "dazukommen, könnten dann den ganzen Vault lesen und ergänzen.",
)
CONFIRM_LINK_PUBLIC = Phrase(
    "Link {vault} to {channel}? Its full members ({people}) could then read all of the vault "
    "and add to it. The channel is public, so anyone in the workspace can join it.",
    "{vault} mit {channel} verbinden? Dessen Vollmitglieder ({people}) könnten dann den ganzen "
    "Vault lesen und ergänzen. Der Channel ist öffentlich, also können alle im Workspace "
    "beitreten.",
)
LINKED = Phrase("Linked {vault} to {channel}.", "Ich habe {vault} mit {channel} verbunden.")
ALREADY_LINKED = Phrase(
    "This channel is already linked to {vault}.", "Dieser Channel ist schon mit {vault} verbunden."
)
UNLINKED = Phrase(
    "Unlinked {vault} from this channel. Its documents are kept.",
    "Ich habe {vault} von diesem Channel getrennt. Die Dokumente bleiben erhalten.",
)
NOT_YOURS_TO_LINK = Phrase(
    "Only an owner of {vault} may link it to another channel. Ask an owner to do it, or choose "
    "another name to create a new vault.",
    "Nur wem {vault} gehört, darf ihn mit einem weiteren Channel verbinden. Bitte diese Person "
    "darum, oder wähl einen anderen Namen für einen neuen Vault.",
)
NAME_A_LINKED_VAULT = Phrase(
    "Add the name of one of this channel's vaults: {vaults}.",
    "Nenn einen der Vaults dieses Channels: {vaults}.",
)
VAULT_STATUS = Phrase(
    "{vault}: {facts}. Owner: {owners}. Your role: {role}.",
    "{vault}: {facts}. Gehört: {owners}. Deine Rolle: {role}.",
)
AND_MORE = Phrase("And {count} more.", "Und {count} weitere.")
CREATE_FOR_CHANNEL = Phrase("Create a vault for this channel", "Vault für diesen Channel anlegen")
CREATE = Phrase("Create {vault}", "{vault} anlegen")
LINK = Phrase("Link {vault}", "{vault} verbinden")
LINK_IT = Phrase("Link it", "Verbinden")
BEING_INDEXED = Phrase("{count} still being indexed", "{count} noch in Arbeit")
OPEN_TO_GUESTS = Phrase("open to guests here", "hier für Gäste geöffnet")
OPEN_TO_EVERYONE = Phrase("open to everyone", "für alle geöffnet")
ADDING_FILES = Phrase("adding this channel's files", "nimmt die Dateien dieses Channels auf")
INDEXING_MESSAGES = Phrase("indexing its messages", "nimmt seine Nachrichten auf")
FAILING = Phrase("{sources} failing", "{sources} mit Fehlern")
NO_OWNER = Phrase("none", "niemandem")
NOBODY_YET = Phrase("nobody yet", "noch niemand")
EVERY_FULL_MEMBER = Phrase(
    "every full member of the workspace", "alle Vollmitglieder des Workspace"
)
MORE_PEOPLE = Phrase("{count} more", "{count} weitere")
ROLES = {
    "owner": Phrase("owner", "Eigentümer:in"),
    "contributor": Phrase("contributor", "Mitwirkend"),
    "viewer": Phrase("viewer", "Lesend"),
}

# Permissions
FULL_MEMBERS_ONLY = Phrase(
    "Only full members of this workspace can do that. Please ask one of them.",
    "Das können nur Vollmitglieder dieses Workspace. Bitte frag eines davon.",
)
OWNERS_ONLY = Phrase(
    "Only the vault's owner can do that. `/syncbot status` shows who that is.",
    "Das darf nur, wem der Vault gehört. `/syncbot status` zeigt, wer das ist.",
)
MEMBERS_ONLY = Phrase(
    "Only the vault's members can do that. Join one of its channels, or ask its owner to add you.",
    "Das können nur Mitglieder des Vaults. Tritt einem seiner Channels bei, oder bitte die "
    "Person, der er gehört, dich aufzunehmen.",
)
NOT_YOURS = Phrase(
    "Only whoever added it, or the vault's owner, can change that. Please ask one of them.",
    "Das darf nur ändern, wer es hinzugefügt hat oder wem der Vault gehört. Bitte frag dort nach.",
)
CONTRIBUTORS_ONLY = Phrase(
    "Only the vault's contributors can do that. Ask its owner for that role.",
    "Das dürfen nur die Mitwirkenden des Vaults. Bitte die Person, der er gehört, um diese Rolle.",
)
ONLY_IN_A_CHANNEL = Phrase(
    "That works in a channel, not in a direct message.",
    "Das geht in einem Channel, nicht in einer Direktnachricht.",
)
INVITE_ME = Phrase(
    "I'm not in this channel yet. Invite me with `/invite @SyncBot`, then try again.",
    "Ich bin noch nicht in diesem Channel. Lade mich mit `/invite @SyncBot` ein und versuch es "
    "noch einmal.",
)
JOIN_FIRST = Phrase(
    "Join this channel first, then try again.",
    "Tritt erst diesem Channel bei und versuch es dann noch einmal.",
)
MISSING_SCOPES = Phrase(
    "⚠️ Some things won't work, because the Slack app lacks {scopes}. Ask an admin to add that "
    "under OAuth & Permissions in the app's settings, and to reinstall the app.",
    "⚠️ Manches funktioniert nicht, weil der Slack-App {scopes} fehlt. Bitte einen Admin, das in "
    "den Einstellungen der App unter OAuth & Permissions zu ergänzen und sie neu zu installieren.",
)
UNKNOWN_COMMAND = Phrase(
    "I don't know the command {name}. Try {guess}.",
    "Den Befehl {name} kenne ich nicht. Versuch {guess}.",
)
OFFER_EXPIRED = Phrase(
    "That button has expired. Please start again.",
    "Dieser Knopf ist abgelaufen. Bitte fang noch einmal an.",
)
OFFER_USED = Phrase(
    "That button has been used, or was meant for someone else.",
    "Dieser Knopf wurde schon benutzt oder war für jemand anderen gedacht.",
)


HELP = Phrase(
    "Mention me with a question, or send me a direct message. I answer with the document, page "
    "and words that prove it. Attach a file to ask about it, or to add it to a vault.\n"
    "`/syncbot link NAME` connects this channel to a vault, and creates it if it is new\n"
    "`/syncbot unlink NAME` disconnects it\n"
    "`/syncbot open NAME` lets this channel's guests ask it too, and `/syncbot close NAME` "
    "ends that\n"
    "`/syncbot add URL TITLE | DESCRIPTION` adds a web page, and `/syncbot add site URL` all "
    "under it\n"
    "`/syncbot annotate TEXT` adds a note, and `/syncbot annotate on DOCUMENT p. 3: TEXT` one "
    "on a page\n"
    "`/syncbot list WORDS` numbers the documents, for `/syncbot remove 12` and `/syncbot edit "
    "12 TEXT`\n"
    "`/syncbot files on` adds every file posted here, and `/syncbot index on` every message\n"
    "The message shortcut Save thread to vault keeps one thread, and so does the reaction "
    "{emoji}\n"
    "`/syncbot history` lists your conversations here, to export or clear\n"
    "Ask me for `tools` to run one as a form\n"
    "`/syncbot status` shows what I search here",
    "Erwähne mich mit einer Frage oder schreib mir direkt. Ich antworte mit Dokument, Seite "
    "und Wortlaut als Beleg. Häng eine Datei an, um sie zu befragen oder in einen Vault "
    "aufzunehmen.\n"
    "`/syncbot link NAME` verbindet diesen Channel mit einem Vault und legt ihn an, falls er "
    "neu ist\n"
    "`/syncbot unlink NAME` trennt die Verbindung\n"
    "`/syncbot open NAME` lässt auch die Gäste dieses Channels fragen, `/syncbot close NAME` "
    "beendet das\n"
    "`/syncbot add URL TITEL | BESCHREIBUNG` nimmt eine Webseite auf, `/syncbot add site URL` "
    "alles darunter\n"
    "`/syncbot annotate TEXT` legt eine Anmerkung an, `/syncbot annotate on DOKUMENT S. 3: "
    "TEXT` eine zu einer Seite\n"
    "`/syncbot list WÖRTER` nummeriert die Dokumente, für `/syncbot remove 12` und `/syncbot "
    "edit 12 TEXT`\n"
    "`/syncbot files on` nimmt jede hier gepostete Datei auf, `/syncbot index on` jede "
    "Nachricht\n"
    "Der Shortcut Save thread to vault speichert einen Thread, ebenso die Reaktion {emoji}\n"
    "`/syncbot history` zeigt deine Gespräche hier, zum Exportieren oder Löschen\n"
    "Frag mich nach `tools`, um eines als Formular auszufüllen\n"
    "`/syncbot status` zeigt, was ich hier durchsuche",
)
GREETING = Phrase(
    "Hello! Mention me with a question, and I answer with the page and words that prove it.\n"
    "Attach a file to add it. `/syncbot help` has the rest.",
    "Hallo! Erwähne mich mit einer Frage, und ich antworte mit Seite und Wortlaut als Beleg.\n"
    "Häng eine Datei an, um sie aufzunehmen. Alles Weitere zeigt `/syncbot help`.",
)
GREETING_WITHOUT_VAULT = Phrase(
    "Hello! I answer questions from your documents, with the page and words that prove it.\n"
    "This channel has no vault of documents yet. Create one, or link yours with `/syncbot "
    "link`.",
    "Hallo! Ich beantworte Fragen aus euren Dokumenten, mit Seite und Wortlaut als Beleg.\n"
    "Dieser Channel hat noch keinen Vault. Leg einen an oder verbinde deinen mit `/syncbot "
    "link`.",
)
GREETING_IN_DIRECT_MESSAGE = Phrase(
    "Ask me a question here, and I answer from your vaults with the page and words that prove "
    "it.\n"
    "Tell me something to keep it as a private note. My Home tab and `/syncbot help` have the "
    "rest.",
    "Stell mir hier eine Frage, und ich antworte aus deinen Vaults, mit Seite und Wortlaut als "
    "Beleg.\n"
    "Was du mir erzählst, wird eine private Notiz. Alles Weitere zeigen mein Home-Tab und "
    "`/syncbot help`.",
)
GREETING_WITHOUT_VAULTS_OF_YOURS = Phrase(
    "I answer questions from your team's documents, with the page and words that prove it.\n"
    "To begin, attach a file here and ask about it, or invite me to a channel with `/invite "
    "@SyncBot`.",
    "Ich beantworte Fragen aus euren Dokumenten, mit Seite und Wortlaut als Beleg.\n"
    "Häng zum Start hier eine Datei an und frag danach, oder lade mich mit `/invite @SyncBot` "
    "in einen Channel ein.",
)

# Questions
ASK_SOMETHING = Phrase(
    "What would you like to know? Put your question in the same message.",
    "Was möchtest du wissen? Schreib deine Frage in dieselbe Nachricht.",
)
NOTHING_TO_SEARCH = Phrase(
    "There are no documents to search yet. To add one, attach it to a message to me, and press "
    "the Add button under my reply.",
    "Es gibt noch keine Dokumente. Häng eines an eine Nachricht an mich und drück unter meiner "
    "Antwort den Knopf zum Hinzufügen.",
)
CHANNEL_HAS_NO_VAULT = Phrase(
    "This channel has no vault yet. `/syncbot link NAME` connects or creates one.",
    "Dieser Channel hat noch keinen Vault. `/syncbot link NAME` verbindet einen oder legt ihn an.",
)
CHANNELS_WITH_A_VAULT = Phrase(
    "These public channels have a vault. Join one, and ask again: {channels}",
    "Diese öffentlichen Channels haben einen Vault. Tritt einem bei und frag dann noch einmal: "
    "{channels}",
)
NO_VAULTS_OF_YOURS = Phrase(
    "You don't belong to a vault yet. Join a channel that has one, or invite me to a channel "
    "and create one there. You can also attach a file here and ask about it.",
    "Du gehörst noch zu keinem Vault. Tritt einem Channel bei, der einen hat, oder lade mich "
    "in einen Channel ein und leg dort einen an. Du kannst auch hier eine Datei anhängen und "
    "dazu fragen.",
)
CLOSEST = Phrase(
    "These passages come closest, but may not answer it:",
    "Diese Stellen kommen am nächsten, beantworten die Frage aber vielleicht nicht:",
)
TOO_MANY_QUESTIONS = Phrase(
    "That's more than {limit} questions in a minute, so I'm leaving this one. Please ask it "
    "again in a moment.",
    "Das sind mehr als {limit} Fragen in einer Minute, deshalb lasse ich diese aus. Bitte "
    "stell sie gleich noch einmal.",
)
FAILED = Phrase(
    "Sorry, I couldn't answer that. {cause}", "Das konnte ich leider nicht beantworten. {cause}"
)
BROKE = Phrase(
    "Sorry, something went wrong on my side. Please try again. If it keeps happening, ask "
    "whoever runs SyncBot to run `syncbot doctor` and to look for job {job} in the log.",
    "Bei mir ist leider etwas schiefgegangen. Bitte versuch es noch einmal. Passiert es "
    "wieder, soll die Person, die SyncBot betreibt, `syncbot doctor` ausführen und im Log nach "
    "Job {job} suchen.",
)
CANNOT_POST = Phrase(
    "I couldn't reply to you in {channel} ({code}). Ask me here, or invite me there and ask again.",
    "Ich konnte dir in {channel} nicht antworten ({code}). Frag mich hier, oder lade mich dort "
    "ein und frag noch einmal.",
)

# Conversations
ASKED = Phrase("{name} asked: {question}", "{name} hat gefragt: {question}")
SUGGESTION_GONE = Phrase(
    "That suggestion came from a document that has changed or is no longer here.",
    "Dieser Vorschlag stammt aus einem Dokument, das geändert oder entfernt wurde.",
)
FORM_CLOSED = Phrase(
    "That form is closed. Ask me for `tools` to start again.",
    "Dieses Formular ist geschlossen. Frag mich nach `tools`, um neu anzufangen.",
)
CONVERSATIONS = Phrase(
    "Your conversations here, {first} to {last} of {all}, the latest first:",
    "Deine Gespräche hier, {first} bis {last} von {all}, das neueste zuerst:",
)
NO_CONVERSATIONS = Phrase(
    "You have no conversations with me here. Ask me something to begin one.",
    "Du hast hier noch keine Gespräche mit mir. Frag mich etwas, um eines zu beginnen.",
)
CONVERSATION_GONE = Phrase("That conversation has been cleared.", "Dieses Gespräch wurde gelöscht.")
CONFIRM_CLEAR = Phrase(
    "Shall I forget your questions in that conversation, and my answers to them?",
    "Soll ich deine Fragen in diesem Gespräch und meine Antworten darauf vergessen?",
)
CLEARED = Phrase(
    "I've forgotten them. The messages stay in Slack until someone deletes them.",
    "Ich habe sie vergessen. In Slack bleiben die Nachrichten, bis jemand sie löscht.",
)
QUESTIONS = Noun(Phrase("question", "Frage"), Phrase("questions", "Fragen"))
EXPORT_NUMBER = Phrase("Export {n}", "{n} exportieren")
CLEAR_NUMBER = Phrase("Clear {n}", "{n} löschen")
CLEAR_IT = Phrase("Clear it", "Löschen")
SHOW_THE_REST = Phrase("Show the rest", "Den Rest zeigen")
CUT_SHORT = Phrase(
    "Slack lets me show no more than this here. Ask for less, or ask me in a direct message.",
    "Mehr lässt Slack mich hier nicht zeigen. Frag nach weniger, oder frag mich in einer "
    "Direktnachricht.",
)

# Sources
ADDED_BY = Phrase("added by {name}", "hinzugefügt von {name}")
DATE = Phrase("{day} {month} {year}", "{day}. {month} {year}")
MONTHS = Phrase(
    "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
    "Jan. Feb. März Apr. Mai Juni Juli Aug. Sept. Okt. Nov. Dez.",
)
LEFT_OUT = Phrase("Not searched: {documents}.", "Nicht durchsucht: {documents}.")
SUPERSEDED_DOCUMENTS = Noun(
    Phrase("superseded document", "überholtes Dokument"),
    Phrase("superseded documents", "überholte Dokumente"),
)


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
OLDER_NAMESAKE = Phrase(
    "The vault has an older {name} ({facts}).",
    "Der Vault enthält schon ein älteres {name} ({facts}).",
)
REPLACE_OR_KEEP = Phrase(
    "Is yours a new edition? Until you replace the older file, I answer from both. "
    "Replacing keeps its annotations.",
    "Ist deine Datei eine neue Fassung? Bis du die ältere ersetzt, antworte ich aus beiden. "
    "Beim Ersetzen bleiben ihre Anmerkungen erhalten.",
)
NOT_YOURS_TO_REPLACE = Phrase(
    "I answer from both. An owner, or whoever added the older file, can remove it.",
    "Ich antworte aus beiden. Wer die ältere Datei hinzugefügt hat oder den Vault besitzt, "
    "kann sie entfernen.",
)
REPLACE = Phrase("Replace", "Ersetzen")
KEEP_BOTH = Phrase("Keep both", "Beide behalten")
BOTH_KEPT = Phrase(
    "I've kept both, and answer from both.", "Ich behalte beide und antworte aus beiden."
)
FILES_REPLACED = Phrase("Replaced {files} in {vault}.", "Ich habe {files} in {vault} ersetzt.")
CLIP_UNUSABLE = Phrase(
    "I couldn't listen to that clip: {cause} You can also type your question.",
    "Ich konnte diesen Clip nicht anhören: {cause} Du kannst deine Frage auch eintippen.",
)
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
    "Add this channel's {what} to {vault}, the earlier ones and all that follow? I'll tell the "
    "channel."
    " They could then also be read by: {readers}.",
    "Die {what} dieses Channels zu {vault} hinzufügen, die bisherigen und alle künftigen? Ich "
    "sage es dem Channel."
    " Lesen könnten sie dann auch: {readers}.",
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


CANCEL = Phrase("Cancel", "Abbrechen")
CLOSE = Phrase("Close", "Schließen")
SAVE = Phrase("Save", "Speichern")
DONE = Phrase("Done.", "Erledigt.")
ONE_MOMENT = Phrase("One moment…", "Einen Moment…")
TOO_LONG_TO_SHOW = Phrase(
    "The rest is too long to show here.", "Der Rest ist zu lang, um ihn hier zu zeigen."
)
MODAL_DID_NOT_OPEN = Phrase(
    "Slack didn't let me open the window in time. Press the button again.",
    "Slack hat mich das Fenster nicht rechtzeitig öffnen lassen. Drück den Knopf noch einmal.",
)
FORM_NOT_SAVED = Phrase(
    "The form that you just sent was not saved.", "Das Formular von eben wurde nicht gespeichert."
)
