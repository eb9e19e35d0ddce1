"""What `/syncbot token` says."""

from rag.core.i18n import Phrase

HELP = Phrase(
    "`/syncbot token` lists, makes and revokes your tokens for the HTTP API.",
    "`/syncbot token` zeigt, erstellt und widerruft deine Tokens für die HTTP-API.",
)
HOW_TO = Phrase(
    "A token lets another tool use SyncBot's HTTP API as you. `/syncbot token new NAME` makes one, "
    "and `/syncbot token read-only NAME` one that can only ask, search and read. "
    "NAME is the tool that it is for.",
    "Mit einem Token nutzt ein anderes Programm die HTTP-API von SyncBot in deinem Namen. "
    "`/syncbot token new NAME` erstellt eines, `/syncbot token read-only NAME` eines, das nur "
    "fragen, suchen und lesen kann. NAME ist das Programm, für das es gedacht ist.",
)
MADE = Phrase(
    "Here is your token {name}. Copy it now: I keep only its hash and can't show it again.",
    "Hier ist dein Token {name}. Kopiere es jetzt: Ich speichere nur seinen Hash und kann es "
    "nicht noch einmal zeigen.",
)
CAN_READ = Phrase(
    "Whoever has it can read all that you can ask me about, your private notes included.",
    "Wer es hat, kann alles lesen, wonach du mich fragen kannst, auch deine privaten Notizen.",
)
CAN_WRITE = Phrase(
    "They can also add, remove and share in your name.",
    "Außerdem lässt sich damit in deinem Namen hinzufügen, entfernen und teilen.",
)
TRY_IT = Phrase("To try it: {command}", "Zum Ausprobieren: {command}")
ASK_FOR_ADDRESS = Phrase(
    "Whoever runs SyncBot knows the API's address.",
    "Die Adresse der API kennt, wer SyncBot betreibt.",
)
YOURS = Phrase("Your tokens:", "Deine Tokens:")
READ_ONLY = Phrase("read-only", "nur lesen")
MADE_ON = Phrase("made {day}", "erstellt am {day}")
MADE_BY_OPERATOR = Phrase("made by the operator {day}", "vom Betreiber erstellt am {day}")
LAST_USED = Phrase("last used {day}", "zuletzt benutzt am {day}")
NEVER_USED = Phrase("never used", "nie benutzt")
AND_OLDER = Phrase("And older ones: {count}.", "Dazu ältere: {count}.")
REVOKE = Phrase("Revoke #{id}", "#{id} widerrufen")
REVOKED = Phrase(
    "The token {name} is revoked, and works no longer.",
    "Das Token {name} ist widerrufen und gilt nicht mehr.",
)
NO_SUCH_TOKEN = Phrase(
    "You have no such token, or it is revoked already. `/syncbot token` lists yours.",
    "Dieses Token hast du nicht, oder es ist schon widerrufen. `/syncbot token` zeigt deine.",
)
NAME_TOO_LONG = Phrase(
    "That name is too long. Use at most {most} characters.",
    "Der Name ist zu lang. Nimm höchstens {most} Zeichen.",
)
