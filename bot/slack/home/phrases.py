"""What Home says."""

from bot.slack.home.offers import Section
from rag.core.i18n import Noun, Phrase
from rag.notes.records import Event
from rag.store.vaults import Deed

HELP = Phrase(
    "My Home tab shows your vaults, notes and conversations, and manages them with forms",
    "Mein Home-Tab zeigt deine Vaults, Notizen und Gespräche und verwaltet sie mit Formularen",
)
NO_HOME_FOR_GUESTS = Phrase(
    "This page is for full members of the workspace. You can ask me in any channel where a "
    "vault has been opened to you: mention me with your question.",
    "Diese Seite ist für Vollmitglieder des Workspace. Fragen kannst du mich in jedem "
    "Channel, in dem ein Vault für dich geöffnet wurde: Erwähne mich mit deiner Frage.",
)
CANNOT_SHOW = Phrase(
    "I can't show this page. {cause}", "Ich kann diese Seite nicht zeigen. {cause}"
)
VAULTS = Phrase("Vaults", "Vaults")
CONVERSATIONS = Phrase("Conversations", "Gespräche")
OPEN = Phrase("Open", "Öffnen")
SHOW = Phrase("Show", "Zeigen")
CHANGE = Phrase("Change", "Ändern")
CONFIRM = Phrase("Confirm", "Bestätigen")
CONTINUE = Phrase("Continue", "Weiter")

# Lists
SEARCH = Phrase("Search", "Suche")
SEARCH_HINT = Phrase("Type a few words and press Enter", "Gib ein paar Wörter ein und drück Enter")
NO_MATCH = Phrase(
    "Nothing here has those words. Try fewer.",
    "Nichts hier enthält diese Wörter. Versuch es mit weniger.",
)
NONE_YET = Phrase("None yet.", "Noch nichts.")
PLACE_IN_LIST = Phrase("{first} to {last} of {all}", "{first} bis {last} von {all}")
PREVIOUS = Phrase("Previous", "Zurück")
NEXT = Phrase("Next", "Weiter")
CLEAR_SEARCH = Phrase("Clear search", "Suche löschen")

# The first page
YOUR_VAULTS = Phrase("Your vaults", "Deine Vaults")
NO_VAULTS_YET = Phrase(
    "A vault holds the documents that I answer from. Create one and add a file, or join a "
    "channel that has one.",
    "Ein Vault enthält die Dokumente, aus denen ich antworte. Leg einen an und füg eine Datei "
    "hinzu, oder tritt einem Channel bei, der einen hat.",
)
TRY_ASKING = Phrase("Try asking", "Frag zum Beispiel")
MESSAGES_TAB = Phrase("Messages tab", "Nachrichten-Tab")
ANSWERING = Phrase(
    "I'm answering {question} in the {messages}.", "Ich beantworte {question} im {messages}."
)

# A vault's page
YOUR_ROLE = Phrase("Your role: {role}", "Deine Rolle: {role}")
NO_CHANNEL_YET = Phrase(
    "No channel yet, so ask it by direct message",
    "Noch kein Channel, also frag per Direktnachricht",
)
EXPERTS_ARE = Phrase("Experts: {names}", "Fachleute: {names}")
INDEXING = Phrase(
    "Indexing: {done} of {all} documents are ready",
    "Indexierung: {done} von {all} Dokumenten sind fertig",
)
MINUTES_LEFT = Phrase("About {minutes} min left", "Noch etwa {minutes} Min.")
STALLED = Phrase(
    "It has failed, and is tried again every minute. If that lasts, tell whoever runs SyncBot",
    "Sie ist fehlgeschlagen und wird jede Minute neu versucht. Hält das an, sag der Person "
    "Bescheid, die SyncBot betreibt",
)
FOUND_BY_KEYWORD = Phrase(
    "The rest can already be found by keyword", "Der Rest ist schon per Stichwort zu finden"
)
REFRESH = Phrase("Refresh", "Aktualisieren")
SECTIONS: dict[Section, Phrase] = {
    "documents": Phrase("All documents", "Alle Dokumente"),
    "file": Phrase("Files", "Dateien"),
    "sources": Phrase("Sources", "Quellen"),
    "annotation": Phrase("Annotations", "Anmerkungen"),
    "thread": Phrase("Saved threads", "Gespeicherte Threads"),
    "verified": Phrase("Verified answers", "Geprüfte Antworten"),
    "warnings": Phrase("Read with a warning", "Mit Warnung gelesen"),
    "members": Phrase("Members", "Mitglieder"),
    "channels": Phrase("Channels", "Channels"),
    "activity": Phrase("Recent activity", "Letzte Aktivität"),
    "usage": Phrase("Usage", "Nutzung"),
    "tuning": Phrase("Glossary and tuning", "Glossar und Abstimmung"),
}

