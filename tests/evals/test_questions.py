import csv
import hashlib
import json
import zipfile

import pytest

from evals.data.questions import Split, select, within_own_documents, write_sheet
from evals.data.sets import questions_for, read_folder
from rag import SyncBotError
from rag.labels.questions import Evidence, Question, read_questions

GOOD = '{"id": "a", "question": "Why?", "answers": ["So"]}\n'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.jsonl", GOOD + "\n{oops", "line 3: it is not JSON"),
        ("q.jsonl", GOOD + "[1]", "line 2: it is not a JSON object"),
        ("q.jsonl", GOOD + '{"id": "b"}', 'line 2: "question" is missing'),
        ("q.jsonl", GOOD + GOOD.replace("Why", "How"), "line 2: line 1 has the id 'a' too"),
        ("q.jsonl", '{"question": "Why?"}', "line 1: the question has no answer and no document"),
        ("q.jsonl", '{"question": "?", "evidence": [{"document": "d", "pages": [0]}]}', "pages.0"),
        ("q.jsonl", "\n", "has no questions"),
        ("q.csv", "a,b\n1,2", "no header row"),
        ("q.csv", 'question,document,page\n"Two\nlines",d,1\nWhy?,d,3-May', "line 4: the page is"),
        ("q.csv", "question,answer\nWhy, then?,So", "line 2: it has more cells"),
        ("q.csv", 'question,answer\n"Why?,So\nHow?,So', 'line 2: a " is not closed'),
        ("q.csv", "question,answer,answerable\nWhy?,So,maybe", "line 2: answerable is 'maybe'"),
        ("q.csv", "question,answer,page\nWhy?,So,3", "line 2: it has a page or quote but no doc"),
        ("q.xlsx", "PK\x03\x04", "Save it as CSV"),
    ],
)
def test_a_malformed_file_names_its_line_and_cause(write, name, content, message):
    with pytest.raises(SyncBotError, match=message):
        read_questions(write(name, content))


@pytest.mark.parametrize(
    "content",
    [
        'question,answer,document,page\nWo ist Müller?,"a, b",d.pdf,3-4'.encode("utf-8-sig"),
        "sep=;\r\nQuestion;Answer;File;Pages\r\n;;;\r\nWo ist Müller?;a, b;d.pdf;3, 4".encode(
            "cp1252"
        ),
        "Title\n\npage\tfile\tquestion\tanswer\np. 3; 4\td.pdf\tWo ist Müller?\ta, b".encode(
            "utf-16"
        ),
    ],
)
def test_csv_is_read_as_spreadsheets_save_it(write, content):
    [question] = read_questions(write("q.csv", content))
    assert (question.question, question.answers) == ("Wo ist Müller?", ["a, b"])
    assert question.evidence == [Evidence(document="d.pdf", pages=[3, 4])]


def test_a_written_sheet_holds_no_formula_and_reads_back(tmp_path):
    places = [Evidence(document="@d.pdf", pages=[1, 2], quote="- x"), Evidence(document="e.md")]
    written = Question(id="1", question="=1+1", answers=["+49", "'=2"], evidence=places)
    write_sheet(tmp_path / "q.csv", [written])
    rows = csv.reader((tmp_path / "q.csv").read_text("utf-8-sig").splitlines())
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    assert [each.model_dump() for each in read_questions(tmp_path / "q.csv")] == [
        written.model_dump()
    ]


def test_the_split_goes_by_the_id_and_samples_nest():
    questions = [Question(id=str(n), question="?", answers=["a"]) for n in range(90)]
    held_out = [q for q in questions if int(hashlib.sha256(q.id.encode()).hexdigest(), 16) % 3 == 0]
    assert select(questions, Split.HELD_OUT, seed=5) == held_out
    assert select(questions, Split.TUNE) == [q for q in questions if q not in held_out]
    assert select(questions, Split.HELD_OUT, split_seed=1) != held_out
    few, more = select(questions, sample=5), select(questions, sample=20)
    assert len(few) == 5
    assert all(question in more for question in few)
    assert few != select(questions, sample=5, seed=1)


def test_meta_document_restricts_only_when_asked_for():
    question = Question(id="1", question="?", answers=["a"], meta={"document": "d.pdf"})
    assert question.document is None
    assert within_own_documents([question])[0].document == "d.pdf"


def test_a_misspelt_document_is_refused(folder):
    (folder / "questions.jsonl").unlink()
    (folder / "questions.csv").write_text("question,document\nWhy?,rule.pdf")
    with pytest.raises(SyncBotError, match=r"line 2: .* Did you mean 'rules.pdf'"):
        read_folder(folder)


def test_a_zip_s_files_keep_their_quotes(fast_models, vault, write):
    archive = write("set/docs/all.zip", b"")
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("leave.md", "You get 25 days.")
    sheet = write("set/questions.csv", "question,document,quote\nHow many?,leave.md,25 days")
    vault.add(archive, wait=False)
    for [question] in (questions_for(vault, sheet)[0], read_folder(sheet.parent).questions):
        assert question.evidence == [Evidence(document="leave.md", quote="25 days")]


def test_every_label_that_can_t_be_used_is_reported(write):
    write("set/docs/leave.md", "You get 25 days.")
    write("set/docs/corpus.jsonl", json.dumps({"_id": "d1", "text": "Text."}))
    here = {"evidence": [{"document": "leave.md"}]}
    labels = [
        {"facts": ["25 days"], **here},
        {"facts": ["30 days"], **here},
        {"facts": ["25 days"], "evidence": [{"document": "leave.md", "quote": "Six weeks."}]},
        {"facts": ["Text"], "evidence": [{"document": "d1", "quote": "Text."}]},
        {"answers": ["25 days"], "fcats": ["25"], **here},
        {"answers": ["Five weeks"], **here},
        {"answerable": False, "value": 3},
    ]
    lines = (json.dumps({"question": f"{n}?"} | each) for n, each in enumerate(labels))
    dataset = read_folder(write("set/questions.jsonl", "\n".join(lines)).parent)
    causes = ["a fact is in none", "a quote is not in", "the quote is not used", '"fcats" is not']
    causes += ["the answer does not stand", "the question is unanswerable"]
    for line, (note, cause) in enumerate(zip(dataset.notes, causes, strict=True), 2):
        assert note.startswith(f"questions.jsonl, line {line}: {cause}")
    assert dataset.questions[4].facts == [["25 days"]]


def test_a_beir_folder_gives_its_judged_queries(write):
    write("beir/corpus.jsonl", json.dumps({"_id": "d1", "text": "Text."}))
    write("beir/qrels/test.tsv", "query-id\tcorpus-id\tscore\n1\td1\t2\n1\td2\t0\n")
    queries = write("beir/queries.jsonl", '{"_id": 1, "text": "A"}\n{"_id": 2, "text": "B"}')
    dataset = read_folder(queries.parent)
    assert [(q.id, q.evidence) for q in dataset.questions] == [
        ("1", [Evidence(document="d1", grade=2)])
    ]
    assert dataset.search_only
