"""What the bot says to those who ask a colleague, and to those who are asked."""

from rag.core.i18n import Phrase
from rag.notes.records import Event, RequestState

ASK_COLLEAGUES = Phrase(
    "Ask colleagues who may know (sends your name and question)",
    "Im Team nachfragen (sendet deinen Namen und deine Frage)",
)
ASK_ONE = Phrase(
    "Ask {name} (sends your name and question)", "{name} fragen (sendet deinen Namen und die Frage)"
)
MAY_KNOW = Phrase(
    "It looks like {names} may have information about this. Shall I ask them to share it?",
    "Es sieht so aus, als gäbe es bei {names} Informationen dazu. Soll ich darum bitten?",
)
DID_NOT_HELP = Phrase(
    "A colleague may know what the documents don't.",
    "Vielleicht weiß jemand im Team, was nicht in den Dokumenten steht.",
)
ASKER_ONLY = Phrase(
    "Only the person who asked can send this on. Ask me the question yourself to get your own "
    "button.",
    "Das kann nur weitergeben, wer gefragt hat. Stell mir die Frage selbst, dann bekommst du "
    "deinen eigenen Button.",
)
ASKING_ANYONE = Phrase(
    "If a colleague's notes may answer this, I'll ask them. To protect them, I won't say whether "
    "there is anyone. You'll get a direct message when someone shares, or by {day} if nobody has.",
    "Falls die Notizen von jemandem im Team das beantworten könnten, frage ich dort nach. Zu deren "
    "Schutz sage ich nicht, ob es jemanden gibt. Du bekommst eine Direktnachricht, sobald jemand "
    "teilt, und sonst bis zum {day}.",
)
ASKING_NAMED = Phrase(
    "I'll ask {names}. You'll get a direct message with the outcome, by {day} at the latest.",
    "Ich frage {names}. Du bekommst das Ergebnis per Direktnachricht, spätestens am {day}.",
)
TOO_MANY = Phrase(
    "You have put {limit} questions to colleagues within a day, which is the limit. Try again "
    "tomorrow.",
    "Du hast binnen eines Tages {limit} Fragen ans Team gestellt, mehr geht nicht. Versuch es "
    "morgen wieder.",
)
WITHDRAW = Phrase("Withdraw", "Zurückziehen")
WITHDRAW_NUMBER = Phrase("Withdraw {n}", "{n} zurückziehen")
WITHDRAWN = Phrase("I've withdrawn your question.", "Ich habe deine Frage zurückgezogen.")
PRIVATE_ADDITION = Phrase(
    "You asked in {channel}: “{question}”\nThis is private, so I'm telling only you:",
    "Du hast in {channel} gefragt: „{question}“\nDas hier ist privat, darum sage ich es nur dir:",
)
SHARED_WITH_YOU = Phrase(
    "{name} has shared an answer to your question “{question}”",
    "{name} hat eine Antwort auf deine Frage „{question}“ geteilt",
)
FOR_YOU_ALONE = Phrase(
    "It is for you alone. I'll use it in private replies to you, unless {name} revokes it.",
    "Das ist nur für dich. Ich nutze es in privaten Antworten an dich, bis {name} es widerruft.",
)
NOTHING_SHARED = Phrase(
    "Nothing has been shared for your question “{question}”, so I've closed it.",
    "Zu deiner Frage „{question}“ wurde nichts geteilt, darum habe ich sie geschlossen.",
)