# The glossary and tuning
TUNE = Phrase("Tune this vault", "Vault abstimmen")
UNDO_TUNING = Phrase("Undo", "Rückgängig")
TUNING_EXPLAINED = Phrase(
    "Tuning finds the abbreviations in this vault and its channels' questions. From the votes on "
    "answers it learns how sure I have to be before I answer. It never reads notes or DMs.",
    "Die Abstimmung findet die Abkürzungen in diesem Vault und in den Fragen seiner Channels. Aus "
    "den Bewertungen lernt sie, wie sicher ich für eine Antwort sein muss. Notizen und "
    "Direktnachrichten liest sie nie.",
)
WRONG_ALLOWED = Phrase("How many answers may be wrong?", "Wie viele Antworten dürfen falsch sein?")
FEWER_MEANS = Phrase(
    "The fewer you allow, the more often I say “not found”.",
    "Je weniger du erlaubst, desto öfter sage ich „nicht gefunden“.",
)
NO_MORE_THAN_NOW = Phrase("No more than now", "Nicht mehr als jetzt")
ONE_IN = Phrase("One in {count}", "Eine von {count}")
TUNING_BEGUN = Phrase(
    "I'm tuning {vault}, and will send you the result in a few minutes.",
    "Ich stimme {vault} ab und schicke dir in ein paar Minuten das Ergebnis.",
)
TUNING_OF = Phrase("Tuning {vault}:", "Abstimmung von {vault}:")
LAST_TUNED = Phrase("Last tuned on {day}", "Zuletzt abgestimmt am {day}")
TUNING_UNDONE = Phrase("That tuning is undone.", "Diese Abstimmung ist zurückgenommen.")
ADD_TERM = Phrase("Add a term", "Begriff hinzufügen")
EDIT_TERM = Phrase("Edit the term", "Begriff bearbeiten")
TERM = Phrase("What people say", "Was die Leute sagen")
MEANING = Phrase("What the documents call it", "Wie die Dokumente es nennen")
NO_TERMS = Phrase("The glossary is empty.", "Das Glossar ist leer.")
TERM_FROM = Phrase("From {name}", "Aus {name}")
TERM_FROM_QUESTIONS = Phrase("From a reworded question", "Aus einer umformulierten Frage")
TERM_BY_OWNER = Phrase("Written by an owner", "Von Eigentümer:innen eingetragen")
TERM_GONE = Phrase(
    "That term is no longer in the glossary.", "Dieser Begriff ist nicht mehr im Glossar."
)
TERM_IS_OFF = Phrase("switched off", "ausgeschaltet")
SWITCH_TERM_ON = Phrase("Switch on", "Einschalten")
SWITCH_TERM_OFF = Phrase("Switch off", "Ausschalten")
TERM_IN_USE = Phrase(
    "{term} is in use from the next question on.", "{term} gilt ab der nächsten Frage."
)
TERM_OUT_OF_USE = Phrase("{term} is no longer used.", "{term} wird nicht mehr benutzt.")

# Usage
USAGE = Phrase(
    "{questions} in {weeks} weeks: {answered} answered, {declined} declined, {voted_down} voted "
    "down.",
    "{questions} in {weeks} Wochen: {answered} beantwortet, {declined} ohne Antwort, {voted_down} "
    "negativ bewertet.",
)
NO_USAGE = Phrase(
    "Nobody has asked this vault in a channel in the last {weeks} weeks.",
    "In den letzten {weeks} Wochen hat niemand diesen Vault in einem Channel gefragt.",
)
USAGE_COVERS = Phrase(
    "Only questions asked openly in channels that you can read are counted.",
    "Gezählt werden nur Fragen, die offen in Channels gestellt wurden, die du lesen kannst.",
)
CHART_KEY = Phrase(
    "Questions a week: █ answered, ░ declined", "Fragen pro Woche: █ beantwortet, ░ ohne Antwort"
)
MOST_ASKED = Phrase("Most asked", "Am häufigsten gefragt")
OPEN_GAPS = Phrase("Open gaps", "Offene Lücken")
OFTEN_CITED_BUT_OLD = Phrase("Often cited, but old", "Oft zitiert, aber alt")
CITED_AND_CHANGED = Phrase(
    "cited {times} times, unchanged since {day}", "{times}-mal zitiert, unverändert seit {day}"
)

