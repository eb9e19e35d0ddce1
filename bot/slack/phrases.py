"""What the bot says. `blocks.say` fills in each {name}."""

HELP = """\
Mention me with a question, or send me a direct message. I answer with the document, page and \
words that prove it. Attach a file to ask about it, or to add it to a vault.
`/syncbot link NAME` connects this channel to a vault, and creates it if it is new
`/syncbot unlink NAME` disconnects it
`/syncbot open NAME` lets this channel's guests ask it too, and `/syncbot close NAME` ends that
`/syncbot add URL TITLE | DESCRIPTION` adds a web page, and `/syncbot add site URL` all under it
`/syncbot annotate TEXT` adds a note, and `/syncbot annotate on DOCUMENT p. 3: TEXT` one on a page
`/syncbot list WORDS` numbers the documents, for `/syncbot remove 12` and `/syncbot edit 12 TEXT`
`/syncbot files on` adds every file posted here, and `/syncbot index on` every message
The message shortcut Save thread to vault keeps one thread, and so does the reaction {emoji}
`/syncbot replies threads` lets follow-ups in my threads go without a mention
`/syncbot history` lists your conversations here, to export or clear
Ask me for `tools` to run one as a form
`/syncbot status` shows what I search here"""
GREETING = """\
Hello! Mention me with a question, and I answer with the page and words that prove it.
Attach a file to add it. `/syncbot help` has the rest."""
GREETING_WITHOUT_VAULT = """\
Hello! I answer questions from your documents, with the page and words that prove it.
This channel has no vault of documents yet. Create one, or link yours with `/syncbot link`."""

# Questions
ASK_SOMETHING = "What would you like to know? Put your question in the same message."
NOTHING_TO_SEARCH = (
    "There are no documents to search yet. To add one, attach it to a message to me, "
    "and press the Add button under my reply."
)
CHANNEL_HAS_NO_VAULT = (
    "This channel has no vault yet. `/syncbot link NAME` connects or creates one."
)
NO_VAULTS_OF_YOURS = (
    "You don't belong to a vault yet. Join a channel that has one, or invite me to a channel "
    "and create one there. You can also attach a file here and ask about it."
)
CLOSEST = "These passages come closest, but may not answer it:"
TOO_MANY_QUESTIONS = (
    "That's more than {limit} questions in a minute, so I'm leaving this one. "
    "Please ask it again in a moment."
)
FAILED = "Sorry, I couldn't answer that. {cause}"
BROKE = (
    "Sorry, something went wrong on my side. Please try again. If it keeps happening, ask whoever "
    "runs SyncBot to run `syncbot doctor` and to look for job {job} in the log."
)
CANNOT_POST = (
    "I couldn't reply to you in {channel} ({code}). Ask me here, or invite me there and ask again."
)

# Conversations
ASKED = "{name} asked: {question}"
SUGGESTION_GONE = "That suggestion came from a document that has changed or is no longer here."
FORM_CLOSED = "That form is closed. Ask me for `tools` to start again."
REPLIES_TO_MENTIONS = (
    "In this channel I answer mentions only. With `/syncbot replies threads`, a vault's owner can "
    "let follow-ups in my threads go without one."
)
REPLIES_IN_THREADS = (
    "In this channel I answer mentions, and a question that directly follows my answer in a "
    "thread, unless it speaks to someone else. `/syncbot replies mentions` ends that."
)
HOW_TO_SET_REPLIES = "Write `/syncbot replies mentions` or `/syncbot replies threads`."
CONVERSATIONS = "Your conversations here, {first} to {last} of {all}, the latest first:"
NO_CONVERSATIONS = "You have no conversations with me here. Ask me something to begin one."
CONVERSATION_GONE = "That conversation has been cleared."
CONFIRM_CLEAR = "Shall I forget your questions in that conversation, and my answers to them?"
CLEARED = "I've forgotten them. The messages stay in Slack until someone deletes them."

# Guests
PRIVATE_BECAUSE_OF_GUESTS = (
    "Only you can see this, because this channel has guests or people from another organisation. "
    "A vault's owner can open it to them with `/syncbot open`."
)
GUEST_IN_CLOSED_CHANNEL = (
    "I can answer guests and people from other organisations only where a vault's owner has "
    "opened it to them. An owner can do that here with `/syncbot open`."
)
GUEST_IN_DIRECT_MESSAGE = (
    "I answer direct messages from full members of this workspace only. "
    "Please ask in a channel where a vault has been opened to you."
)
CONFIRM_OPEN = (
    "Open {vault} to everyone in this channel? Its guests and people from other organisations "
    "({guests}), and any who join later, could then ask about all of it and read the answers."
)
OPENED = "{vault} is open to everyone in this channel. `/syncbot close` ends that."
CLOSED = "{vault} is closed to guests here. Answers that were already posted stay visible."

# Files
FILE_UNREADABLE = "I couldn't read {file}: {cause}"
FILE_WARNING = "{file}: {cause}"
FILE_BROKE = "something went wrong on my side (job {job}). Please try again."
FILES_READ = "I've read {files}. Ask me about it here."
ONLY_THIS_THREAD = "What you attached serves only this conversation, unless it is added to a vault."
ONLY_THIS_THREAD_NO_VAULT = (
    "What you attached serves only this conversation. To keep files, create a vault in a channel "
    "with `/syncbot link NAME`, and attach them there."
)
CONFIRM_KEEP = "Add {files} to {vault}? It could then also be read by: {readers}."
KEPT = "Added {files} to {vault}."
ALREADY_KEPT = "{vault} already holds {files}."
FILES_GONE = "I no longer have that file. Please attach it again."

