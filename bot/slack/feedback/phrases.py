"""What the bot says about votes, experts, verified answers and the digest."""

from rag.core.i18n import Noun, Phrase

HELP = Phrase(
    "`/syncbot digest` shows owners the last week's open questions; add `off` or `on` for the "
    "weekly message.\n`/syncbot feedback` sends owners the votes as a question set."
)

THANKS = Phrase("Thanks for the feedback.")
NOT_YOURS_TO_RATE = Phrase("Only whoever asked can rate this answer.")
SORRY = Phrase(
    "Sorry about that. The vault's owners will see it in their digest, without your name."
)
SORRY_IN_PRIVATE = Phrase("Sorry about that. Nobody is told of your vote.")
SAY_WHY = Phrase("Say why")
WHAT_WAS_WRONG = Phrase("What was wrong?")
SEND = Phrase("Send")
ANSWER_GONE = Phrase("That question has since been deleted or cleared.")

ASK_A_PERSON = Phrase("Ask a person")
CAN_YOU_HELP = Phrase("{experts}, can you help {name} with this?")
THEN_SAVE = Phrase("Reply in this thread. One click then keeps your reply as a verified answer.")
ALREADY_ASKED = Phrase("The experts have already been asked in this thread.")
NO_EXPERT_HERE = Phrase(
    "Nobody else here is an expert or owner of this channel's vaults. An owner can name experts "
    "in my Home tab; they have to be in this channel."
)
SAVE_AS_VERIFIED = Phrase("Save as verified answer")
SAVE_MY_REPLY = Phrase("Save my reply as verified")
OFFER_TO_SAVE = Phrase(
    "Is your reply the answer to “{question}”? Once it is saved, I cite it with your name."
)
YOUR_REPLY = Phrase("your reply")
EXPERTS_ONLY = Phrase(
    "Only a vault's experts and owners can verify an answer. To keep this thread, use the "
    "shortcut “Save thread to vault”."
)
REPLY_FIRST = Phrase("Write your answer in this thread first, then press the button.")
SAVED = Phrase("Saved to {vault} as a verified answer:")
AFTER_SAVING = Phrase(
    "It follows your message if you edit or delete that. On {date} I will ask if it still holds."
)

IS_IT_STILL_RIGHT = Phrase("A verified answer in {vault} is due for review. Does it still hold?")
STILL_RIGHT = Phrase("Still right")
CHANGE = Phrase("Change")
REMOVE = Phrase("Remove")
THE_ANSWER = Phrase("Verified answer")
SAVE = Phrase("Save")
TOO_LONG_TO_CHANGE = Phrase(
    "This answer is too long for Slack's form. Edit your message in the thread instead."
)
CONFIRMED = Phrase("Thanks. The answer to “{question}” holds until its next review on {date}.")
REMOVED = Phrase("The verified answer has been removed.")

QUESTIONS = Noun("question", "questions")
DIGEST = Phrase("{vault}, {since} to {until}: {questions} in its channels.")
UNANSWERED = Phrase("Unanswered, by topic")
VOTED_DOWN = Phrase("Voted down")
FAILING = Phrase("Sources that fail")
STALE = Phrase("Sources that are stale")
OVERDUE = Phrase("Verified answers past their review")
ALSO = Phrase("also: ")
LAST_READ = Phrase("last read on {date}")
NEVER_READ = Phrase("never read")
AND_MORE = Phrase("and {count} more")
WHAT_TO_DO = Phrase(
    "To close a gap, add a document, or open the question and press “Ask a person”. "
    "`/syncbot digest off` stops these messages."
)
NO_NEWS = Phrase("Nothing in your vaults needs your attention from the last seven days.")
OWN_NO_VAULT = Phrase(
    "This is for a vault's owners, and you own none. `/syncbot status` names them."
)
DIGEST_OFF = Phrase("You get no more weekly digests. `/syncbot digest on` brings them back.")
DIGEST_ON = Phrase("You get a digest on Mondays, when there is something to report.")
HOW_TO_DIGEST = Phrase("Write `/syncbot digest`, `/syncbot digest off` or `/syncbot digest on`.")
MORE_VAULTS = Phrase("{count} quieter vaults are left out.")
FEEDBACK_FOLLOWS = Phrase("The questions follow by direct message.")
FEEDBACK = Phrase(
    "{vault}: {questions} with a thumbs up or a verified answer. `syncbot-eval run FILE --vault "
    "NAME` and the notebooks read this file."
)
NO_FEEDBACK = Phrase("{vault} has no question with a thumbs up or a verified answer yet.")