# Activity
ADDED = Phrase("{name} was added", "{name} wurde hinzugefügt")
ADDED_BY = Phrase("{who} added {name}", "{who} hat {name} hinzugefügt")
UPDATED = Phrase("{name} was updated", "{name} wurde aktualisiert")
A_REMOVED_DOCUMENT = Phrase("a document", "ein Dokument")
DEEDS = {
    Deed.CREATED: Phrase("{who} created the vault", "{who} hat den Vault angelegt"),
    Deed.RENAMED: Phrase("{who} renamed the vault", "{who} hat den Vault umbenannt"),
    Deed.TOOK_OVER: Phrase(
        "{who} took the vault over, as a workspace admin",
        "{who} hat den Vault als Workspace-Admin übernommen",
    ),
    Deed.MADE_VIEWER: Phrase(
        "{who} made {name} a viewer", "{who} hat {name} die Rolle Lesend gegeben"
    ),
    Deed.MADE_CONTRIBUTOR: Phrase(
        "{who} made {name} a contributor", "{who} hat {name} die Rolle Mitwirkend gegeben"
    ),
    Deed.MADE_OWNER: Phrase(
        "{who} made {name} an owner", "{who} hat {name} die Rolle Eigentümer:in gegeben"
    ),
    Deed.REMOVED_MEMBER: Phrase(
        "{who} removed {name} from the members", "{who} hat {name} als Mitglied entfernt"
    ),
    Deed.LINKED: Phrase("{who} linked a channel", "{who} hat einen Channel verbunden"),
    Deed.UNLINKED: Phrase("{who} unlinked a channel", "{who} hat einen Channel getrennt"),
    Deed.OPENED: Phrase(
        "{who} opened the vault to a channel's guests",
        "{who} hat den Vault für die Gäste eines Channels geöffnet",
    ),
    Deed.CLOSED: Phrase(
        "{who} closed the vault to a channel's guests",
        "{who} hat den Vault für die Gäste eines Channels geschlossen",
    ),
    Deed.OPENED_TO_EVERYONE: Phrase(
        "{who} opened the vault to everyone", "{who} hat den Vault für alle geöffnet"
    ),
    Deed.CLOSED_TO_EVERYONE: Phrase(
        "{who} ended everyone's access to the vault",
        "{who} hat den Zugriff für alle auf den Vault beendet",
    ),
    Deed.REMOVED_DOCUMENT: Phrase("{who} removed a document", "{who} hat ein Dokument entfernt"),
    Deed.REMOVED_SOURCE: Phrase("{who} removed a source", "{who} hat eine Quelle entfernt"),
    Deed.SUPERSEDED: Phrase(
        "{who} marked {name} as superseded", "{who} hat {name} als überholt markiert"
    ),
    Deed.MADE_OFFICIAL: Phrase(
        "{who} marked {name} as official", "{who} hat {name} als offiziell markiert"
    ),
    Deed.MADE_UNOFFICIAL: Phrase(
        "{who} took the official mark from {name}",
        "{who} hat {name} die Markierung „offiziell“ genommen",
    ),
    Deed.RESTORED: Phrase(
        "{who} marked {name} as current", "{who} hat {name} als aktuell markiert"
    ),
}

# Conversations
YOUR_CONVERSATIONS = Phrase("Your conversations", "Deine Gespräche")
CONVERSATION = Phrase("Conversation", "Gespräch")
NOTHING_ASKED = Phrase(
    "You haven't asked me anything yet. Write to me in the Messages tab, or mention me in a "
    "channel.",
    "Du hast mich noch nichts gefragt. Schreib mir im Nachrichten-Tab oder erwähne mich in "
    "einem Channel.",
)
DIRECT_MESSAGE = Phrase("Direct message", "Direktnachricht")
SUGGESTED_QUESTION = Phrase("A suggested question", "Eine vorgeschlagene Frage")
ONLY_THE_LATEST = Phrase(
    "These are the latest questions. The export has all of them.",
    "Das sind die letzten Fragen. Der Export enthält alle.",
)
SEE_IN_SLACK = Phrase("Go to the conversation", "Zum Gespräch")
EXPORT = Phrase("Export", "Exportieren")
FORGET = Phrase("Clear", "Löschen")