# Contents
ADD_TO_WHICH = "Which vault should {what} go to?"
LISTING = "Documents {first} to {last} of {all}, newest first:"
NOTHING_LISTED = "No document here has those words in its name, title, kind or author."
NO_SUCH_DOCUMENT = "There is no document {name} here. `/syncbot list` shows names and numbers."
SEVERAL_DOCUMENTS = "Several documents are named {name}. Use a number instead: {numbers}."
HOW_TO_REMOVE = "Write `/syncbot remove DOCUMENT`, with a name or number from `/syncbot list`."
CONFIRM_REMOVE = "Remove {name} from {vault}?"
CONFIRM_REMOVE_ANNOTATED = "Remove {name} from {vault}? {annotations} would go too."
CONFIRM_REMOVE_SITE = "Remove the site {name} from {vault}? {pages} and {annotations} would go."
REMOVED = "Removed {name} from {vault}."
ALREADY_REMOVED = "That document has been removed."

# Annotations
HOW_TO_ANNOTATE = "Write `/syncbot annotate TEXT`, or `/syncbot annotate on DOCUMENT p. 3: TEXT`."
HOW_TO_EDIT = "Write `/syncbot edit NUMBER TEXT`. `/syncbot list annotation` shows the numbers."
ANNOTATED = "Added {name} to {vault}. {edit} changes it, and {remove} removes it."
EDITED = "Changed {name}."

# Sources
HOW_TO_ADD = (
    "Write `/syncbot add https://example.com/page Title | Description`, or `/syncbot add site URL` "
    "for all pages under an address. To add a file, attach it to a message to me."
)
FETCHING = "I'm fetching {name} for {vault}, and will tell you how it went."
SOURCE_ADDED = "Added {what} to {vault}. I'll look for changes regularly. {note}"
SOURCE_FAILING = (
    "I couldn't refresh {name} in {vault}: {cause} "
    "I answer from the last good text, and will keep trying."
)

# Threads and channels
THREAD_SAVED = (
    "Saved this thread to {vault}. Edits and deletions will follow; to include later replies, "
    "save it again. {undo} takes it out."
)
THREAD_ALREADY_SAVED = "{vault} already holds this thread."
NOTHING_TO_SAVE = "That thread has nothing to save. I leave out my own answers and questions to me."
HOW_TO_SWITCH = "Write {command} or {off}. If this channel has several vaults, add one's name."
CONFIRM_FOLLOW = (
    "Add this channel's {what} to {vault}, the earlier ones and all that follow? "
    "I'll tell the channel."
)
CONFIRM_FOLLOW_WIDER = CONFIRM_FOLLOW + " They could then also be read by: {readers}."
SWITCHED_ON = "It's on. I'm reading the channel's history now, which can take a while."
SWITCHED_OFF = "It's off. {vault} still holds {count} that came in this way."
ANNOUNCEMENTS = {
    "on": (
        "This channel's {what}, earlier ones too, are now added to the vault {vault}, and all its "
        "members can ask about them. Guests' are left out, and what you delete here leaves the "
        "vault. An owner can end this with {off}."
    ),
    "off": "This channel's {what} are no longer added to the vault {vault}.",
    "stopped": (
        "I've stopped adding this channel's {what} to {vault}, because more people can read that "
        "vault now. {on} names them and lets an owner go on."
    ),
}

# Links
WHICH_VAULT = "Which vault should this channel use?"
CREATED = (
    "Created the vault {vault} for this channel, with you as its owner. "
    "Mention me with a file attached to add the first document."
)
CONFIRM_LINK_PRIVATE = (
    "Link {vault} to {channel}? Its full members ({people}), and any who join later, "
    "could then read all of the vault and add to it."
)
CONFIRM_LINK_PUBLIC = (
    "Link {vault} to {channel}? Its full members ({people}) could then read all of the vault and "
    "add to it. The channel is public, so anyone in the workspace can join it."
)
LINKED = "Linked {vault} to {channel}."
ALREADY_LINKED = "This channel is already linked to {vault}."
UNLINKED = "Unlinked {vault} from this channel. Its documents are kept."
NOT_YOURS_TO_LINK = (
    "Only an owner of {vault} may link it to another channel. "
    "Ask an owner to do it, or choose another name to create a new vault."
)
NAME_A_LINKED_VAULT = "Add the name of one of this channel's vaults: {vaults}."
VAULT_STATUS = "{vault}: {facts}. Owner: {owners}. Your role: {role}."
AND_MORE = "And {count} more."

# Permissions
FULL_MEMBERS_ONLY = "Only full members of this workspace can do that. Please ask one of them."
OWNERS_ONLY = "Only the vault's owner can do that. `/syncbot status` shows who that is."
NOT_YOURS = "Only whoever added it, or the vault's owner, can change that."
CONTRIBUTORS_ONLY = "Only the vault's contributors can do that. Ask its owner for that role."
ONLY_IN_A_CHANNEL = "That works in a channel, not in a direct message."
INVITE_ME = "I'm not in this channel yet. Invite me with `/invite @SyncBot`, then try again."
JOIN_FIRST = "Join this channel first, then try again."
UNKNOWN_COMMAND = "I don't know the command {name}. Try {guess}."
OFFER_EXPIRED = "That button has expired. Please start again."
OFFER_USED = "That button has been used, or was meant for someone else."
