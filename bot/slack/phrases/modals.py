"""What every modal may say."""

from rag.core.i18n import Phrase

CANCEL = Phrase("Cancel", "Abbrechen")
CLOSE = Phrase("Close", "Schließen")
SAVE = Phrase("Save", "Speichern")
DONE = Phrase("Done.", "Erledigt.")
ONE_MOMENT = Phrase("One moment…", "Einen Moment…")
TOO_LONG_TO_SHOW = Phrase(
    "The rest is too long to show here.", "Der Rest ist zu lang, um ihn hier zu zeigen."
)
MODAL_DID_NOT_OPEN = Phrase(
    "Slack didn't let me open the window in time. Press the button again.",
    "Slack hat mich das Fenster nicht rechtzeitig öffnen lassen. Drück den Knopf noch einmal.",
)
FORM_NOT_SAVED = Phrase(
    "The form that you just sent was not saved.", "Das Formular von eben wurde nicht gespeichert."
)