# For admins
VAULT_COUNT = Noun(Phrase("vault", "Vault"), Phrase("vaults", "Vaults"))
WITHOUT_OWNER = Phrase("{vaults} without an owner", "{vaults} ohne Eigentümer:in")
AS_AN_ADMIN = Phrase(
    "As a workspace admin, you can take over", "Als Workspace-Admin kannst du übernehmen"
)
OWNERLESS = Phrase("Vaults without an owner", "Vaults ohne Eigentümer:in")
WAS_OWNED_BY = Phrase("Was owned by {names}", "Gehörte {names}")
ALL_HAVE_OWNERS = Phrase("Every vault has an owner.", "Jeder Vault gehört jemandem.")
TAKE_OVER = Phrase("Take over", "Übernehmen")
CONFIRM_TAKE_OVER = Phrase(
    "Take over {vault}? You ({you}) could then read all of it and decide who else may. Its "
    "members will see this in its activity.",
    "{vault} übernehmen? Du ({you}) könntest dann alles darin lesen und bestimmen, wer es "
    "noch darf. Die Mitglieder sehen das in seiner Aktivität.",
)
TAKEN_OVER = Phrase(
    "You now own {vault}. To hand it on, make someone else an owner.",
    "{vault} gehört jetzt dir. Um ihn weiterzugeben, gib jemand anderem diese Rolle.",
)
ADMINS_ONLY = Phrase(
    "Only a workspace admin can take over a vault. Please ask one.",
    "Nur Workspace-Admins können einen Vault übernehmen. Bitte frag dort nach.",
)
HAS_AN_OWNER = Phrase(
    "That vault has an owner, so it can't be taken over. Ask them for a role.",
    "Dieser Vault gehört jemandem und lässt sich nicht übernehmen. Bitte diese Person um eine "
    "Rolle.",
)


# Documents
DOCUMENT = Phrase("Document", "Dokument")
KINDS = {
    "file": Phrase("File", "Datei"),
    "source": Phrase("Web page", "Webseite"),
    "annotation": Phrase("Annotation", "Anmerkung"),
    "thread": Phrase("Saved thread", "Gespeicherter Thread"),
    "verified": Phrase("Verified answer", "Geprüfte Antwort"),
}
EMPTY_VAULT = Phrase(
    "This vault is empty. Add a file, a web address or an annotation with the buttons above, "
    "then ask me about it.",
    "Dieser Vault ist leer. Füg mit den Knöpfen oben eine Datei, eine Webadresse oder eine "
    "Anmerkung hinzu und frag mich dann danach.",
)
EMPTY_FOR_VIEWERS = Phrase(
    "This vault is empty. Ask its owner to add documents, or to make you a contributor.",
    "Dieser Vault ist leer. Bitte die Person, der er gehört, um Dokumente oder um die Rolle "
    "Mitwirkend.",
)
BEING_INDEXED = Phrase("being indexed", "wird indexiert")
OFFICIAL = Phrase("Official", "Offiziell")
SUPERSEDED = Phrase("Superseded", "Überholt")
EDIT = Phrase("Edit", "Bearbeiten")
REMOVE = Phrase("Remove", "Entfernen")
ANNOTATE_IT = Phrase("Annotate", "Anmerken")
EDIT_ANNOTATION = Phrase("Edit annotation", "Anmerkung bearbeiten")
TOO_LONG_TO_EDIT = Phrase(
    "This text is longer than a form in Slack can hold. Change it with {command}.",
    "Dieser Text ist zu lang für ein Formular in Slack. Ändere ihn mit {command}.",
)

# Sources
ITEMS = Noun(Phrase("item", "Eintrag"), Phrase("items", "Einträge"))
NO_SOURCES = Phrase(
    "None yet. A source is a web page, site, folder or wiki that I read again regularly.",
    "Noch keine. Eine Quelle ist eine Website, ein Ordner oder ein Wiki, regelmäßig neu gelesen.",
)
FETCHING = Phrase("fetching, {done} of {all}", "wird geholt, {done} von {all}")
LAST_READ = Phrase("read {day}", "gelesen {day}")
NEVER_READ = Phrase("not read yet", "noch nicht gelesen")
SOURCE_FAILS = Phrase(
    "⚠️ {cause} I answer from what I have, and keep trying.",
    "⚠️ {cause} Ich antworte aus dem, was ich habe, und versuche es weiter.",
)
REFRESH_NOW = Phrase("Read it again", "Neu lesen")
REFRESHING = Phrase(
    "I'm reading {name} again. The list of sources will show how it went.",
    "Ich lese {name} neu. Die Liste der Quellen zeigt dann, wie es gelaufen ist.",
)
EDIT_SOURCE = Phrase("Edit source", "Quelle bearbeiten")
TITLE = Phrase("Title", "Titel")
DESCRIPTION = Phrase("Description", "Beschreibung")
DESCRIPTION_HINT = Phrase(
    "It is searched too, even if the page needs a login.",
    "Sie wird mit durchsucht, auch wenn die Seite eine Anmeldung verlangt.",
)

