"""What a question is about: its document, its year, its page, and its instructions."""

import pytest

from rag.index.catalog import Label
from rag.query.question import question_in
from rag.retrieval.plan import find_subject
from tests.pdfs import make_pdf

NAMES = [
    "BLUEHARBOR_2021_report.pdf",
    "BLUEHARBOR_2023_report.pdf",
    "Marsh_Kettle_2023.pdf",
    "travel-policy.pdf",
]
LABELS = [Label.of(n, name, None, 100) for n, name in enumerate(NAMES)]


@pytest.mark.parametrize(
    ("question", "documents", "certain"),
    [
        ("What was Blue Harbor's revenue in FY2021?", {0}, True),
        ("blue harbor revenue 2023", {1}, True),
        ("Blue Harbor's revenue from 2021 to 2023?", {1}, True),
        ("What did Blue Harbor earn in 2022?", {1}, True),
        ("Who audits Blue Harbor?", {0, 1}, True),
        ("Who audits M&K?", {2}, True),
        ("Is there travel insurance?", {3}, False),
    ],
)
def test_the_document_is_told_from_its_name_and_year(question, documents, certain):
    subject = find_subject(question, LABELS, None)
    assert (subject.document_ids, subject.certain) == (documents, certain)


def test_no_document_is_chosen_from_outside_the_scope_or_by_a_year_alone():
    assert find_subject("Who audits Blue Harbor?", LABELS, {2, 3}) is None
    assert find_subject("What happened in 2023?", LABELS, None) is None


@pytest.mark.parametrize(
    ("message", "text", "places", "page"),
    [
        ("What is the rent (in euros)? Round to one decimal.", "What is the rent?", (), None),
        (
            "What is the rent? Answer using the lease summary.",
            "What is the rent?",
            ("lease summary",),
            None,
        ),
        ("Hi team! Who is named on page fourteen?", "Who is named?", (), 14),
        ("We need to book a room. Thanks.", "We need to book a room.", (), None),
        (
            "Assume I am a contractor. How much holiday do I get?",
            "Assume I am a contractor. How much holiday do I get?",
            (),
            None,
        ),
        ("The printer is broken. Who fixes it?", "The printer is broken. Who fixes it?", (), None),
    ],
)
def test_instructions_are_set_apart(message, text, places, page):
    assert question_in(message)[:3] == (text, places, page)


@pytest.mark.slow
def test_the_name_chooses_the_report_and_the_rest_finds_the_page(vault, write):
    for name, year, staff in (
        ("BLUEHARBOR", 2021, 310),
        ("BLUEHARBOR", 2023, 455),
        ("KETTLE", 2021, 72),
    ):
        pages = [f"{name} {year}. Blue Harbor and Kettle publish reports in {year}."]
        pages += [f"Room {n} has a desk." for n in range(30)]
        pages[20] = f"At the end of the year we employed {staff} people."
        vault.add(write(f"{name}_{year}.pdf", make_pdf(pages)))
    [citation] = vault.ask("How many people did Blue Harbor employ in 2021?").citations
    assert (citation.document, citation.page) == ("BLUEHARBOR_2021.pdf", 21)
    assert vault.search("What is on page 9?", document="KETTLE_2021.pdf").passages[0].page == 9

    vault.add(write("memo.txt", "Blue Harbor's contact person for invoices is Ms Okafor."))
    assert "Okafor" in vault.ask("Who is the contact person for invoices at Blue Harbor?").text
