"""What Home says."""

from bot.slack.home.offers import Section
from rag.core.i18n import Noun, Phrase
from rag.notes.records import Event
from rag.store.vaults import Deed

HELP = Phrase("My Home tab shows your vaults, notes and conversations, and manages them with forms")
NO_HOME_FOR_GUESTS = Phrase(
    "This page is for full members of the workspace. You can ask me in any channel where a "
    "vault has been opened to you: mention me with your question."
)
CANNOT_SHOW = Phrase("I can't show this page. {cause}")
VAULTS = Phrase("Vaults")
CONVERSATIONS = Phrase("Conversations")
OPEN = Phrase("Open")
SHOW = Phrase("Show")
CHANGE = Phrase("Change")
CONFIRM = Phrase("Confirm")
CONTINUE = Phrase("Continue")

# Lists
SEARCH = Phrase("Search")
SEARCH_HINT = Phrase("Type a few words and press Enter")
NO_MATCH = Phrase("Nothing here has those words. Try fewer.")
NONE_YET = Phrase("None yet.")
PLACE_IN_LIST = Phrase("{first} to {last} of {all}")
PREVIOUS = Phrase("Previous")
NEXT = Phrase("Next")
CLEAR_SEARCH = Phrase("Clear search")

# The first page
YOUR_VAULTS = Phrase("Your vaults")
NO_VAULTS_YET = Phrase(
    "A vault holds the documents that I answer from. Create one and add a file, or join a "
    "channel that has one."
)
TRY_ASKING = Phrase("Try asking")
MESSAGES_TAB = Phrase("Messages tab")
ANSWERING = Phrase("I'm answering {question} in the {messages}.")

# A vault's page
YOUR_ROLE = Phrase("Your role: {role}")
NO_CHANNEL_YET = Phrase("No channel yet, so ask it by direct message")
EXPERTS_ARE = Phrase("Experts: {names}")
INDEXING = Phrase("Indexing: {done} of {all} documents are ready")
MINUTES_LEFT = Phrase("About {minutes} min left")
STALLED = Phrase(
    "It has failed, and is tried again every minute. If that lasts, tell whoever runs SyncBot"
)
FOUND_BY_KEYWORD = Phrase("The rest can already be found by keyword")
REFRESH = Phrase("Refresh")
SECTIONS: dict[Section, Phrase] = {
    "documents": Phrase("All documents"),
    "file": Phrase("Files"),
    "sources": Phrase("Sources"),
    "annotation": Phrase("Annotations"),
    "thread": Phrase("Saved threads"),
    "verified": Phrase("Verified answers"),
    "warnings": Phrase("Read with a warning"),
    "members": Phrase("Members"),
    "channels": Phrase("Channels"),
    "activity": Phrase("Recent activity"),
    "usage": Phrase("Usage"),
    "tuning": Phrase("Glossary and tuning"),
}

# Activity
ADDED = Phrase("{name} was added")
ADDED_BY = Phrase("{who} added {name}")
UPDATED = Phrase("{name} was updated")
A_REMOVED_DOCUMENT = Phrase("a document")
DEEDS = {
    Deed.CREATED: Phrase("{who} created the vault"),
    Deed.RENAMED: Phrase("{who} renamed the vault"),
    Deed.TOOK_OVER: Phrase("{who} took the vault over, as a workspace admin"),
    Deed.MADE_VIEWER: Phrase("{who} made {name} a viewer"),
    Deed.MADE_CONTRIBUTOR: Phrase("{who} made {name} a contributor"),
    Deed.MADE_OWNER: Phrase("{who} made {name} an owner"),
    Deed.REMOVED_MEMBER: Phrase("{who} removed {name} from the members"),
    Deed.LINKED: Phrase("{who} linked a channel"),
    Deed.UNLINKED: Phrase("{who} unlinked a channel"),
    Deed.OPENED: Phrase("{who} opened the vault to a channel's guests"),
    Deed.CLOSED: Phrase("{who} closed the vault to a channel's guests"),
    Deed.OPENED_TO_EVERYONE: Phrase("{who} opened the vault to everyone"),
    Deed.CLOSED_TO_EVERYONE: Phrase("{who} ended everyone's access to the vault"),
    Deed.REMOVED_DOCUMENT: Phrase("{who} removed a document"),
    Deed.REMOVED_SOURCE: Phrase("{who} removed a source"),
    Deed.SUPERSEDED: Phrase("{who} marked {name} as superseded"),
    Deed.MADE_OFFICIAL: Phrase("{who} marked {name} as official"),
    Deed.MADE_UNOFFICIAL: Phrase("{who} took the official mark from {name}"),
    Deed.RESTORED: Phrase("{who} marked {name} as current"),
}