# Adding
ADD = Phrase("Add", "Hinzufügen")
ADD_FILES = Phrase("Add files", "Dateien hinzufügen")
ADD_ADDRESS = Phrase("Add a web address", "Webadresse hinzufügen")
ANNOTATE = Phrase("Write an annotation", "Anmerkung schreiben")
NEW_ANNOTATION = Phrase("New annotation", "Neue Anmerkung")
READ_BY = Phrase(
    "What you add to {vault} can also be read by: {readers}.",
    "Was du zu {vault} hinzufügst, können auch lesen: {readers}.",
)
READ_BY_YOU_ALONE = Phrase(
    "So far, only you can read {vault}.", "Bisher kannst nur du {vault} lesen."
)
MORE_READERS_NOW = Phrase(
    "Nothing was added, because the vault has gained readers. Look at the list below, and "
    "send the form again if you agree.",
    "Nichts wurde hinzugefügt, weil jetzt mehr Leute den Vault lesen können. Sieh dir die "
    "Liste unten an und sende das Formular noch einmal, wenn du einverstanden bist.",
)
FILES = Phrase("Files", "Dateien")
FILES_HINT = Phrase(
    "Up to ten: PDF, Word, PowerPoint, Excel, CSV, HTML, Markdown, text or ZIP.",
    "Bis zu zehn: PDF, Word, PowerPoint, Excel, CSV, HTML, Markdown, Text oder ZIP.",
)
CONNECT = Phrase("Connect a source", "Quelle verbinden")
CONNECTION = Phrase("What to follow", "Was ich verfolgen soll")
NOTHING_TO_CONNECT = Phrase(
    "I can follow Google Drive, SharePoint, Dropbox, Git, Notion and Confluence. "
    "Ask whoever runs SyncBot to list yours in SYNCBOT_CONNECTIONS.",
    "Ich kann Google Drive, SharePoint, Dropbox, Git, Notion und Confluence verfolgen. "
    "Bitte die Person, die SyncBot betreibt, deine Quelle in SYNCBOT_CONNECTIONS einzutragen.",
)
NO_LONGER_OFFERED = Phrase("This is no longer on offer.", "Das wird nicht mehr angeboten.")
SUBFOLDER = Phrase("Only this folder in it", "Nur dieser Ordner darin")
SUBFOLDER_HINT = Phrase(
    "Such as Policies/Travel, without “..”. Leave it empty for Notion and Confluence.",
    "Etwa Richtlinien/Reisen, ohne „..“. Für Notion und Confluence bleibt das Feld leer.",
)
SHARING_IS_IGNORED = Phrase(
    "Everyone who can read this vault will read all of it, now and later, "
    "whoever it is shared with at its source.",
    "Alle, die diesen Vault lesen können, lesen jetzt und später alles davon, "
    "egal mit wem es an der Quelle geteilt ist.",
)
ADDRESS = Phrase("Address", "Adresse")
NOT_AN_ADDRESS = Phrase(
    "Enter one web address, such as https://example.com/handbook, without a password in it.",
    "Gib eine Webadresse ohne Passwort ein, etwa https://example.com/handbuch.",
)
REACH = Phrase("What to read", "Was ich lesen soll")
REACHES = {
    "page": Phrase("This page", "Diese Seite"),
    "site": Phrase("All pages under this address", "Alle Seiten unter dieser Adresse"),
}
YOUR_ANNOTATION = Phrase("Your annotation", "Deine Anmerkung")
ANNOTATION_HINT = Phrase(
    "I cite it with your name and the date.", "Ich zitiere sie mit deinem Namen und dem Datum."
)
NEEDS_WORDS = Phrase("Write what you want to note.", "Schreib, was du festhalten möchtest.")
ON_DOCUMENT = Phrase("On {name}", "Zu {name}")
PAGE = Phrase("Page", "Seite")
PAGE_HINT = Phrase("A number from 1 to {last}.", "Eine Zahl von 1 bis {last}.")


