"""What the bot says about votes, experts, verified answers and the digest."""

from rag.core.i18n import Noun, Phrase

HELP = Phrase(
    "`/syncbot digest` shows owners the last week's open questions; add `off` or `on` for the "
    "weekly message.\n`/syncbot feedback` sends owners the votes as a question set.",
    "`/syncbot digest` zeigt Eigentümer:innen die offenen Fragen der letzten Woche; mit `off` oder "
    "`on` schaltest du die wöchentliche Nachricht.\n`/syncbot feedback` schickt ihnen die "
    "Bewertungen als Fragenkatalog.",
)

THANKS = Phrase("Thanks for the feedback.", "Danke für die Rückmeldung.")
NOT_YOURS_TO_RATE = Phrase(
    "Only whoever asked can rate this answer.", "Diese Antwort kann nur bewerten, wer gefragt hat."
)
SORRY = Phrase(
    "Sorry about that. The vault's owners will see it in their digest, without your name.",
    "Das tut mir leid. Die Eigentümer:innen sehen es im Wochenbericht, ohne deinen Namen.",
)
SORRY_IN_PRIVATE = Phrase(
    "Sorry about that. Nobody is told of your vote.",
    "Das tut mir leid. Niemand erfährt von deiner Bewertung.",
)
SAY_WHY = Phrase("Say why", "Grund angeben")
WHAT_WAS_WRONG = Phrase("What was wrong?", "Was war falsch?")
SEND = Phrase("Send", "Senden")
ANSWER_GONE = Phrase(
    "That question has since been deleted or cleared.", "Diese Frage wurde inzwischen gelöscht."
)

ASK_A_PERSON = Phrase("Ask a person", "Einen Menschen fragen")
CAN_YOU_HELP = Phrase(
    "{experts}, can you help {name} with this?", "{experts}, {name} braucht hier Hilfe."
)
THEN_SAVE = Phrase(
    "Reply in this thread. One click then keeps your reply as a verified answer.",
    "Antworte in diesem Thread. Ein Klick speichert deine Antwort dann als geprüfte Antwort.",
)
ALREADY_ASKED = Phrase(
    "The experts have already been asked in this thread.",
    "Die Fachleute wurden in diesem Thread schon gefragt.",
)
NO_EXPERT_HERE = Phrase(
    "Nobody else here is an expert or owner of this channel's vaults. An owner can name experts "
    "in my Home tab; they have to be in this channel.",
    "Hier ist sonst niemand Expert:in oder Eigentümer:in der Vaults dieses Channels. "
    "Fachleute benennst du in meinem Home-Tab; sie müssen in diesem Channel sein.",
)
SAVE_AS_VERIFIED = Phrase("Save as verified answer", "Als geprüfte Antwort speichern")
SAVE_MY_REPLY = Phrase("Save my reply as verified", "Meine Antwort speichern")
OFFER_TO_SAVE = Phrase(
    "Is your reply the answer to “{question}”? Once it is saved, I cite it with your name.",
    "Ist das deine Antwort auf „{question}“? Gespeichert zitiere ich sie mit deinem Namen.",
)
YOUR_REPLY = Phrase("your reply", "deine Antwort")
EXPERTS_ONLY = Phrase(
    "Only a vault's experts and owners can verify an answer. To keep this thread, use the "
    "shortcut “Save thread to vault”.",
    "Nur die Fachleute und Eigentümer:innen eines Vaults können Antworten bestätigen. Den Thread "
    "sicherst du mit dem Shortcut „Save thread to vault“.",
)
REPLY_FIRST = Phrase(
    "Write your answer in this thread first, then press the button.",
    "Schreib zuerst deine Antwort in diesen Thread, und drück dann den Button.",
)
SAVED = Phrase(
    "Saved to {vault} as a verified answer:", "In {vault} als geprüfte Antwort gespeichert:"
)
AFTER_SAVING = Phrase(
    "It follows your message if you edit or delete that. On {date} I will ask if it still holds.",
    "Sie folgt deiner Nachricht, wenn du sie änderst oder löschst. Am {date} frage ich, ob sie "
    "noch gilt.",
)