# Conversations
YOUR_CONVERSATIONS = Phrase("Your conversations")
CONVERSATION = Phrase("Conversation")
NOTHING_ASKED = Phrase(
    "You haven't asked me anything yet. Write to me in the Messages tab, or mention me in a "
    "channel."
)
DIRECT_MESSAGE = Phrase("Direct message")
SUGGESTED_QUESTION = Phrase("A suggested question")
ONLY_THE_LATEST = Phrase("These are the latest questions. The export has all of them.")
SEE_IN_SLACK = Phrase("Go to the conversation")
EXPORT = Phrase("Export")
FORGET = Phrase("Clear")

# For admins
VAULT_COUNT = Noun("vault", "vaults")
WITHOUT_OWNER = Phrase("{vaults} without an owner")
AS_AN_ADMIN = Phrase("As a workspace admin, you can take over")
OWNERLESS = Phrase("Vaults without an owner")
WAS_OWNED_BY = Phrase("Was owned by {names}")
ALL_HAVE_OWNERS = Phrase("Every vault has an owner.")
TAKE_OVER = Phrase("Take over")
CONFIRM_TAKE_OVER = Phrase(
    "Take over {vault}? You ({you}) could then read all of it and decide who else may. Its "
    "members will see this in its activity."
)
TAKEN_OVER = Phrase("You now own {vault}. To hand it on, make someone else an owner.")
ADMINS_ONLY = Phrase("Only a workspace admin can take over a vault. Please ask one.")
HAS_AN_OWNER = Phrase("That vault has an owner, so it can't be taken over. Ask them for a role.")


# Documents
DOCUMENT = Phrase("Document")
KINDS = {
    "file": Phrase("File"),
    "source": Phrase("Web page"),
    "annotation": Phrase("Annotation"),
    "thread": Phrase("Saved thread"),
    "verified": Phrase("Verified answer"),
}
EMPTY_VAULT = Phrase(
    "This vault is empty. Add a file, a web address or an annotation with the buttons above, "
    "then ask me about it."
)
EMPTY_FOR_VIEWERS = Phrase(
    "This vault is empty. Ask its owner to add documents, or to make you a contributor."
)
BEING_INDEXED = Phrase("being indexed")
OFFICIAL = Phrase("Official")
SUPERSEDED = Phrase("Superseded")
EDIT = Phrase("Edit")
REMOVE = Phrase("Remove")
ANNOTATE_IT = Phrase("Annotate")
EDIT_ANNOTATION = Phrase("Edit annotation")
TOO_LONG_TO_EDIT = Phrase(
    "This text is longer than a form in Slack can hold. Change it with {command}."
)

# Sources
ITEMS = Noun("item", "items")
NO_SOURCES = Phrase(
    "None yet. A source is a web page, site, folder or wiki that I read again regularly."
)
FETCHING = Phrase("fetching, {done} of {all}")
LAST_READ = Phrase("read {day}")
NEVER_READ = Phrase("not read yet")
SOURCE_FAILS = Phrase("⚠️ {cause} I answer from what I have, and keep trying.")
REFRESH_NOW = Phrase("Read it again")
REFRESHING = Phrase("I'm reading {name} again. The list of sources will show how it went.")
EDIT_SOURCE = Phrase("Edit source")
TITLE = Phrase("Title")
DESCRIPTION = Phrase("Description")
DESCRIPTION_HINT = Phrase("It is searched too, even if the page needs a login.")