ASKS = Phrase("{name} asks:", "{name} fragt:")
ASKED = Phrase("{name} asked:", "{name} hat gefragt:")
CARD_SUMMARY = Phrase("A request from {name}", "Eine Anfrage von {name}")
WOULD_BE_SHARED = Phrase(
    "This piece of your notes may answer it. Sharing gives {name} exactly this, with your name:",
    "Dieses Stück deiner Notizen könnte das beantworten. Wenn du teilst, bekommt {name} genau das, "
    "mit deinem Namen:",
)
CONTEXT = Phrase(
    "The rest of your note, which will not be shared:",
    "Der Rest deiner Notiz, der nicht geteilt wird:",
)
THE_PIECE = Phrase("[the piece above]", "[das Stück oben]")
EDITED_SINCE = Phrase(
    "You have edited the note since. Share gives the earlier text above.",
    "Du hast die Notiz seitdem geändert. Geteilt würde der frühere Text oben.",
)
SEEN_NOTHING = Phrase(
    "{name} has seen no word of it. This request expires on {day}.",
    "{name} hat kein Wort davon gesehen. Diese Anfrage läuft am {day} ab.",
)
SHARE = Phrase("Share", "Teilen")
EDIT_AND_SHARE = Phrase("Edit and share", "Bearbeiten und teilen")
ADD_TO_A_VAULT = Phrase("Add to a vault", "Zu einem Vault hinzufügen")
DECLINE = Phrase("Decline", "Ablehnen")
SHOW_CONTEXT = Phrase("Show all of the context", "Ganzen Kontext zeigen")
REVOKE = Phrase("Revoke", "Widerrufen")
REVOKE_NUMBER = Phrase("Revoke {n}", "{n} widerrufen")
TEXT_TO_SHARE = Phrase("What {name} gets", "Was {name} bekommt")
TRIM_OR_REPLY = Phrase(
    "Trim it, or write a reply instead. Your note stays as it is.",
    "Kürze es, oder schreib stattdessen eine Antwort. Deine Notiz bleibt, wie sie ist.",
)
NO_WORDS = Phrase("Write at least one word.", "Schreib mindestens ein Wort.")
WHICH_VAULT = Phrase(
    "That piece, and nothing else of your note, becomes an annotation with your name. {name} gets "
    "it too. Who else could read it:",
    "Dieses Stück, und nichts sonst aus deiner Notiz, wird eine Anmerkung mit deinem Namen. {name} "
    "bekommt es auch. Wer es außerdem lesen könnte:",
)
IN_VAULT = Phrase("In {vault}: {readers}", "In {vault}: {readers}")
NO_VAULT = Phrase(
    "You can't add to any vault. You can still share it with {name} alone.",
    "Du kannst zu keinem Vault etwas hinzufügen. Du kannst es aber mit {name} allein teilen.",
)
ALSO_IN_VAULT = Phrase(
    "You added it to {vault}. It stays there until you take it out with `/syncbot remove`.",
    "Du hast es zu {vault} hinzugefügt. Dort bleibt es, bis du es mit `/syncbot remove` entfernst.",
)
OUTCOMES = {
    RequestState.SHARED: Phrase("You shared this with {name}:", "Das hast du mit {name} geteilt:"),
    RequestState.DECLINED: Phrase(
        "You declined. Nothing was shared, and {name} can't ask for it again.",
        "Du hast abgelehnt. Nichts wurde geteilt, und {name} kann nicht erneut darum bitten.",
    ),
    RequestState.REVOKED: Phrase(
        "You revoked what you had shared. I no longer use it for {name}.",
        "Du hast die Freigabe widerrufen. Ich nutze sie für {name} nicht mehr.",
    ),
    RequestState.EXPIRED: Phrase(
        "This request has expired. Nothing was shared.",
        "Diese Anfrage ist abgelaufen. Nichts wurde geteilt.",
    ),
    RequestState.WITHDRAWN: Phrase(
        "This request was withdrawn. Nothing is shared.",
        "Diese Anfrage wurde zurückgezogen. Nichts ist geteilt.",
    ),
    RequestState.NOTE_GONE: Phrase(
        "You deleted the note, so nothing of it is shared.",
        "Du hast die Notiz gelöscht, also ist nichts daraus geteilt.",
    ),
}
ALREADY_DECIDED = Phrase(
    "This was settled already, so your click changed nothing.",
    "Das war schon entschieden, dein Klick hat also nichts geändert.",
)
REMINDER = Phrase(
    "A reminder, and the only one: {name} is still waiting for an answer to “{question}”",
    "Eine Erinnerung, die einzige: {name} wartet noch auf eine Antwort auf „{question}“",
)
REVIEW = Phrase("Review", "Ansehen")
REVIEW_NUMBER = Phrase("Review {n}", "{n} ansehen")

NO_REQUESTS = Phrase(
    "No request waits for you, and none of your questions waits for a colleague.",
    "Keine Anfrage wartet auf dich, und keine deiner Fragen wartet auf jemanden im Team.",
)
WAITING_FOR_YOU = Phrase("Waiting for you", "Wartet auf dich")
YOU_ARE_WAITING = Phrase("You are waiting for", "Darauf wartest du")
REQUEST_LINE = Phrase(
    "{n}. {name} asks “{question}” (until {day})", "{n}. {name} fragt „{question}“ (bis {day})"
)
INQUIRY_LINE = Phrase(
    "{n}. “{question}”, put to {names} (until {day})", "{n}. „{question}“, an {names} (bis {day})"
)
ANYONE = Phrase("colleagues who may know", "alle, die es wissen könnten")
NO_SHARES = Phrase(
    "You have shared nothing, and nothing is shared with you.",
    "Du hast nichts geteilt, und nichts ist mit dir geteilt.",
)
GIVEN_LINE = Phrase(
    "{n}. Shared with {name} on {day}, for “{question}”",
    "{n}. Mit {name} geteilt am {day}, für „{question}“",
)
RECEIVED_LINE = Phrase(
    "{n}. Shared by {name} on {day}, for “{question}”",
    "{n}. Von {name} geteilt am {day}, für „{question}“",
)
UNREAD = {
    Event.SHARE: Phrase(
        "New: {name} has shared an answer to “{question}”",
        "Neu: {name} hat eine Antwort auf „{question}“ geteilt",
    ),
    Event.CLOSED: Phrase(
        "New: nothing was shared for “{question}”", "Neu: Zu „{question}“ wurde nichts geteilt"
    ),
}
MARK_READ = Phrase("Mark as read", "Als gelesen markieren")
