"""What the bot says when something is wrong with it."""

from rag.core.i18n import Phrase

WILL_ANSWER_LATER = Phrase(
    "I can't store anything right now. I'll get to your message as soon as I can again, "
    "so there is no need to repeat it.",
    "Ich kann gerade nichts speichern. Sobald es wieder geht, kümmere ich mich um deine "
    "Nachricht. Du musst sie nicht wiederholen.",
)
NOT_DONE = Phrase(
    "I can't store anything right now, so that has not been done. Please try again later.",
    "Ich kann gerade nichts speichern, deshalb ist das nicht erledigt. Bitte versuch es später "
    "noch einmal.",
)

STORAGE_FAILS = Phrase(
    "I can't use my database, so I can't answer. Once it works, I'll answer what I missed.",
    "Ich kann meine Datenbank nicht nutzen und deshalb nicht antworten. Sobald sie wieder geht, "
    "beantworte ich, was ich verpasst habe.",
)
DISK_IS_LOW = Phrase("A disk is nearly full.", "Eine Festplatte ist fast voll.")
BACKUP_FAILED = Phrase(
    "The nightly backup failed. I'll try again every hour.",
    "Die nächtliche Sicherung ist fehlgeschlagen. Ich versuche es jede Stunde erneut.",
)
JOBS_ARE_STUCK = Phrase(
    "Work is stuck. `syncbot jobs` lists it.",
    "Aufträge hängen fest. `syncbot jobs` listet sie auf.",
)
JOB_SET_ASIDE = Phrase(
    "A job kept failing and was set aside. `syncbot jobs` shows it, and "
    "`syncbot jobs retry all` tries again.",
    "Ein Auftrag ist immer wieder gescheitert und wurde zurückgestellt. `syncbot jobs` zeigt ihn, "
    "und `syncbot jobs retry all` versucht es erneut.",
)
SERVICE_FAILS = Phrase(
    "A service that I use is failing. I do what I can without it, and go back to it by myself.",
    "Ein Dienst, den ich nutze, fällt aus. Ich tue, was ohne ihn geht, und kehre von selbst zu "
    "ihm zurück.",
)
ONLY_ONCE = Phrase(
    "I won't write again while this lasts. `syncbot doctor` shows how things stand.",
    "Solange das anhält, schreibe ich nicht noch einmal. `syncbot doctor` zeigt den Stand.",
)
