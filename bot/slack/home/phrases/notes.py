"""Notes, shares and requests, as Home lists them."""

from bot.slack.home.offers import Section
from rag.core.i18n import Phrase
from rag.notes.records import Event

NOTES = Phrase("Notes and requests", "Notizen und Anfragen")
PRIVATE: dict[Section, Phrase] = {
    "notes": Phrase("Your notes", "Deine Notizen"),
    "shares": Phrase("Your shares", "Deine Freigaben"),
    "inbox": Phrase("Requests and news", "Anfragen und Neues"),
}
FINDABILITY = Phrase("Who may find me", "Wer mich finden darf")
MY_DATA = Phrase("My data", "Meine Daten")

NOTE = Phrase("Private note", "Private Notiz")
NO_NOTES = Phrase(
    "Tell me something in the Messages tab, and I keep it as a note that only you can read.",
    "Erzähl mir etwas im Nachrichten-Tab, und ich speichere es als Notiz, die nur du lesen kannst.",
)
HOW_TO_EDIT_A_NOTE = Phrase(
    "To change it, edit the message that you sent me.",
    "Um sie zu ändern, bearbeite deine Nachricht an mich.",
)
DELETE_NOTE = Phrase("Delete", "Löschen")

SHARE = Phrase("Share", "Freigabe")
NO_SHARES = Phrase(
    "None yet. When you share a piece of a note with a colleague who asked, or they with you, "
    "it is listed here.",
    "Noch keine. Teilst du auf Anfrage ein Stück einer Notiz, oder jemand mit dir, steht es hier.",
)
SHARED_WITH = Phrase("You shared it with {name}", "Du hast es mit {name} geteilt")
SHARED_BY = Phrase("{name} shared it with you", "{name} hat es mit dir geteilt")
SHARE_GONE = Phrase("That is no longer shared.", "Das wird nicht mehr geteilt.")
REVOKE = Phrase("Revoke", "Widerrufen")

WAITING_FOR_YOU = Phrase("Waiting for you", "Wartet auf dich")
NOTHING_WAITING = Phrase(
    "Nothing is waiting for you, and you are waiting for nobody.",
    "Nichts wartet auf dich, und du wartest auf niemanden.",
)
SHOW_ALL = Phrase("Show all {count}", "Alle {count} zeigen")
ASKS_YOU = Phrase("{name} asks you", "{name} fragt dich")
YOU_ASKED = Phrase("You asked {name}", "Du hast {name} gefragt")
YOU_ASKED_ANYONE = Phrase(
    "You asked colleagues who may know", "Du hast alle gefragt, die es wissen könnten"
)
OPEN_UNTIL = Phrase("open until {day}", "offen bis {day}")
REVIEW = Phrase("Review", "Ansehen")
WITHDRAW = Phrase("Withdraw", "Zurückziehen")
MARK_READ = Phrase("Mark as read", "Als gelesen markieren")
NEWS = {
    Event.SHARE: Phrase(
        "{name} shared an answer. It is in the Messages tab",
        "{name} hat eine Antwort geteilt. Sie steht im Nachrichten-Tab",
    ),
    Event.CLOSED: Phrase("Nothing was shared for this", "Dazu wurde nichts geteilt"),
}
