"""What the bot says. `blocks.say` fills in each {name}."""

from rag.core.i18n import Noun, Phrase

# Guests
PRIVATE_BECAUSE_OF_GUESTS = Phrase(
    "Only you can see this, because this channel has guests or people from another "
    "organisation. A vault's owner can open it to them with `/syncbot open`."
)
GUEST_IN_CLOSED_CHANNEL = Phrase(
    "I can answer guests and people from other organisations only where a vault's owner has "
    "opened it to them. An owner can do that here with `/syncbot open`."
)
GUEST_IN_DIRECT_MESSAGE = Phrase(
    "I answer direct messages from full members of this workspace only. Please ask in a "
    "channel where a vault has been opened to you."
)
CONFIRM_OPEN = Phrase(
    "Open {vault} to everyone in this channel? Its guests and people from other organisations "
    "({guests}), and any who join later, could then ask about all of it and read the answers."
)
OPENED = Phrase("{vault} is open to everyone in this channel. `/syncbot close` ends that.")
CLOSED = Phrase("{vault} is closed to guests here. Answers that were already posted stay visible.")
OPEN_HERE = Phrase("Open {vault} here")
OPEN_IT = Phrase("Open it")

# Links
WHICH_VAULT = Phrase("Which vault should this channel use?")
CREATED = Phrase(
    "Created the vault {vault} for this channel, with you as its owner. Mention me with a file "
    "attached to add the first document."
)
CONFIRM_LINK_PRIVATE = Phrase(
    "Link {vault} to {channel}? Its full members ({people}), and any who join later, could "
    "then read all of the vault and add to it."
)
CONFIRM_LINK_PUBLIC = Phrase(
    "Link {vault} to {channel}? Its full members ({people}) could then read all of the vault "
    "and add to it. The channel is public, so anyone in the workspace can join it."
)
LINKED = Phrase("Linked {vault} to {channel}.")
ALREADY_LINKED = Phrase("This channel is already linked to {vault}.")
UNLINKED = Phrase("Unlinked {vault} from this channel. Its documents are kept.")
NOT_YOURS_TO_LINK = Phrase(
    "Only an owner of {vault} may link it to another channel. Ask an owner to do it, or choose "
    "another name to create a new vault."
)
NAME_A_LINKED_VAULT = Phrase("Add the name of one of this channel's vaults: {vaults}.")
VAULT_STATUS = Phrase("{vault}: {facts}. Owner: {owners}. Your role: {role}.")
AND_MORE = Phrase("And {count} more.")
CREATE_FOR_CHANNEL = Phrase("Create a vault for this channel")
CREATE = Phrase("Create {vault}")
LINK = Phrase("Link {vault}")
LINK_IT = Phrase("Link it")
BEING_INDEXED = Phrase("{count} still being indexed")
OPEN_TO_GUESTS = Phrase("open to guests here")
OPEN_TO_EVERYONE = Phrase("open to everyone")
ADDING_FILES = Phrase("adding this channel's files")
INDEXING_MESSAGES = Phrase("indexing its messages")
FAILING = Phrase("{sources} failing")
NO_OWNER = Phrase("none")
NOBODY_YET = Phrase("nobody yet")
EVERY_FULL_MEMBER = Phrase("every full member of the workspace")
MORE_PEOPLE = Phrase("{count} more")
ROLES = {
    "owner": Phrase("owner"),
    "contributor": Phrase("contributor"),
    "viewer": Phrase("viewer"),
}

# Permissions
FULL_MEMBERS_ONLY = Phrase(
    "Only full members of this workspace can do that. Please ask one of them."
)
OWNERS_ONLY = Phrase("Only the vault's owner can do that. `/syncbot status` shows who that is.")
MEMBERS_ONLY = Phrase(
    "Only the vault's members can do that. Join one of its channels, or ask its owner to add you."
)
NOT_YOURS = Phrase(
    "Only whoever added it, or the vault's owner, can change that. Please ask one of them."
)
CONTRIBUTORS_ONLY = Phrase(
    "Only the vault's contributors can do that. Ask its owner for that role."
)
ONLY_IN_A_CHANNEL = Phrase("That works in a channel, not in a direct message.")
INVITE_ME = Phrase(
    "I'm not in this channel yet. Invite me with `/invite @SyncBot`, then try again."
)
JOIN_FIRST = Phrase("Join this channel first, then try again.")
MISSING_SCOPES = Phrase(
    "⚠️ Some things won't work, because the Slack app lacks {scopes}. Ask an admin to add that "
    "under OAuth & Permissions in the app's settings, and to reinstall the app."
)
UNKNOWN_COMMAND = Phrase("I don't know the command {name}. Try {guess}.")
OFFER_EXPIRED = Phrase("That button has expired. Please start again.")
OFFER_USED = Phrase("That button has been used, or was meant for someone else.")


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
    "`/syncbot status` shows what I search here"
)
GREETING = Phrase(
    "Hello! Mention me with a question, and I answer with the page and words that prove it.\n"
    "Attach a file to add it. `/syncbot help` has the rest."
)
GREETING_WITHOUT_VAULT = Phrase(
    "Hello! I answer questions from your documents, with the page and words that prove it.\n"
    "This channel has no vault of documents yet. Create one, or link yours with `/syncbot "
    "link`."
)
GREETING_IN_DIRECT_MESSAGE = Phrase(
    "Ask me a question here, and I answer from your vaults with the page and words that prove "
    "it.\n"
    "Tell me something to keep it as a private note. My Home tab and `/syncbot help` have the "
    "rest."
)
GREETING_WITHOUT_VAULTS_OF_YOURS = Phrase(
    "I answer questions from your team's documents, with the page and words that prove it.\n"
    "To begin, attach a file here and ask about it, or invite me to a channel with `/invite "
    "@SyncBot`."
)

