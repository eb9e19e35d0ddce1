"""The fixed words inside answers."""

from rag.core.i18n import Noun, Phrase

# Places
PAGE = Phrase("p. {page}")
SLIDE = Phrase("slide {page}")
PRINTED = Phrase("{place} (printed {label})")
ROW = Phrase("row {row}")
ROWS = Phrase("rows {first}-{last}")
OFFICIAL = Phrase("official")
SUPERSEDED = Phrase("superseded")

# No answer, or a part of one
READ_AS = Phrase("I read “{typed}” as “{meant}”.")
NOT_FOUND = Phrase("I couldn't find an answer to that in the documents.")
EMPTY = Phrase("There are no documents to search yet.")
DISAGREE = Phrase(
    "The two sources give different figures. [1] is from {first}, and [2] from {second}."
)
SIMILAR = Phrase("A similar question was answered. Check that it is the same as yours:")
NEVER_USED = Phrase("No document has the word “{word}”, so check that this is what you meant.")
NOTHING_FOR = Phrase("Nothing found for: {part}")
NOT_WORKED_OUT = Phrase("This is only a quote. I haven't calculated or compared anything.")
WITHHELD = Phrase("(This answer drew on text that has since been removed, replaced or unshared.)")

# Notices
NO_EMBEDDER = Phrase(
    "The embedding model is not available, so this search went by keywords alone. "
    "`syncbot doctor` says how to mend it."
)
STILL_INDEXING = Phrase(
    "Still indexing {documents}: searched by keyword only for now, so asking again later may "
    "find more."
)
TOO_COMMON = Phrase(
    "That topic is so common here that some matches may be missing. Name it more exactly."
)
WORDS_ONLY = Phrase(
    "Some documents were matched by their words alone, so others may be related too."
)

# Written answers
MODEL_FAILED = Phrase("The language model gave no answer, so these are the sources' own words.")
CUT_SHORT = Phrase("The answer was cut short at its length limit (LLM_MAX_TOKENS).")
PARTIAL = Phrase("The documents answer only a part of the question.")
NOT_ALL_READ = Phrase(
    "The material was too long to read in full, so this covers only a part of it."
)
SENTENCES = Noun("sentence", "sentences")
UNSUPPORTED_LEFT_OUT = Phrase("Left out: {sentences} that the sources don't support.")
UNSUPPORTED = Phrase("*(not supported by the sources)*")
LEAVES_OUT = Phrase("This leaves out: {documents}.")
AND_MORE = Phrase("{names} and {count} more")
FROM_THE_TOOL = Phrase("From the tool {tool}.")

# Lists
DOCUMENTS = Noun("document", "documents")
ITEMS = Noun("item", "items")
KINDS = {
    "annotation": Noun("annotation", "annotations"),
    "file": Noun("file", "files"),
    "source": Noun("web page", "web pages"),
    "thread": Noun("thread", "threads"),
}
TIMES = Noun("time", "times")
NONE_OF = Phrase("no {things}")
FOUND = Phrase("I found {what}.")
NO_MORE = Phrase("There are no more: I found {what}.")
THESE_ARE = Phrase(" These are {first} to {last}.")
SHOW_MORE = Phrase("Show more")
BY = Phrase("by {author}")
ON = Phrase("on {document}")
ABOUT = Phrase("about {topic}")
ADDED = Phrase("added {words} ({period})")
FROM_TO = Phrase("{first} to {last}")
WITH_THE_WORDS = Phrase("with the words “{words}”")
OR = Phrase(" or ")
WHICH_PERSON = Phrase("{count} people match {name}. Do you mean {options}?")
LAST_ACTIVE = Phrase("{name} ({id}, last on {day})")

# Summaries
WHICH_DOCUMENT = Phrase("{documents} go by that name. Which do you mean? The newest: {newest}.")
FROM_ACROSS = Phrase("From across {document}:")
NOTHING_ABOUT = Phrase("I found nothing about {topic} in {document}.")
ON_TOPIC = Phrase("{document} on {topic}:")
CLOSEST_ON_TOPIC = Phrase("{document} on {topic} (the closest of more):")
TOPICS = Phrase("The topics that come up most:")
FROM_A_SAMPLE = Phrase("These come from a sample of {count} of the {documents}.")
SUMMARIZE = Phrase("Summarize {document}")
KEY_TOPICS = Phrase("What are the key topics?")

# A tool's form
NO_TOOLS = Phrase("No tools are switched on here.")
TOOLS = Phrase("These run as a form:")
ONE_OF = Phrase(" One of: {choices}.")
SHALL_I_RUN = Phrase("Shall I run {tool} with these?")
RUN = Phrase("Run")
SKIP = Phrase("Skip")
CHANGE = Phrase("Change {field}")
CANCEL = Phrase("Cancel")
CANCELLED = Phrase("Cancelled.")


PRIVATE = Phrase("private")
YOUR_NOTE = Phrase("Your note")
SHARED_BY = Phrase("Shared by {name}")
COLLEAGUE_MAY_KNOW = Phrase("A colleague may know more about this.")
EXTRACTS = Phrase("Sentences from across {file}:")

HEARD = Phrase("I heard: “{words}”")
NO_SPEECH = Phrase(
    "I heard no speech. Record it again, closer to the microphone, or type your question."
)
