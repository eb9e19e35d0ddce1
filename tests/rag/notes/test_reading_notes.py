"""What is taken for a note, and where it is cut."""

from hypothesis import given
from hypothesis import strategies as st

from rag.core.settings import Settings
from rag.models.registry import Models
from rag.notes.pieces import of_message, of_section
from rag.query import intent

NOTES = [
    "Remember: wifi Tulip-2291",
    "can you remember that the van key is in my drawer?",
    "The alarm code is 1234. Please remember that!",
    "the printer only works with the PCL6 driver",
    "Tom is allergic to peanuts",
    "wifi password: hunter2",
    "I parked the van behind the warehouse",
    "When the alarm rings, call Securitas.",
    "Do not restart fin-02 during the day.",
    "Our docs moved to https://wiki.example.com/view?id=4",
    "Merk dir: Türcode 4711",
    "Der Schlüssel liegt im Keller",
]
SEARCHES = [
    "What is the door code",
    "hi, the door code is what again?",
    "door code",
    "parental leave policy 2024",
    "notice period for contractors in Germany",
    "Remember when we chose Postgres?",
    "Summarize handbook.pdf",
    "tell me who services the boiler",
    "I need the wifi password",
    "does anyone know where the key is",
    "and for contractors",
    "thanks, that is great",
    "note taking policy",
    "Wo liegt der Schlüssel",
    "Zeig mir die Urlaubsregelung",
    "remember",
    "need to know the parental leave policy",
    "someone took my charger, what do i do",
]
CUTS = [
    "The door code is 4711.|I am getting divorced.",
    "door code is 4711.|also my mum is in hospital",
    "The door code is 4711|and by the way I'm pregnant",
    "The door code is 4711|and my salary is 90k",
    "The door code is 4711|but I will be away for chemo",
    "The door code is 4711|and the safe code is 9090",
    "The door code is 4711.|It is also my bank PIN.",
    "The door code is 4711.|She is having an affair with Tom.",
    "Door: 4711\n|Safe: 9090",
    "Der Türcode ist 4711.|Übrigens lasse ich mich scheiden.",
    "The door code is 4711. It changes every month.",
    "Ask Dr. Ng, e.g. about salt and pepper.",
    "To reset it:\n1. Hold the button.\n2. Wait ten seconds.",
]


def test_statements_are_notes_and_questions_commands_and_keywords_are_not():
    models = Models(Settings())
    assert [text for text in NOTES if not intent.note_in(models, text)] == []
    assert [text for text in SEARCHES if intent.note_in(models, text)] == []
    assert intent.note_in(models, "Please remember that the key is here") == "the key is here"


def test_a_message_is_cut_where_its_subject_changes():
    for marked in CUTS:
        pieces = of_message(marked.replace("|", " "), None)
        assert pieces == [piece.strip() for piece in marked.split("|")]


@given(st.lists(st.sampled_from([*"a.,;:\n\t 7-", "I ", "It ", " and my ", "word", "btw", "\n\n"])))
def test_pieces_never_overlap_and_lose_no_word(bits):
    text = "".join(bits)
    for pieces in (of_message(text, None), [s.of(text) for s in of_section(text)]):
        assert [*filter(str.isalnum, "".join(pieces))] == [*filter(str.isalnum, text)]