# Questions
ASK_SOMETHING = Phrase("What would you like to know? Put your question in the same message.")
NOTHING_TO_SEARCH = Phrase(
    "There are no documents to search yet. To add one, attach it to a message to me, and press "
    "the Add button under my reply."
)
CHANNEL_HAS_NO_VAULT = Phrase(
    "This channel has no vault yet. `/syncbot link NAME` connects or creates one."
)
CHANNELS_WITH_A_VAULT = Phrase(
    "These public channels have a vault. Join one, and ask again: {channels}"
)
NO_VAULTS_OF_YOURS = Phrase(
    "You don't belong to a vault yet. Join a channel that has one, or invite me to a channel "
    "and create one there. You can also attach a file here and ask about it."
)
CLOSEST = Phrase("These passages come closest, but may not answer it:")
TOO_MANY_QUESTIONS = Phrase(
    "That's more than {limit} questions in a minute, so I'm leaving this one. Please ask it "
    "again in a moment."
)
FAILED = Phrase("Sorry, I couldn't answer that. {cause}")
BROKE = Phrase(
    "Sorry, something went wrong on my side. Please try again. If it keeps happening, ask "
    "whoever runs SyncBot to run `syncbot doctor` and to look for job {job} in the log."
)
CANNOT_POST = Phrase(
    "I couldn't reply to you in {channel} ({code}). Ask me here, or invite me there and ask again."
)

# Conversations
ASKED = Phrase("{name} asked: {question}")
SUGGESTION_GONE = Phrase(
    "That suggestion came from a document that has changed or is no longer here."
)
FORM_CLOSED = Phrase("That form is closed. Ask me for `tools` to start again.")
CONVERSATIONS = Phrase("Your conversations here, {first} to {last} of {all}, the latest first:")
NO_CONVERSATIONS = Phrase("You have no conversations with me here. Ask me something to begin one.")
CONVERSATION_GONE = Phrase("That conversation has been cleared.")
CONFIRM_CLEAR = Phrase(
    "Shall I forget your questions in that conversation, and my answers to them?"
)
CLEARED = Phrase("I've forgotten them. The messages stay in Slack until someone deletes them.")
QUESTIONS = Noun("question", "questions")
EXPORT_NUMBER = Phrase("Export {n}")
CLEAR_NUMBER = Phrase("Clear {n}")
CLEAR_IT = Phrase("Clear it")
SHOW_THE_REST = Phrase("Show the rest")
CUT_SHORT = Phrase(
    "Slack lets me show no more than this here. Ask for less, or ask me in a direct message."
)

# Sources
ADDED_BY = Phrase("added by {name}")
DATE = Phrase("{day} {month} {year}")
MONTHS = Phrase("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec")
LEFT_OUT = Phrase("Not searched: {documents}.")
SUPERSEDED_DOCUMENTS = Noun("superseded document", "superseded documents")


# Files
FILE_UNREADABLE = Phrase("I couldn't read {file}: {cause}")
FILE_WARNING = "{file}: {cause}"
FILE_BROKE = Phrase("something went wrong on my side (job {job}). Please try again.")
FILES_READ = Phrase("I've read {files}. Ask me about it here.")
ONLY_THIS_THREAD = Phrase(
    "What you attached serves only this conversation, unless it is added to a vault."
)
ONLY_THIS_THREAD_NO_VAULT = Phrase(
    "What you attached serves only this conversation. To keep files, create a vault in a "
    "channel with `/syncbot link NAME`, and attach them there."
)
CONFIRM_KEEP = Phrase("Add {files} to {vault}? It could then also be read by: {readers}.")
KEPT = Phrase("Added {files} to {vault}.")
ALREADY_KEPT = Phrase("{vault} already holds {files}.")
OLDER_NAMESAKE = Phrase("The vault has an older {name} ({facts}).")
REPLACE_OR_KEEP = Phrase(
    "Is yours a new edition? Until you replace the older file, I answer from both. "
    "Replacing keeps its annotations."
)
NOT_YOURS_TO_REPLACE = Phrase(
    "I answer from both. An owner, or whoever added the older file, can remove it."
)
REPLACE = Phrase("Replace")
KEEP_BOTH = Phrase("Keep both")
BOTH_KEPT = Phrase("I've kept both, and answer from both.")
FILES_REPLACED = Phrase("Replaced {files} in {vault}.")
CLIP_UNUSABLE = Phrase("I couldn't listen to that clip: {cause} You can also type your question.")
FILES_GONE = Phrase("I no longer have that file. Please attach it again.")