# Adding
ADD = Phrase("Add")
ADD_FILES = Phrase("Add files")
ADD_ADDRESS = Phrase("Add a web address")
ANNOTATE = Phrase("Write an annotation")
NEW_ANNOTATION = Phrase("New annotation")
READ_BY = Phrase("What you add to {vault} can also be read by: {readers}.")
READ_BY_YOU_ALONE = Phrase("So far, only you can read {vault}.")
MORE_READERS_NOW = Phrase(
    "Nothing was added, because the vault has gained readers. Look at the list below, and "
    "send the form again if you agree."
)
FILES = Phrase("Files")
FILES_HINT = Phrase("Up to ten: PDF, Word, PowerPoint, Excel, CSV, HTML, Markdown, text or ZIP.")
CONNECT = Phrase("Connect a source")
CONNECTION = Phrase("What to follow")
NOTHING_TO_CONNECT = Phrase(
    "I can follow Google Drive, SharePoint, Dropbox, Git, Notion and Confluence. "
    "Ask whoever runs SyncBot to list yours in SYNCBOT_CONNECTIONS."
)
NO_LONGER_OFFERED = Phrase("This is no longer on offer.")
SUBFOLDER = Phrase("Only this folder in it")
SUBFOLDER_HINT = Phrase(
    "Such as Policies/Travel, without “..”. Leave it empty for Notion and Confluence."
)
SHARING_IS_IGNORED = Phrase(
    "Everyone who can read this vault will read all of it, now and later, "
    "whoever it is shared with at its source."
)
ADDRESS = Phrase("Address")
NOT_AN_ADDRESS = Phrase(
    "Enter one web address, such as https://example.com/handbook, without a password in it."
)
REACH = Phrase("What to read")
REACHES = {
    "page": Phrase("This page"),
    "site": Phrase("All pages under this address"),
}
YOUR_ANNOTATION = Phrase("Your annotation")
ANNOTATION_HINT = Phrase("I cite it with your name and the date.")
NEEDS_WORDS = Phrase("Write what you want to note.")
ON_DOCUMENT = Phrase("On {name}")
PAGE = Phrase("Page")
PAGE_HINT = Phrase("A number from 1 to {last}.")


# The vault
NEW_VAULT = Phrase("New vault")
NEW_VAULT_HINT = Phrase("Only you can read it, until you add members or link a channel.")
CREATE = Phrase("Create")
NAME = Phrase("Name")
BAD_NAME = Phrase("A name needs 1 to {most} printable characters.")
NAME_TAKEN = Phrase("Another vault has that name. Choose a different one.")
RENAME_VAULT = Phrase("Rename vault")
RENAME_HINT = Phrase("Commands and scripts that name the vault will need the new name.")
DELETE_VAULT = Phrase("Delete vault")
DELETE = Phrase("Delete for good")
CONFIRM_DELETE = Phrase("Delete {vault} with its {documents}, for everyone? This can't be undone.")
USED_IN = Phrase("It is used in")
TYPE_THE_NAME = Phrase("Type its name to confirm")
NOT_ITS_NAME = Phrase("That is not its name, so nothing was deleted.")
DELETED = Phrase("Deleted {vault}. Answers that were already posted stay in Slack.")

# Members
NO_MEMBERS = Phrase("Nobody has been given a role.")
CHANNELS_CONTRIBUTE = Phrase("Also contributing: all other full members of")
HAS_LEFT = Phrase("no longer a full member, so without access")
ADD_MEMBERS = Phrase("Add members")
PEOPLE = Phrase("People")
ROLE = Phrase("Role")
ROLES_EXPLAINED = {
    "viewer": Phrase("Viewer: asks and reads"),
    "contributor": Phrase("Contributor: also adds, and changes their own"),
    "owner": Phrase("Owner: manages everything"),
}
CHANGE_ROLE = Phrase("Change role")
MEMBER_OF = Phrase("{name} in {vault}")
REMOVE_MEMBER = Phrase("Remove from vault")
NOT_FULL_MEMBERS = Phrase(
    "Choose full members of this workspace only, and so leave out: {people}. Guests can ask "
    "in a channel where the vault is open to them."
)
LAST_OWNER = Phrase("A vault needs an owner. Make someone else an owner first.")
CONFIRM_READERS = Phrase("Add {people} to {vault} as {role}? They could then read all of it.")
EVERYONE_READS = Phrase("Every full member of the workspace can read this vault")
NOT_FOR_EVERYONE = Phrase("Only its members and its channels can read this vault")
OPEN_TO_EVERYONE = Phrase("Open to everyone")
CLOSE_TO_EVERYONE = Phrase("Close again")
CONFIRM_EVERYONE = Phrase(
    "Open {vault} to every full member of the workspace, also those who join later? They could "
    "read and download all of it, including what came from private channels, but not change it. "
    "This lets in no guests, outsiders or bots."
)
OPENED_TO_EVERYONE = Phrase(
    "{vault} is open to every full member. They can ask it by direct message."
)
CLOSED_TO_EVERYONE = Phrase("Only its members and its channels can read {vault} now.")
CONFIRM_OWNERS = Phrase(
    "Give {people} the owner's role in {vault}? They could then read all of it, share it, "
    "delete it and remove you."
)
CONFIRM_STEPPING_DOWN = Phrase(
    "Stop being an owner of {vault}? Only another owner could give you that role back."
)
CONFIRM_REMOVE_MEMBER = Phrase("Remove {people} from {vault}? What they added stays.")
ROLE_SET = Phrase("{people}: now {role} in {vault}.")
MEMBER_REMOVED = Phrase("Removed {people} from {vault}.")
STILL_IN_CHANNEL = Phrase(
    "They can still read it and add to it, as a member of {channels}. To end that, remove "
    "them there too."
)
YOU_HAVE_A_ROLE = Phrase(
    "{by} gave you the role {role} in the vault {vault}. Ask me about it here, or look "
    "through it in my Home tab."
)
NAME_EXPERTS = Phrase("Name experts")
EXPERTS = Phrase("Experts")
EXPERTS_EXPLAINED = Phrase(
    "When someone presses Ask a person, I put their question to the experts of {vault}. "
    "Naming someone gives them no access to the vault."
)
EXPERTS_NAMED = Phrase("The experts of {vault}: {people}.")

