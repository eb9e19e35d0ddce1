import json

from evals.data.questions import Split
from evals.data.sets import read_folder
from evals.matches import measure_matching
from rag.notes import inquiries


def test_matching_is_scored_for_held_and_unheld_paragraphs(fast_models, write, monkeypatch):
    records = [{"_id": f"d{n}", "text": f"The zork{n} has the blarg{n}."} for n in range(12)]
    questions = [
        {"id": n, "question": f"zork{n} blarg{n}?", "evidence": [{"document": f"d{n}"}]}
        for n in range(12)
    ]
    write("docs/corpus.jsonl", "\n".join(map(json.dumps, records)))
    dataset = read_folder(write("questions.jsonl", "\n".join(map(json.dumps, questions))).parent)

    figures = measure_matching(dataset, Split.ALL, 5, None)
    right, bothered = figures["right_owner_asked"], figures["anyone_bothered"]
    assert (right.value, bothered.value, right.n + bothered.n) == (1, 0, 12)
    monkeypatch.setattr(inquiries, "THRESHOLD", 1.1)
    assert measure_matching(dataset, Split.ALL, 5, None)["right_owner_asked"].value == 0