# Contents
ADD_TO_WHICH = Phrase("Which vault should {what} go to?")
LISTING = Phrase("Documents {first} to {last} of {all}, newest first:")
NOTHING_LISTED = Phrase("No document here has those words in its name, title, kind or author.")
NO_SUCH_DOCUMENT = Phrase(
    "There is no document {name} here. `/syncbot list` shows names and numbers."
)
SEVERAL_DOCUMENTS = Phrase("Several documents are named {name}. Use a number instead: {numbers}.")
HOW_TO_REMOVE = Phrase(
    "Write `/syncbot remove DOCUMENT`, with a name or number from `/syncbot list`."
)
CONFIRM_REMOVE = Phrase("Remove {name} from {vault}?")
CONFIRM_REMOVE_ANNOTATED = Phrase("Remove {name} from {vault}? {annotations} would go too.")
CONFIRM_REMOVE_SOURCE = Phrase(
    "Remove the source {name} from {vault}? {documents} and {annotations} would go."
)
REMOVED = Phrase("Removed {name} from {vault}.")
ALREADY_REMOVED = Phrase("That document has been removed.")
ADD_TO = Phrase("Add to {vault}")
ADD_IT = Phrase("Add it")
SHOW_MORE = Phrase("Show more")
REMOVE_IT = Phrase("Remove it")
REMOVE_THEM = Phrase("Remove them")
THAT = Phrase("that")
DOCUMENTS = Noun("document", "documents")
ANNOTATIONS = Noun("annotation", "annotations")
PAGES = Noun("page", "pages")
SOURCES = Noun("source", "sources")

# Annotations
HOW_TO_ANNOTATE = Phrase(
    "Write `/syncbot annotate TEXT`, or `/syncbot annotate on DOCUMENT p. 3: TEXT`."
)
HOW_TO_EDIT = Phrase(
    "Write `/syncbot edit NUMBER TEXT`. `/syncbot list annotation` shows the numbers."
)
ANNOTATED = Phrase("Added {name} to {vault}. {edit} changes it, and {remove} removes it.")
EDITED = Phrase("Changed {name}.")
YOUR_NOTE = Phrase("your note")

# Sources
HOW_TO_ADD = Phrase(
    "Write `/syncbot add https://example.com/page Title | Description`, or `/syncbot add site "
    "URL` for all pages under an address. To add a file, attach it to a message to me."
)
FETCHING = Phrase("I'm fetching {name} for {vault}, and will tell you how it went.")
SOURCE_ADDED = Phrase("Added {what} to {vault}. I'll look for changes regularly. {note}")
SOURCE_FAILING = Phrase(
    "I couldn't refresh {name} in {vault}: {cause} I answer from the last good text, and will "
    "keep trying."
)

# Threads and channels
THREAD_SAVED = Phrase(
    "Saved this thread to {vault}. Edits and deletions will follow; to include later replies, "
    "save it again. {undo} takes it out."
)
THREAD_ALREADY_SAVED = Phrase("{vault} already holds this thread.")
NOTHING_TO_SAVE = Phrase(
    "That thread has nothing to save. I leave out my own answers and questions to me."
)
HOW_TO_SWITCH = Phrase(
    "Write {command} or {off}. If this channel has several vaults, add one's name."
)
CONFIRM_FOLLOW = Phrase(
    "Add this channel's {what} to {vault}, the earlier ones and all that follow? I'll tell the "
    "channel."
)
CONFIRM_FOLLOW_WIDER = Phrase(
    "Add this channel's {what} to {vault}, the earlier ones and all that follow? I'll tell the "
    "channel."
    " They could then also be read by: {readers}."
)
SWITCHED_ON = Phrase("It's on. I'm reading the channel's history now, which can take a while.")
SWITCHED_OFF = Phrase("It's off. {vault} still holds {count} that came in this way.")
ANNOUNCEMENTS = {
    "on": Phrase(
        "This channel's {what}, earlier ones too, are now added to the vault {vault}, and all its "
        "members can ask about them. Guests' are left out, and what you delete here leaves the "
        "vault. An owner can end this with {off}."
    ),
    "off": Phrase("This channel's {what} are no longer added to the vault {vault}."),
    "stopped": Phrase(
        "I've stopped adding this channel's {what} to {vault}, because more people can read that "
        "vault now. {on} names them and lets an owner go on."
    ),
}
THIS_THREAD = Phrase("this thread")
SWITCH_ON = Phrase("Switch it on")
FOLLOWED = {"files": Phrase("files"), "messages": Phrase("messages")}


CANCEL = Phrase("Cancel")
CLOSE = Phrase("Close")
SAVE = Phrase("Save")
DONE = Phrase("Done.")
ONE_MOMENT = Phrase("One moment…")
TOO_LONG_TO_SHOW = Phrase("The rest is too long to show here.")
MODAL_DID_NOT_OPEN = Phrase("Slack didn't let me open the window in time. Press the button again.")
FORM_NOT_SAVED = Phrase("The form that you just sent was not saved.")
