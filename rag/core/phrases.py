"""The fixed words inside answers."""

from rag.core.i18n import Noun, Phrase

# Places
PAGE = Phrase("p. {page}", "S. {page}")
SLIDE = Phrase("slide {page}", "Folie {page}")
PRINTED = Phrase("{place} (printed {label})", "{place} (gedruckt {label})")
ROW = Phrase("row {row}", "Zeile {row}")
ROWS = Phrase("rows {first}-{last}", "Zeilen {first}-{last}")
OFFICIAL = Phrase("official", "offiziell")
SUPERSEDED = Phrase("superseded", "überholt")

# No answer, or a part of one
READ_AS = Phrase("I read “{typed}” as “{meant}”.", "Ich habe „{typed}“ als „{meant}“ gelesen.")
NOT_FOUND = Phrase(
    "I couldn't find an answer to that in the documents.",
    "Dazu habe ich in den Dokumenten keine Antwort gefunden.",
)
EMPTY = Phrase("There are no documents to search yet.", "Es gibt noch keine Dokumente.")
DISAGREE = Phrase(
    "The two sources give different figures. [1] is from {first}, and [2] from {second}.",
    "Die beiden Quellen nennen verschiedene Zahlen. [1] ist vom {first}, [2] vom {second}.",
)
SIMILAR = Phrase(
    "A similar question was answered. Check that it is the same as yours:",
    "Eine ähnliche Frage wurde beantwortet. Prüf bitte, ob es dieselbe ist wie deine:",
)
NEVER_USED = Phrase(
    "No document has the word “{word}”, so check that this is what you meant.",
    "In keinem Dokument steht das Wort „{word}“. Prüf bitte, ob du das hier gemeint hast.",
)
NOTHING_FOR = Phrase("Nothing found for: {part}", "Nichts gefunden zu: {part}")
NOT_WORKED_OUT = Phrase(
    "This is only a quote. I haven't calculated or compared anything.",
    "Das ist nur ein Zitat. Ich habe nichts berechnet oder verglichen.",
)
WITHHELD = Phrase(
    "(This answer drew on text that has since been removed, replaced or unshared.)",
    "(Diese Antwort beruhte auf Text, der inzwischen entfernt, ersetzt oder nicht mehr "
    "freigegeben ist.)",
)

# Notices
NO_EMBEDDER = Phrase(
    "The embedding model is not available, so this search went by keywords alone. "
    "`syncbot doctor` says how to mend it.",
    "Das Embedding-Modell ist nicht verfügbar, deshalb lief diese Suche nur über Stichwörter. "
    "`syncbot doctor` sagt, was zu tun ist.",
)
STILL_INDEXING = Phrase(
    "Still indexing {documents}: searched by keyword only for now, so asking again later may "
    "find more.",
    "Noch in der Indexierung: {documents}. Dort suche ich vorerst nur nach Stichwörtern, später "
    "finde ich vielleicht mehr.",
)
TOO_COMMON = Phrase(
    "That topic is so common here that some matches may be missing. Name it more exactly.",
    "Das Thema kommt hier so oft vor, dass Treffer fehlen können. Benenne es genauer.",
)
WORDS_ONLY = Phrase(
    "Some documents were matched by their words alone, so others may be related too.",
    "Manche Dokumente wurden nur nach ihren Wörtern verglichen, es können also weitere passen.",
)

# Written answers
MODEL_FAILED = Phrase(
    "The language model gave no answer, so these are the sources' own words.",
    "Das Sprachmodell hat nicht geantwortet, deshalb steht hier der Wortlaut der Quellen.",
)
CUT_SHORT = Phrase(
    "The answer was cut short at its length limit (LLM_MAX_TOKENS).",
    "Die Antwort wurde an ihrer Längengrenze abgeschnitten (LLM_MAX_TOKENS).",
)
PARTIAL = Phrase(
    "The documents answer only a part of the question.",
    "Die Dokumente beantworten nur einen Teil der Frage.",
)
NOT_ALL_READ = Phrase(
    "The material was too long to read in full, so this covers only a part of it.",
    "Das Material war zu lang, um es ganz zu lesen, deshalb deckt dies nur einen Teil ab.",
)
SENTENCES = Noun(Phrase("sentence", "Satz"), Phrase("sentences", "Sätze"))
UNSUPPORTED_LEFT_OUT = Phrase(
    "Left out: {sentences} that the sources don't support.",
    "Weggelassen: {sentences} ohne Beleg in den Quellen.",
)
UNSUPPORTED = Phrase("*(not supported by the sources)*", "*(nicht durch die Quellen belegt)*")
LEAVES_OUT = Phrase("This leaves out: {documents}.", "Nicht berücksichtigt: {documents}.")
AND_MORE = Phrase("{names} and {count} more", "{names} und {count} weitere")
FROM_THE_TOOL = Phrase("From the tool {tool}.", "Vom Werkzeug {tool}.")

