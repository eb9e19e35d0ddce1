"""What the bot says about a person's own notes and data, and about requests to share them."""

from rag.core.i18n import Phrase
from rag.notes.records import Event, Findable, RequestState

HELP = Phrase(
    "`/syncbot notes` lists your private notes, and sets how colleagues may find you\n"
    "`/syncbot requests` lists what you and your colleagues have asked of each other\n"
    "`/syncbot shares` lists what you have shared, to revoke it\n"
    "`/syncbot mydata` lists, exports or erases all that I hold about you"
)
WHAT_IS_KEPT = Phrase(
    "I keep what you tell or send me here as private notes, and your questions as your history. "
    "No colleague sees a word of either unless you share it, but whoever runs this server can "
    "read its database. `/syncbot mydata` exports or erases it all."
)
GOES_TO_THE_MODEL = Phrase(
    "On this server, a note that answers your question is also sent to a language model."
)
KEPT = Phrase("Kept as a private note. Editing or deleting your message does the same to the note.")
FILES_KEPT = Phrase("I've read {files}, and keep that as a private note. Ask me about it any time.")
NOT_KEPT = Phrase("I haven't kept that. {cause}")
EDIT_NOT_KEPT = Phrase("Your note is as it was before your edit. {cause}")
FORGOTTEN = Phrase("Deleted from your notes, along with anything shared from it.")
SEARCHING_INSTEAD = Phrase("That is no longer a note. I'm searching for it.")
OLD_TEXT_STILL_SHARED = Phrase("I've updated your note. What you shared from it stays as it was:")
UNDO = Phrase("Undo")
SEARCH_INSTEAD = Phrase("Search for it instead")
KEEP_INSTEAD = Phrase("Keep it as a note instead")
NEVER_OFFER = Phrase("Never offer")
OFFER_AGAIN = Phrase("Allow offering")
NEVER_OFFERED = Phrase("No colleague's question will be matched against that note.")
OFFERED_AGAIN = Phrase("You may be asked to share from that note again.")

HOW_TO_BE_FOUND = Phrase(
    "When the documents can't answer a colleague's question and a note of yours might, I can ask "
    "you to share that one piece. How may you be found?\n"
    "• Named: they are told that you may know, with no word of the note, and can ask you.\n"
    "• Unnamed (until you choose): they learn of you only if you share.\n"
    "• Off: your notes are never matched."
)
FINDABLE_LABELS = {
    Findable.NAMED: Phrase("Named"),
    Findable.UNNAMED: Phrase("Unnamed"),
    Findable.OFF: Phrase("Off"),
}
FINDABLE = {
    Findable.NAMED: Phrase(
        "You are found by name: a colleague may be told that you know about their question, "
        "which is itself a hint at what your notes are about."
    ),
    Findable.UNNAMED: Phrase(
        "You are found unnamed: you may get requests, and a colleague learns of you only if you "
        "share."
    ),
    Findable.OFF: Phrase(
        "You are not found: no colleague's question is matched against your notes."
    ),
}

NO_NOTES = Phrase(
    "You have no notes. Tell me something in a direct message, and I keep it for you alone."
)
NOTES = Phrase("Your notes {first} to {last} of {all}, newest first:")
IS_NEVER_OFFERED = Phrase("never offered")
DELETE_NUMBER = Phrase("Delete {n}")
NEVER_OFFER_NUMBER = Phrase("Never offer {n}")
OFFER_NUMBER = Phrase("Allow offering {n}")
CONFIRM_DELETE = Phrase("Delete this note, and all that was shared from it?")
DELETE_IT = Phrase("Delete it")

HELD = Phrase("This is all that I hold about you:")
KINDS_HELD = {
    "notes": Phrase("Private notes"),
    "shares_given": Phrase("Shared by you"),
    "shares_received": Phrase("Shared with you"),
    "questions_to_colleagues": Phrase("Questions to colleagues"),
    "requests_to_you": Phrase("Requests to you"),
    "notifications": Phrase("Notifications"),
    "questions": Phrase("Questions to me"),
    "votes": Phrase("Votes on answers"),
    "tokens": Phrase("API tokens"),
    "roles": Phrase("Roles in vaults"),
    "added_to_vaults": Phrase("Documents added to vaults"),
    "audit": Phrase("Audit entries, without any text"),
}
EXPORT = Phrase("Export")
EXPORTED = Phrase("I've sent you {file} in our direct message.")
ERASE = Phrase("Erase")
CONFIRM_ERASE = Phrase(
    "Erase your notes, shares, requests, notifications, questions, votes and API tokens? This "
    "can't be undone. What stays: your roles, what you added to vaults (`/syncbot remove` takes "
    "that out), the audit entries, and the messages in Slack."
)
ERASE_EVERYTHING = Phrase("Erase everything")
ERASED = Phrase(
    "Erased. The last traces leave the disk with tonight's purge, and backups as they expire."
)


