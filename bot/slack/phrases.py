"""What the bot says. `blocks.say` fills in each {name}."""

HELP = """\
Mention me with a question, or send me a direct message. I answer with the document, page and \
words that prove it. Attach a file to ask about it, or to add it to a vault.
`/syncbot link NAME` connects this channel to a vault, and creates it if it is new
`/syncbot unlink NAME` disconnects it
`/syncbot open NAME` lets this channel's guests ask it too, and `/syncbot close NAME` ends that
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
MORE_VAULTS = "And {count} more."

# Permissions
FULL_MEMBERS_ONLY = "Only full members of this workspace can do that. Please ask one of them."
OWNERS_ONLY = "Only the vault's owner can do that. `/syncbot status` shows who that is."
CONTRIBUTORS_ONLY = "Only the vault's contributors can do that. Ask its owner for that role."
ONLY_IN_A_CHANNEL = "That works in a channel, not in a direct message."
INVITE_ME = "I'm not in this channel yet. Invite me with `/invite @SyncBot`, then try again."
JOIN_FIRST = "Join this channel first, then try again."
UNKNOWN_COMMAND = "I don't know the command {name}. Try {guess}."
OFFER_EXPIRED = "That button has expired. Please start again."
OFFER_USED = "That button has been used, or was meant for someone else."