IS_IT_STILL_RIGHT = Phrase(
    "A verified answer in {vault} is due for review. Does it still hold?",
    "Eine geprüfte Antwort in {vault} steht zur Prüfung an. Gilt sie noch?",
)
STILL_RIGHT = Phrase("Still right", "Gilt noch")
CHANGE = Phrase("Change", "Ändern")
REMOVE = Phrase("Remove", "Entfernen")
THE_ANSWER = Phrase("Verified answer", "Geprüfte Antwort")
SAVE = Phrase("Save", "Speichern")
TOO_LONG_TO_CHANGE = Phrase(
    "This answer is too long for Slack's form. Edit your message in the thread instead.",
    "Diese Antwort ist zu lang für Slacks Formular. Bearbeite deine Nachricht im Thread.",
)
CONFIRMED = Phrase(
    "Thanks. The answer to “{question}” holds until its next review on {date}.",
    "Danke. Die Antwort auf „{question}“ gilt bis zur nächsten Prüfung am {date}.",
)
REMOVED = Phrase("The verified answer has been removed.", "Die geprüfte Antwort wurde entfernt.")

QUESTIONS = Noun(Phrase("question", "Frage"), Phrase("questions", "Fragen"))
DIGEST = Phrase(
    "{vault}, {since} to {until}: {questions} in its channels.",
    "{vault}, {since} bis {until}: {questions} in den Channels.",
)
UNANSWERED = Phrase("Unanswered, by topic", "Unbeantwortet, nach Thema")
VOTED_DOWN = Phrase("Voted down", "Negativ bewertet")
FAILING = Phrase("Sources that fail", "Quellen mit Fehlern")
STALE = Phrase("Sources that are stale", "Veraltete Quellen")
OVERDUE = Phrase("Verified answers past their review", "Geprüfte Antworten, überfällig")
ALSO = Phrase("also: ", "auch: ")
LAST_READ = Phrase("last read on {date}", "zuletzt gelesen am {date}")
NEVER_READ = Phrase("never read", "nie gelesen")
AND_MORE = Phrase("and {count} more", "und {count} weitere")
WHAT_TO_DO = Phrase(
    "To close a gap, add a document, or open the question and press “Ask a person”. "
    "`/syncbot digest off` stops these messages.",
    "Eine Lücke schließt du mit einem Dokument, oder mit „Einen Menschen fragen“ unter der Frage. "
    "`/syncbot digest off` beendet diese Nachrichten.",
)
NO_NEWS = Phrase(
    "Nothing in your vaults needs your attention from the last seven days.",
    "Aus den letzten sieben Tagen braucht in deinen Vaults nichts deine Aufmerksamkeit.",
)
OWN_NO_VAULT = Phrase(
    "This is for a vault's owners, and you own none. `/syncbot status` names them.",
    "Das ist für Eigentümer:innen, und dir gehört kein Vault. `/syncbot status` nennt sie.",
)
DIGEST_OFF = Phrase(
    "You get no more weekly digests. `/syncbot digest on` brings them back.",
    "Du bekommst keine Wochenberichte mehr. `/syncbot digest on` schaltet sie wieder ein.",
)
DIGEST_ON = Phrase(
    "You get a digest on Mondays, when there is something to report.",
    "Du bekommst montags einen Bericht, wenn es etwas zu berichten gibt.",
)
HOW_TO_DIGEST = Phrase(
    "Write `/syncbot digest`, `/syncbot digest off` or `/syncbot digest on`.",
    "Schreib `/syncbot digest`, `/syncbot digest off` oder `/syncbot digest on`.",
)
MORE_VAULTS = Phrase(
    "{count} quieter vaults are left out.", "{count} ruhigere Vaults sind ausgelassen."
)
FEEDBACK_FOLLOWS = Phrase(
    "The questions follow by direct message.", "Die Fragen folgen als Direktnachricht."
)
FEEDBACK = Phrase(
    "{vault}: {questions} with a thumbs up or a verified answer. `syncbot-eval run FILE --vault "
    "NAME` and the notebooks read this file.",
    "{vault}: {questions} mit Daumen hoch oder geprüfter Antwort. `syncbot-eval run FILE --vault "
    "NAME` und die Notebooks lesen diese Datei.",
)
NO_FEEDBACK = Phrase(
    "{vault} has no question with a thumbs up or a verified answer yet.",
    "In {vault} gibt es noch keine Frage mit Daumen hoch oder geprüfter Antwort.",
)