# Channels
NO_CHANNELS = Phrase(
    "No channel uses this vault yet. An owner can link one, so that its members can ask there."
)
ADD_CHANNEL = Phrase("Link a channel")
CHANNEL = Phrase("Channel")
CHANNEL_HINT = Phrase("One that you and I are both in. /invite @SyncBot brings me there.")
CHANNEL_OF = Phrase("{channel} uses {vault}")
NO_LONGER_LINKED = Phrase("{channel} is no longer linked to this vault.")
JOIN_TO_SET_UP = Phrase("To change how I behave there, you and I both have to be in that channel.")
ANSWERS_TO = Phrase("What I answer there")
LISTENS = {
    "mentions": Phrase("Mentions only"),
    "asker": Phrase("Mentions, and the asker's follow-ups"),
    "threads": Phrase("Mentions, and follow-ups in my threads"),
    "questions": Phrase("Mentions, follow-ups, and any question that I am sure of"),
}
SEEN_BY = Phrase("Who sees my replies")
AUDIENCES = {
    "channel": Phrase("The whole channel"),
    "asker": Phrase("Only whoever asked"),
}
PRIVATE_REPLIES = Phrase("private replies")
OPEN_TO_GUESTS = Phrase("open to guests")
ADDS_FILES = Phrase("its files are added")
ADDS_MESSAGES = Phrase("its messages are added")
OPEN_FOR_GUESTS = Phrase("Open to guests")
CLOSE_TO_GUESTS = Phrase("Close to guests")
CLOSED = Phrase(
    "{vault} is closed to the guests of {channel}. Answers that were already posted stay visible."
)
UNLINK = Phrase("Unlink")
CONFIRM_UNLINK = Phrase(
    "Unlink {channel} from {vault}? Its members lose their access, unless they have it "
    "another way. The documents stay."
)
UNLINKED = Phrase("Unlinked {channel} from {vault}.")


NOTES = Phrase("Notes and requests")
PRIVATE: dict[Section, Phrase] = {
    "notes": Phrase("Your notes"),
    "shares": Phrase("Your shares"),
    "inbox": Phrase("Requests and news"),
}
FINDABILITY = Phrase("Who may find me")
MY_DATA = Phrase("My data")

NOTE = Phrase("Private note")
NO_NOTES = Phrase(
    "Tell me something in the Messages tab, and I keep it as a note that only you can read."
)
HOW_TO_EDIT_A_NOTE = Phrase("To change it, edit the message that you sent me.")
DELETE_NOTE = Phrase("Delete")

SHARE = Phrase("Share", context="noun")
NO_SHARES = Phrase(
    "None yet. When you share a piece of a note with a colleague who asked, or they with you, "
    "it is listed here."
)
SHARED_WITH = Phrase("You shared it with {name}")
SHARED_BY = Phrase("{name} shared it with you")
SHARE_GONE = Phrase("That is no longer shared.")
REVOKE = Phrase("Revoke")

WAITING_FOR_YOU = Phrase("Waiting for you")
NOTHING_WAITING = Phrase("Nothing is waiting for you, and you are waiting for nobody.")
SHOW_ALL = Phrase("Show all {count}")
ASKS_YOU = Phrase("{name} asks you")
YOU_ASKED = Phrase("You asked {name}")
YOU_ASKED_ANYONE = Phrase("You asked colleagues who may know")
OPEN_UNTIL = Phrase("open until {day}")
REVIEW = Phrase("Review")
WITHDRAW = Phrase("Withdraw")
MARK_READ = Phrase("Mark as read")
NEWS = {
    Event.SHARE: Phrase("{name} shared an answer. It is in the Messages tab"),
    Event.CLOSED: Phrase("Nothing was shared for this"),
}