# The vault
NEW_VAULT = Phrase("New vault", "Neuer Vault")
NEW_VAULT_HINT = Phrase(
    "Only you can read it, until you add members or link a channel.",
    "Nur du kannst ihn lesen, bis du Mitglieder aufnimmst oder einen Channel verbindest.",
)
CREATE = Phrase("Create", "Anlegen")
NAME = Phrase("Name", "Name")
BAD_NAME = Phrase(
    "A name needs 1 to {most} printable characters.",
    "Ein Name braucht 1 bis {most} druckbare Zeichen.",
)
NAME_TAKEN = Phrase(
    "Another vault has that name. Choose a different one.",
    "So heißt schon ein anderer Vault. Wähl einen anderen Namen.",
)
RENAME_VAULT = Phrase("Rename vault", "Vault umbenennen")
RENAME_HINT = Phrase(
    "Commands and scripts that name the vault will need the new name.",
    "Befehle und Skripte, die den Vault nennen, brauchen dann den neuen Namen.",
)
DELETE_VAULT = Phrase("Delete vault", "Vault löschen")
DELETE = Phrase("Delete for good", "Endgültig löschen")
CONFIRM_DELETE = Phrase(
    "Delete {vault} with its {documents}, for everyone? This can't be undone.",
    "{vault} für alle löschen? Er enthält {documents}. Das lässt sich nicht rückgängig machen.",
)
USED_IN = Phrase("It is used in", "Er wird verwendet in")
TYPE_THE_NAME = Phrase("Type its name to confirm", "Gib zur Bestätigung seinen Namen ein")
NOT_ITS_NAME = Phrase(
    "That is not its name, so nothing was deleted.",
    "Das ist nicht sein Name, deshalb wurde nichts gelöscht.",
)
DELETED = Phrase(
    "Deleted {vault}. Answers that were already posted stay in Slack.",
    "Ich habe {vault} gelöscht. Bereits gepostete Antworten bleiben in Slack.",
)

# Members
NO_MEMBERS = Phrase("Nobody has been given a role.", "Niemand hat eine Rolle bekommen.")
CHANNELS_CONTRIBUTE = Phrase(
    "Also contributing: all other full members of",
    "Außerdem wirken mit: alle übrigen Vollmitglieder von",
)
HAS_LEFT = Phrase(
    "no longer a full member, so without access", "kein Vollmitglied mehr, deshalb ohne Zugriff"
)
ADD_MEMBERS = Phrase("Add members", "Mitglieder aufnehmen")
PEOPLE = Phrase("People", "Personen")
ROLE = Phrase("Role", "Rolle")
ROLES_EXPLAINED = {
    "viewer": Phrase("Viewer: asks and reads", "Lesend: fragt und liest"),
    "contributor": Phrase(
        "Contributor: also adds, and changes their own",
        "Mitwirkend: ergänzt auch und ändert Eigenes",
    ),
    "owner": Phrase("Owner: manages everything", "Eigentümer:in: verwaltet alles"),
}
CHANGE_ROLE = Phrase("Change role", "Rolle ändern")
MEMBER_OF = Phrase("{name} in {vault}", "{name} in {vault}")
REMOVE_MEMBER = Phrase("Remove from vault", "Aus dem Vault entfernen")
NOT_FULL_MEMBERS = Phrase(
    "Choose full members of this workspace only, and so leave out: {people}. Guests can ask "
    "in a channel where the vault is open to them.",
    "Wähl nur Vollmitglieder dieses Workspace, also nicht: {people}. Gäste können in einem "
    "Channel fragen, in dem der Vault für sie geöffnet ist.",
)
LAST_OWNER = Phrase(
    "A vault needs an owner. Make someone else an owner first.",
    "Ein Vault muss jemandem gehören. Gib diese Rolle zuerst jemand anderem.",
)
CONFIRM_READERS = Phrase(
    "Add {people} to {vault} as {role}? They could then read all of it.",
    "{people} mit der Rolle {role} in {vault} aufnehmen? Damit ist alles darin lesbar.",
)
EVERYONE_READS = Phrase(
    "Every full member of the workspace can read this vault",
    "Alle Vollmitglieder des Workspace können diesen Vault lesen",
)
NOT_FOR_EVERYONE = Phrase(
    "Only its members and its channels can read this vault",
    "Nur seine Mitglieder und seine Channels können diesen Vault lesen",
)
OPEN_TO_EVERYONE = Phrase("Open to everyone", "Für alle öffnen")
CLOSE_TO_EVERYONE = Phrase("Close again", "Wieder schließen")
CONFIRM_EVERYONE = Phrase(
    "Open {vault} to every full member of the workspace, also those who join later? They could "
    "read and download all of it, including what came from private channels, but not change it. "
    "This lets in no guests, outsiders or bots.",
    "{vault} für alle Vollmitglieder des Workspace öffnen, auch für künftige? Sie könnten alles "
    "darin lesen und herunterladen, auch was aus privaten Channels stammt, aber nichts ändern. "
    "Gäste, Externe und Bots erhalten dadurch keinen Zugriff.",
)
OPENED_TO_EVERYONE = Phrase(
    "{vault} is open to every full member. They can ask it by direct message.",
    "{vault} ist für alle Vollmitglieder geöffnet. Sie können per Direktnachricht fragen.",
)
CLOSED_TO_EVERYONE = Phrase(
    "Only its members and its channels can read {vault} now.",
    "Jetzt können nur noch seine Mitglieder und seine Channels {vault} lesen.",
)
CONFIRM_OWNERS = Phrase(
    "Give {people} the owner's role in {vault}? They could then read all of it, share it, "
    "delete it and remove you.",
    "{people} die Rolle Eigentümer:in in {vault} geben? Damit kann man alles darin lesen, ihn "
    "teilen, ihn löschen und dich entfernen.",
)
CONFIRM_STEPPING_DOWN = Phrase(
    "Stop being an owner of {vault}? Only another owner could give you that role back.",
    "Soll {vault} nicht mehr dir gehören? Die Rolle kann dir nur zurückgeben, wem er dann gehört.",
)
CONFIRM_REMOVE_MEMBER = Phrase(
    "Remove {people} from {vault}? What they added stays.",
    "{people} aus {vault} entfernen? Die Beiträge bleiben erhalten.",
)
ROLE_SET = Phrase("{people}: now {role} in {vault}.", "{people}: jetzt {role} in {vault}.")
MEMBER_REMOVED = Phrase("Removed {people} from {vault}.", "Ich habe {people} aus {vault} entfernt.")
STILL_IN_CHANNEL = Phrase(
    "They can still read it and add to it, as a member of {channels}. To end that, remove "
    "them there too.",
    "Über {channels} kann die Person ihn weiter lesen und ergänzen. Um das zu beenden, "
    "entfern sie auch dort.",
)
YOU_HAVE_A_ROLE = Phrase(
    "{by} gave you the role {role} in the vault {vault}. Ask me about it here, or look "
    "through it in my Home tab.",
    "{by} hat dir im Vault {vault} die Rolle {role} gegeben. Frag mich hier danach, oder sieh "
    "ihn dir in meinem Home-Tab an.",
)
NAME_EXPERTS = Phrase("Name experts", "Fachleute benennen")
EXPERTS = Phrase("Experts", "Fachleute")
EXPERTS_EXPLAINED = Phrase(
    "When someone presses Ask a person, I put their question to the experts of {vault}. "
    "Naming someone gives them no access to the vault.",
    "Wenn jemand eine Person fragen möchte, wende ich mich an die Fachleute von {vault}. Wer "
    "hier steht, bekommt dadurch keinen Zugriff auf den Vault.",
)
EXPERTS_NAMED = Phrase("The experts of {vault}: {people}.", "Die Fachleute von {vault}: {people}.")

