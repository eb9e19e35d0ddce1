"""Documents and sources, and the forms that add them."""

from rag.core.i18n import Noun, Phrase

# Documents
DOCUMENT = Phrase("Document", "Dokument")
KINDS = {
    "file": Phrase("File", "Datei"),
    "source": Phrase("Web page", "Webseite"),
    "annotation": Phrase("Annotation", "Anmerkung"),
    "thread": Phrase("Saved thread", "Gespeicherter Thread"),
    "verified": Phrase("Verified answer", "Bestätigte Antwort"),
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
SOURCE_KINDS = {
    "page": Phrase("Web page", "Webseite"),
    "site": Phrase("Website", "Website"),
    "folder": Phrase("Folder", "Ordner"),
}
ITEMS = Noun(Phrase("item", "Eintrag"), Phrase("items", "Einträge"))
NO_SOURCES = Phrase(
    "None yet. A source is a web page or a site that I read again regularly.",
    "Noch keine. Eine Quelle ist eine Webseite oder Website, die ich regelmäßig neu lese.",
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
NAMESAKE = Phrase(
    "Another document has the same name: {files}. I answer from both, until the older one is "
    "removed or marked as superseded.",
    "Ein anderes Dokument heißt genauso: {files}. Ich antworte aus beiden, bis das ältere "
    "entfernt oder als überholt markiert wird.",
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
