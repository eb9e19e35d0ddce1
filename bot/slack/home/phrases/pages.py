"""The pages of Home."""

from bot.slack.home.offers import Section
from rag.core.i18n import Noun, Phrase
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
    "verified": Phrase("Verified answers", "Bestätigte Antworten"),
    "warnings": Phrase("Read with a warning", "Mit Warnung gelesen"),
    "members": Phrase("Members", "Mitglieder"),
    "channels": Phrase("Channels", "Channels"),
    "activity": Phrase("Recent activity", "Letzte Aktivität"),
}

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
    Deed.REMOVED_DOCUMENT: Phrase("{who} removed a document", "{who} hat ein Dokument entfernt"),
    Deed.REMOVED_SOURCE: Phrase("{who} removed a source", "{who} hat eine Quelle entfernt"),
    Deed.SUPERSEDED: Phrase(
        "{who} marked {name} as superseded", "{who} hat {name} als überholt markiert"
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