ASK_COLLEAGUES = Phrase("Ask colleagues who may know (sends your name and question)")
ASK_ONE = Phrase("Ask {name} (sends your name and question)")
MAY_KNOW = Phrase(
    "It looks like {names} may have information about this. Shall I ask them to share it?"
)
DID_NOT_HELP = Phrase("A colleague may know what the documents don't.")
ASKER_ONLY = Phrase(
    "Only the person who asked can send this on. Ask me the question yourself to get your own "
    "button."
)
ASKING_ANYONE = Phrase(
    "If a colleague's notes may answer this, I'll ask them. To protect them, I won't say whether "
    "there is anyone. You'll get a direct message when someone shares, or by {day} if nobody has."
)
ASKING_NAMED = Phrase(
    "I'll ask {names}. You'll get a direct message with the outcome, by {day} at the latest."
)
TOO_MANY = Phrase(
    "You have put {limit} questions to colleagues within a day, which is the limit. Try again "
    "tomorrow."
)
WITHDRAW = Phrase("Withdraw")
WITHDRAW_NUMBER = Phrase("Withdraw {n}")
WITHDRAWN = Phrase("I've withdrawn your question.")
PRIVATE_ADDITION = Phrase(
    "You asked in {channel}: “{question}”\nThis is private, so I'm telling only you:"
)
SHARED_WITH_YOU = Phrase("{name} has shared an answer to your question “{question}”")
FOR_YOU_ALONE = Phrase(
    "It is for you alone. I'll use it in private replies to you, unless {name} revokes it."
)
NOTHING_SHARED = Phrase(
    "Nothing has been shared for your question “{question}”, so I've closed it."
)

ASKS = Phrase("{name} asks:")
ASKED = Phrase("{name} asked:")
CARD_SUMMARY = Phrase("A request from {name}")
WOULD_BE_SHARED = Phrase(
    "This piece of your notes may answer it. Sharing gives {name} exactly this, with your name:"
)
CONTEXT = Phrase("The rest of your note, which will not be shared:")
THE_PIECE = Phrase("[the piece above]")
EDITED_SINCE = Phrase("You have edited the note since. Share gives the earlier text above.")
SEEN_NOTHING = Phrase("{name} has seen no word of it. This request expires on {day}.")
SHARE = Phrase("Share")
EDIT_AND_SHARE = Phrase("Edit and share")
ADD_TO_A_VAULT = Phrase("Add to a vault")
DECLINE = Phrase("Decline")
SHOW_CONTEXT = Phrase("Show all of the context")
REVOKE = Phrase("Revoke")
REVOKE_NUMBER = Phrase("Revoke {n}")
TEXT_TO_SHARE = Phrase("What {name} gets")
TRIM_OR_REPLY = Phrase("Trim it, or write a reply instead. Your note stays as it is.")
NO_WORDS = Phrase("Write at least one word.")
WHICH_VAULT = Phrase(
    "That piece, and nothing else of your note, becomes an annotation with your name. {name} gets "
    "it too. Who else could read it:"
)
IN_VAULT = Phrase("In {vault}: {readers}")
NO_VAULT = Phrase("You can't add to any vault. You can still share it with {name} alone.")
ALSO_IN_VAULT = Phrase(
    "You added it to {vault}. It stays there until you take it out with `/syncbot remove`."
)
OUTCOMES = {
    RequestState.SHARED: Phrase("You shared this with {name}:"),
    RequestState.DECLINED: Phrase(
        "You declined. Nothing was shared, and {name} can't ask for it again."
    ),
    RequestState.REVOKED: Phrase("You revoked what you had shared. I no longer use it for {name}."),
    RequestState.EXPIRED: Phrase("This request has expired. Nothing was shared."),
    RequestState.WITHDRAWN: Phrase("This request was withdrawn. Nothing is shared."),
    RequestState.NOTE_GONE: Phrase("You deleted the note, so nothing of it is shared."),
}
ALREADY_DECIDED = Phrase("This was settled already, so your click changed nothing.")
REMINDER = Phrase(
    "A reminder, and the only one: {name} is still waiting for an answer to “{question}”"
)
REVIEW = Phrase("Review")
REVIEW_NUMBER = Phrase("Review {n}")

NO_REQUESTS = Phrase("No request waits for you, and none of your questions waits for a colleague.")
WAITING_FOR_YOU = Phrase("Waiting for you")
YOU_ARE_WAITING = Phrase("You are waiting for")
REQUEST_LINE = Phrase("{n}. {name} asks “{question}” (until {day})")
INQUIRY_LINE = Phrase("{n}. “{question}”, put to {names} (until {day})")
ANYONE = Phrase("colleagues who may know")
NO_SHARES = Phrase("You have shared nothing, and nothing is shared with you.")
GIVEN_LINE = Phrase("{n}. Shared with {name} on {day}, for “{question}”")
RECEIVED_LINE = Phrase("{n}. Shared by {name} on {day}, for “{question}”")
UNREAD = {
    Event.SHARE: Phrase("New: {name} has shared an answer to “{question}”"),
    Event.CLOSED: Phrase("New: nothing was shared for “{question}”"),
}
MARK_READ = Phrase("Mark as read")
