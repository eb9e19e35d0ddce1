"""Proof, taking back, and how the bot behaves in a channel."""

from rag.core.i18n import Phrase

HELP = Phrase(
    "`/syncbot ask QUESTION` asks in private, and `in VAULT: QUESTION` searches one vault, there "
    "or in a direct message\n"
    "`/syncbot replies` sets what I answer in this channel, and who sees it"
)

# Proof
SHOW_PROOF = Phrase("Show proof")
PROOF = Phrase("Proof")
NEXT_SOURCES = Phrase("Next sources")
ORIGINAL_FILE = Phrase("Send me the file")
SOURCE_GONE = Phrase(
    "[{n}] This source has been changed or removed, or you may no longer see it. Ask again for a "
    "current answer."
)
NOT_YOUR_ANSWER = Phrase("That answer is not available to you. Ask me the question yourself.")
PAGE_IS_COMING = Phrase(
    "I'm sending you this page as a direct message, with the quote highlighted."
)
FILE_IS_COMING = Phrase("I'm sending you {file} as a direct message.")
ROWS_ARE_COMING = Phrase(
    "That is only a part. I'm sending you the {rows} as a CSV file, in a direct message."
)
NO_FILES_FOR_GUESTS = Phrase(
    "Pages and files go to full members of the workspace only. Ask one of them for it."
)
NOT_HIGHLIGHTED = Phrase("I couldn't place the quote on this page, so nothing is highlighted.")
NOT_SENT = Phrase("I couldn't send you {what}. {cause}")

# Superseding
SUPERSEDE = Phrase("Mark as superseded")
UNDO_SUPERSEDE = Phrase("Search it again")
NOW_SUPERSEDED = Phrase(
    "{document} is marked as superseded. It stays in the vault, but I no longer answer from it "
    "unless it is asked for by name."
)
NOW_CURRENT = Phrase("I answer from {document} again.")
MARK_OFFICIAL = Phrase("Mark as official")
UNDO_OFFICIAL = Phrase("Not official")
NOW_OFFICIAL = Phrase("{document} is marked as official. Where sources disagree, I quote it first.")
NOW_UNOFFICIAL = Phrase("{document} is no longer official.")
DOCUMENT_GONE = Phrase("That document has been removed.")

# Retracting
RETRACT = Phrase("Retract")
RETRACT_TITLE = Phrase("Retract this answer")
CONFIRM_RETRACT = Phrase(
    "A note that you retracted it takes the answer's place. That can't be undone."
)
REASON = Phrase("Reason, shown in its place")
RETRACTED_BY = Phrase("{name} retracted this answer.")
WAS_RETRACTED = Phrase("This answer has been retracted.")
NOT_YOURS_TO_RETRACT = Phrase(
    "Only the person who asked, or an owner of the vault, can retract this answer."
)

# Private questions
HOW_TO_ASK = Phrase(
    "Write `/syncbot ask QUESTION`. I search your vaults and notes, and only you see the answer."
)
GUESTS_MENTION_ME = Phrase(
    "`/syncbot ask` is for full members. Mention me in a channel whose vault is open to guests."
)
NO_SUCH_VAULT = Phrase("You have no vault named {name}. Yours are: {vaults}.")

# A channel's behaviour
LISTENS = {
    "mentions": Phrase("In this channel I answer mentions only."),
    "asker": Phrase(
        "In this channel I answer mentions, and the asker's next question in my thread."
    ),
    "threads": Phrase(
        "In this channel I answer mentions, and a question that directly follows my answer in a "
        "thread, unless it speaks to someone else."
    ),
    "questions": Phrase(
        "In this channel I answer mentions, follow-ups in my threads, and any top-level question "
        "when I am sure of the answer."
    ),
}
REPLIES_ARE_PUBLIC = Phrase("Everyone here sees my replies.")
REPLIES_ARE_PRIVATE = Phrase("Only the person who asked sees my reply.")
HOW_TO_SET_REPLIES = Phrase(
    "A vault's owner changes that with `/syncbot replies` and `mentions`, `asker`, `threads` "
    "or `questions`, and with `public` or `private`."
)
NOT_A_SETTING = Phrase("I don't know the setting {word}, so nothing has changed.")

# The agent view
TRY_ASKING = Phrase("Try asking")
WHAT_CAN_YOU_DO = Phrase("What can you do?")
