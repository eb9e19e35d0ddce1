"""Greetings, help, questions and conversations."""

from rag.core.i18n import Noun, Phrase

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
YOU_ARE_WELCOME = Phrase("You're welcome.", "Gern geschehen.")