# Channels
NO_CHANNELS = Phrase(
    "No channel uses this vault yet. An owner can link one, so that its members can ask there.",
    "Noch kein Channel verwendet diesen Vault. Wem er gehört, kann einen verbinden, damit man "
    "dort fragen kann.",
)
ADD_CHANNEL = Phrase("Link a channel", "Channel verbinden")
CHANNEL = Phrase("Channel", "Channel")
CHANNEL_HINT = Phrase(
    "One that you and I are both in. /invite @SyncBot brings me there.",
    "Einer, in dem wir beide sind. Mit /invite @SyncBot holst du mich dazu.",
)
CHANNEL_OF = Phrase("{channel} uses {vault}", "{channel} verwendet {vault}")
NO_LONGER_LINKED = Phrase(
    "{channel} is no longer linked to this vault.",
    "{channel} ist nicht mehr mit diesem Vault verbunden.",
)
JOIN_TO_SET_UP = Phrase(
    "To change how I behave there, you and I both have to be in that channel.",
    "Um mein Verhalten dort zu ändern, müssen wir beide in diesem Channel sein.",
)
ANSWERS_TO = Phrase("What I answer there", "Worauf ich dort antworte")
LISTENS = {
    "mentions": Phrase("Mentions only", "Nur Erwähnungen"),
    "asker": Phrase(
        "Mentions, and the asker's follow-ups", "Erwähnungen und Nachfragen der fragenden Person"
    ),
    "threads": Phrase(
        "Mentions, and follow-ups in my threads", "Erwähnungen und Nachfragen in meinen Threads"
    ),
    "questions": Phrase(
        "Mentions, follow-ups, and any question that I am sure of",
        "Erwähnungen, Nachfragen und jede Frage, bei der ich sicher bin",
    ),
}
SEEN_BY = Phrase("Who sees my replies", "Wer meine Antworten sieht")
AUDIENCES = {
    "channel": Phrase("The whole channel", "Der ganze Channel"),
    "asker": Phrase("Only whoever asked", "Nur wer gefragt hat"),
}
PRIVATE_REPLIES = Phrase("private replies", "private Antworten")
OPEN_TO_GUESTS = Phrase("open to guests", "für Gäste geöffnet")
ADDS_FILES = Phrase("its files are added", "seine Dateien werden aufgenommen")
ADDS_MESSAGES = Phrase("its messages are added", "seine Nachrichten werden aufgenommen")
OPEN_FOR_GUESTS = Phrase("Open to guests", "Für Gäste öffnen")
CLOSE_TO_GUESTS = Phrase("Close to guests", "Für Gäste schließen")
CLOSED = Phrase(
    "{vault} is closed to the guests of {channel}. Answers that were already posted stay visible.",
    "{vault} ist für die Gäste von {channel} geschlossen. Bereits gepostete Antworten bleiben "
    "sichtbar.",
)
UNLINK = Phrase("Unlink", "Trennen")
CONFIRM_UNLINK = Phrase(
    "Unlink {channel} from {vault}? Its members lose their access, unless they have it "
    "another way. The documents stay.",
    "{channel} von {vault} trennen? Seine Mitglieder verlieren den Zugriff, wenn sie keinen "
    "anderen haben. Die Dokumente bleiben.",
)
UNLINKED = Phrase("Unlinked {channel} from {vault}.", "Ich habe {channel} von {vault} getrennt.")