# Lists
DOCUMENTS = Noun(Phrase("document", "Dokument"), Phrase("documents", "Dokumente"))
ITEMS = Noun(Phrase("item", "Eintrag"), Phrase("items", "Einträge"))
KINDS = {
    "annotation": Noun(Phrase("annotation", "Anmerkung"), Phrase("annotations", "Anmerkungen")),
    "file": Noun(Phrase("file", "Datei"), Phrase("files", "Dateien")),
    "source": Noun(Phrase("web page", "Webseite"), Phrase("web pages", "Webseiten")),
    "thread": Noun(Phrase("thread", "Thread"), Phrase("threads", "Threads")),
}
TIMES = Noun(Phrase("time", "Mal"), Phrase("times", "Mal"))
NONE_OF = Phrase("no {things}", "keine {things}")
FOUND = Phrase("I found {what}.", "Ich habe {what} gefunden.")
NO_MORE = Phrase(
    "There are no more: I found {what}.", "Mehr gibt es nicht: Ich habe {what} gefunden."
)
THESE_ARE = Phrase(" These are {first} to {last}.", " Hier sind {first} bis {last}.")
SHOW_MORE = Phrase("Show more", "Mehr zeigen")
BY = Phrase("by {author}", "von {author}")
ON = Phrase("on {document}", "zu {document}")
ABOUT = Phrase("about {topic}", "über {topic}")
ADDED = Phrase("added {words} ({period})", "aus dem Zeitraum „{words}“ ({period})")
FROM_TO = Phrase("{first} to {last}", "{first} bis {last}")
WITH_THE_WORDS = Phrase("with the words “{words}”", "mit den Wörtern „{words}“")
OR = Phrase(" or ", " oder ")
WHICH_PERSON = Phrase(
    "{count} people match {name}. Do you mean {options}?",
    "{count} Personen passen zu {name}. Meinst du {options}?",
)
LAST_ACTIVE = Phrase("{name} ({id}, last on {day})", "{name} ({id}, zuletzt am {day})")

# Summaries
WHICH_DOCUMENT = Phrase(
    "{documents} go by that name. Which do you mean? The newest: {newest}.",
    "{documents} heißen so. Welches meinst du? Die neuesten: {newest}.",
)
FROM_ACROSS = Phrase("From across {document}:", "Quer durch {document}:")
NOTHING_ABOUT = Phrase(
    "I found nothing about {topic} in {document}.",
    "Zu {topic} habe ich in {document} nichts gefunden.",
)
ON_TOPIC = Phrase("{document} on {topic}:", "{document} zu {topic}:")
CLOSEST_ON_TOPIC = Phrase(
    "{document} on {topic} (the closest of more):", "{document} zu {topic} (eine Auswahl):"
)
TOPICS = Phrase("The topics that come up most:", "Die häufigsten Themen:")
FROM_A_SAMPLE = Phrase(
    "These come from a sample of {count} of the {documents}.",
    "Sie stammen aus einer Stichprobe von {count} der {documents}.",
)
SUMMARIZE = Phrase("Summarize {document}", "{document} zusammenfassen")
KEY_TOPICS = Phrase("What are the key topics?", "Was sind die wichtigsten Themen?")

# A tool's form
NO_TOOLS = Phrase("No tools are switched on here.", "Hier ist kein Werkzeug eingeschaltet.")
TOOLS = Phrase("These run as a form:", "Diese lassen sich als Formular ausfüllen:")
ONE_OF = Phrase(" One of: {choices}.", " Zur Wahl: {choices}.")
SHALL_I_RUN = Phrase("Shall I run {tool} with these?", "Soll ich {tool} damit ausführen?")
RUN = Phrase("Run", "Ausführen")
SKIP = Phrase("Skip", "Überspringen")
CHANGE = Phrase("Change {field}", "{field} ändern")
CANCEL = Phrase("Cancel", "Abbrechen")
CANCELLED = Phrase("Cancelled.", "Abgebrochen.")


PRIVATE = Phrase("private", "privat")
YOUR_NOTE = Phrase("Your note", "Deine Notiz")
SHARED_BY = Phrase("Shared by {name}", "Geteilt von {name}")
COLLEAGUE_MAY_KNOW = Phrase(
    "A colleague may know more about this.", "Vielleicht weiß jemand im Team mehr darüber."
)
EXTRACTS = Phrase("Sentences from across {file}:", "Sätze aus dem gesamten Text von {file}:")

HEARD = Phrase("I heard: “{words}”", "Ich habe verstanden: „{words}“")
NO_SPEECH = Phrase(
    "I heard no speech. Record it again, closer to the microphone, or type your question.",
    "Ich habe keine Sprache gehört. Nimm es näher am Mikrofon noch einmal auf, oder tipp deine "
    "Frage ein.",
)