NOTES = Phrase("Notes and requests", "Notizen und Anfragen")
PRIVATE: dict[Section, Phrase] = {
    "notes": Phrase("Your notes", "Deine Notizen"),
    "shares": Phrase("Your shares", "Deine Freigaben"),
    "inbox": Phrase("Requests and news", "Anfragen und Neues"),
}
FINDABILITY = Phrase("Who may find me", "Wer mich finden darf")
MY_DATA = Phrase("My data", "Meine Daten")

NOTE = Phrase("Private note", "Private Notiz")
NO_NOTES = Phrase(
    "Tell me something in the Messages tab, and I keep it as a note that only you can read.",
    "Erzähl mir etwas im Nachrichten-Tab, und ich speichere es als Notiz, die nur du lesen kannst.",
)
HOW_TO_EDIT_A_NOTE = Phrase(
    "To change it, edit the message that you sent me.",
    "Um sie zu ändern, bearbeite deine Nachricht an mich.",
)
DELETE_NOTE = Phrase("Delete", "Löschen")

SHARE = Phrase("Share", "Freigabe")
NO_SHARES = Phrase(
    "None yet. When you share a piece of a note with a colleague who asked, or they with you, "
    "it is listed here.",
    "Noch keine. Teilst du auf Anfrage ein Stück einer Notiz, oder jemand mit dir, steht es hier.",
)
SHARED_WITH = Phrase("You shared it with {name}", "Du hast es mit {name} geteilt")
SHARED_BY = Phrase("{name} shared it with you", "{name} hat es mit dir geteilt")
SHARE_GONE = Phrase("That is no longer shared.", "Das wird nicht mehr geteilt.")
REVOKE = Phrase("Revoke", "Widerrufen")

WAITING_FOR_YOU = Phrase("Waiting for you", "Wartet auf dich")
NOTHING_WAITING = Phrase(
    "Nothing is waiting for you, and you are waiting for nobody.",
    "Nichts wartet auf dich, und du wartest auf niemanden.",
)
SHOW_ALL = Phrase("Show all {count}", "Alle {count} zeigen")
ASKS_YOU = Phrase("{name} asks you", "{name} fragt dich")
YOU_ASKED = Phrase("You asked {name}", "Du hast {name} gefragt")
YOU_ASKED_ANYONE = Phrase(
    "You asked colleagues who may know", "Du hast alle gefragt, die es wissen könnten"
)
OPEN_UNTIL = Phrase("open until {day}", "offen bis {day}")
REVIEW = Phrase("Review", "Ansehen")
WITHDRAW = Phrase("Withdraw", "Zurückziehen")
MARK_READ = Phrase("Mark as read", "Als gelesen markieren")
NEWS = {
    Event.SHARE: Phrase(
        "{name} shared an answer. It is in the Messages tab",
        "{name} hat eine Antwort geteilt. Sie steht im Nachrichten-Tab",
    ),
    Event.CLOSED: Phrase("Nothing was shared for this", "Dazu wurde nichts geteilt"),
}
