"""Quoted answers, with the real models."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag import Library
from rag.answers.quoted.quotes import MAX_QUOTE, quote_around, ticked_for, ticked_instead
from rag.core import phrases
from rag.core.people import Person
from rag.core.text.units import Span, units
from rag.learning import verified
from rag.query.question import parts_of
from rag.sample import SAMPLE_DOCS
from tests.pdfs import make_pdf


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    isolated = {
        "syncbot_database_url": None,
        "co_api_key": None,
        "llm_model": None,
        "llm_provider": None,
    }
    with Library(tmp_path_factory.mktemp("home"), **isolated) as library:
        vault = library.vault("sample", create=True)
        vault.add(SAMPLE_DOCS)
        with vault.batch():
            yield vault


def bolded(citation):
    return citation.quote[slice(*citation.highlight)]


@pytest.mark.parametrize(
    ("question", "source", "words"),
    [
        ("How long is the probation period?", "handbook.pdf, p. 8", "four months"),
        ("What is the hotel limit in Leipzig?", "handbook.pdf, p. 5", "120 euros"),
        ("How much memory does the Bench 14 have?", "it-guide.md, Laptops", "32 GB"),
        ("Why are there no releases in September?", "release-process.md, Schedule", "harvest"),
        ("How much PTO do I get?", "handbook.pdf, p. 4", "28 days"),
    ],
)
def test_the_answering_words_are_bold_in_a_verbatim_quote(sample, question, source, words):
    answer = sample.ask(question)
    [citation] = answer.citations
    assert citation.source == source and words in bolded(citation)
    assert f"**{bolded(citation)}**" in answer.text and answer.text.endswith("[1]")
    section = sample.read(citation.document)[citation.section]
    assert section.text[citation.start : citation.end] == citation.quote


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("What can the learning budget be spent on?", "books and online", "professional exams"),
        ("What should I do if my laptop is stolen?", "1. Call", "3. File a police report"),
        ("Can I bring my dog?", "Dogs are welcome", "the kitchen."),
    ],
)
def test_a_list_or_a_question_s_answer_is_quoted_whole(sample, question, first, last):
    [citation] = sample.ask(question).citations
    assert first in citation.quote and last in citation.quote


def test_a_row_comes_with_its_header(sample):
    [citation] = sample.ask("What is the daily limit for meals in Porto?").citations
    assert citation.quote == "Porto\t110 euros\t30 euros"
    assert citation.table_header == "City\tHotel per night\tMeals per day"


def test_a_quote_for_a_sum_says_that_nothing_was_calculated(vault, write):
    vault.add(write("a.txt", "The old boiler cost 4,000 euros. The new boiler cost 6,000 euros."))
    plain = vault.ask("How much did the new boiler cost?")
    reckoned = vault.ask("how much did the new boiler cost compared to the old boiler")
    assert (plain.notices, reckoned.notices) == ([], [phrases.NOT_WORKED_OUT.filled()])


HANDBOOK = """# Handbook

## Career levels

We have three levels:

- Junior
- Senior
- Principal

## Receipts

Send receipts to the finance team within 30 days, with [the claim form](https://example.org/claim).

## Paid family leave in Colorado

Staff in Colorado get 12 weeks of paid family leave.

## Vacation

Everyone gets 20 vacation days a year.

## The depot

The depot is beside the station. Its door has a ramp for wheelchairs.
"""


@pytest.fixture(scope="module")
def handbook(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handbook")
    (folder / "handbook.md").write_text(HANDBOOK)
    with Library(folder / "home", syncbot_database_url=None, llm_model=None) as library:
        vault = library.vault("handbook", create=True)
        vault.add(folder / "handbook.md")
        with vault.batch():
            yield vault


def test_a_lead_in_comes_with_its_list_under_its_heading(handbook):
    text = handbook.ask("what are the career levels").text
    assert text.startswith("*Handbook > Career levels*\n") and "• Principal" in text


def test_a_typo_is_mended_and_said_and_an_address_shows_only_when_asked_for(handbook):
    answer = handbook.ask("where do i send reciepts")
    assert "finance team" in answer.text and "example.org" not in answer.text
    assert answer.notices == ["I read “reciepts” as “receipts”."]
    assert "**https://example.org/claim**" in handbook.ask("link to the claim form").text


@pytest.mark.parametrize("place", ["new york", "New York", "Quilbury", "quilbury"])
def test_another_place_s_figure_is_no_answer(handbook, place):
    assert handbook.ask(f"paid family leave in {place}").status == "not_found"
    assert "12 weeks" in handbook.ask("paid family leave in colorado").text


@pytest.mark.parametrize(
    "message", ["help", "good morning :)", "what can u do", "cheers!", "Was kannst du so?"]
)
def test_small_talk_is_not_searched(handbook, message):
    answer = handbook.ask(message)
    assert (answer.status, answer.citations, answer.closest) == ("answered", [], [])


def test_a_question_among_small_talk_is_answered(handbook):
    assert "20 vacation days" in handbook.ask(
        "morning! need help, how many vacation days"
    ).text.replace("*", "")
    assert "handbook.md" in handbook.ask("could i have a rundown of what this vault holds").text


def test_sources_that_disagree_are_both_shown_and_an_official_one_leads(handbook):
    note = handbook.annotate("We get 35 vacation days.", author="Bo")
    try:
        answer = handbook.ask("how many vacation days do we get")
        assert [each.kind for each in answer.citations] == ["file", "annotation"]
        assert "give different figures" in answer.notices[0]
        handbook.mark_official(note.id)
        first, second = handbook.ask("how many vacation days do we get").citations
        assert first.official and "35" in first.quote and "20" in second.quote
    finally:
        handbook.remove(note.id)


def test_answers_go_on_while_the_judge_cannot_be_had(write, tmp_path, caplog):
    with Library(judge_model=str(tmp_path)) as library:
        vault = library.vault("house", create=True)
        vault.add(write("a.txt", "The boiler is serviced by Warmhaus."))
        assert "**Warmhaus**" in vault.ask("Who services the boiler?").text
        assert vault.ask("When was the boiler installed?").status == "not_found"
    assert caplog.text.count("not double-checked") == 1


@pytest.mark.parametrize(
    "question", ["What is the capital of Peru?", "Who is the CEO?", "Is there a gym?", "???"]
)
def test_what_is_not_there_is_declined(sample, question):
    answer = sample.ask(question)
    assert (answer.status, answer.citations) == ("not_found", [])
    assert all(near.highlight is None for near in answer.closest)


@pytest.mark.parametrize(
    "question",
    [
        "Who supplies the copper, and when does the lease end?",
        "Who supplies the copper? When does the lease end?",
        "What are the copper supplier and the lease end date?",
    ],
)
def test_two_facts_on_two_pages_get_two_citations(vault, write, question):
    pages = [f"Room {n} is painted and has a desk." for n in range(1, 33)]
    pages[6] = "Our supplier of copper is Norrmetall."
    pages[30] = "The lease of the warehouse ends on 30 June 2031."
    vault.add(write("report.pdf", make_pdf(pages)))
    answer = vault.ask(question)
    assert [(citation.n, citation.page) for citation in answer.citations] == [(1, 7), (2, 31)]


@pytest.mark.parametrize("question", ["What's the York office address?", "york office address"])
def test_careful_typing_does_not_cost_an_answer_that_stands_in_loose_lines(vault, write, question):
    lines = "Unit 4  \nMill Yard  \nYork  \nYO1 7HH"
    text = f"# York office\n\n{lines}\n\nThere is a guide to the York office on the shared drive."
    vault.add(write("york.md", text), SAMPLE_DOCS / "it-guide.md")
    assert "Mill Yard" in vault.ask(question).text


def test_a_link_shows_as_its_label_in_bold_and_in_brackets(vault, write):
    text = (
        "# Standup\n\nThe notes are copied into a [Notion](https://example.com/a_(b)) document "
        "(ask the [office](https://example.com/office))."
    )
    vault.add(write("standup.md", text))
    shown = vault.ask("where do the standup notes go").text
    assert "http" not in shown and "**" in shown  # which label is bold differs by processor
    assert "a Notion document (ask the office)." in shown.replace("**", "")


def test_an_earlier_list_s_lead_in_is_no_heading_of_a_later_paragraph(vault, write):
    checks = "".join(f"- Does it pass check {n}, and is that worth the time?\n" for n in range(11))
    rule = "Each new library is approved by the platform team, who review it on Thursdays."
    text = f"# Libraries\n\n## Adding one\n\nFirst ask yourself these:\n\n{checks}\n{rule}"
    vault.add(write("libraries.md", text))
    [citation] = vault.ask("who approves a new library").citations
    assert (citation.path, citation.quote) == ("Libraries > Adding one", rule)


def test_the_unanswered_half_of_a_question_is_named(sample):
    answer = sample.ask("How long is the probation period, and what is the capital of Peru?")
    assert len(answer.citations) == 1
    assert answer.notices == ["Nothing found for: What is the capital of Peru?"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("When and where was the firm founded?", None),
        ("What is the budget for research and development?", None),
        ("What is the difference between a vault and a channel?", None),
        (
            "Where is Acme based and when was it founded?",
            ["Where is Acme based?", "When was Acme founded?"],
        ),
    ],
)
def test_a_question_is_taken_apart_only_if_it_asks_for_two_things(question, expected):
    assert parts_of(question, ["Research and development costs a lot."]) == (expected or [question])


def test_the_threshold_is_the_vault_s_own(vault, write):
    vault.add(write("a.txt", "The boiler is serviced by Warmhaus."))
    assert vault.ask("Who services the boiler?").status == "answered"
    vault.configure(answer_threshold=1)
    answer = vault.ask("Who services the boiler?")
    assert answer.status == "not_found" and "Warmhaus" in answer.closest[0].quote


@pytest.mark.slow
def test_german_is_answered_and_declined_without_the_english_models(vault, write, monkeypatch):
    text = "Die Heizung wird im Oktober von der Firma Warmhaus gewartet.\n\nDer Aufzug ist neu."
    vault.add(write("haus.txt", text), wait=False)
    for model in ("reader", "cross_encoder"):
        monkeypatch.setattr(vault._engine.models, model, None)
    assert "Warmhaus" in vault.ask("Wann wird die Heizung gewartet?").citations[0].quote
    assert vault.ask("Wer hat den Aufzug in Lima erfunden?").status == "not_found"


KITCHEN = (
    "Die Küche wird jeden Freitag gereinigt, und das Geschirr muss vorher aus der Spüle sein. "
    "Das Mittagessen kostet für die Angestellten vier Euro. "
    "Der Aufzug ist seit dem Sommer neu und fährt auch in den Keller."
)


@pytest.mark.slow
def test_a_german_sentence_is_picked_by_its_meaning(vault, write):
    vault.configure(embedding_model=vault.embedding_model)  # spares a download
    vault.add(write("haus.txt", KITCHEN))
    [cited] = vault.ask("How much does lunch cost?").citations
    assert cited.quote == "Das Mittagessen kostet für die Angestellten vier Euro."
    assert vault.ask("Wie hoch ist das Weihnachtsgeld?").status == "not_found"


def test_german_goes_by_its_words_while_its_reranker_cannot_be_had(write, tmp_path, caplog):
    with Library(multilingual_rerank_model=str(tmp_path)) as library:
        vault = library.vault("haus", create=True)
        vault.add(write("haus.txt", KITCHEN), wait=False)
        assert "Freitag" in vault.ask("Wann wird die Küche gereinigt?").citations[0].quote
        assert vault.ask("Wer hat das Telefon erfunden?").status == "not_found"
    assert caplog.text.count("is not reranked for now") == 1


def test_a_letterhead_that_repeats_the_question_is_no_answer(vault, write):
    vault.add(write("report.txt", "WARMHAUS\tBOILERS\tLIMITED\n\nThe year was mild."))
    answer = vault.ask("Who are the bankers of Warmhaus Boilers Limited?")
    assert answer.status == "not_found"
    assert not any("LIMITED" in each.quote for each in answer.closest)


@given(
    st.lists(
        st.sampled_from(["word ", "It ends. ", "So:\n", "- item\n", "a\tb\n", "\n\n", "x" * 150]),
        min_size=1,
        max_size=60,
    ),
    st.data(),
)
def test_a_quote_is_never_too_long_and_holds_the_answer(pieces, data):
    text = "Start " + "".join(pieces).strip()
    unit = data.draw(st.sampled_from(units(text)))
    answer = Span(unit.start, min(unit.end, unit.start + 20))
    quote = quote_around(text, answer)
    assert quote.start <= answer.start < quote.end <= quote.start + MAX_QUOTE


@pytest.mark.parametrize(
    ("answered", "same", "other"),
    [
        ("How do I import contacts?", "how do i improt contacts", "How do I export contacts?"),
        (
            "How do I copy data from staging to production?",
            "hi, how do I copy the data from staging to production please",
            "How do I copy data from production to staging?",
        ),
        ("What is the minimum order value?", "what minimum order value", "Maximum order value?"),
    ],
)
def test_a_verified_answer_is_only_pointed_to_for_a_similar_question(
    library, vault, answered, same, other
):
    reply = verified.Reply("See the blue folder.", Person("T1", "U1"), "cy", "C1", "1.0", None)
    verified.save(library._engine, vault._id, answered, reply)
    assert vault.ask(same).citations[0].quote == reply.text
    answer = vault.ask(other)
    assert (answer.status, answer.citations) == ("not_found", [])
    assert [(each.path, each.quote) for each in answer.closest] == [(answered, reply.text)]
    assert vault.ask("Who waters the plants?").closest == []


@pytest.mark.parametrize(
    ("text", "guess", "answer"),
    [
        ("Decision: ☐ Approved ☑ Rejected ☐ Deferred", "Approved", "Rejected"),
        ("Insured: Yes ☐ No ☒", "Yes", "No"),
        ("Send by\n☐ Courier\n☑ Post", "Courier", "Post"),
        ("Priority: ☐ High ☐ Low", "High", None),
        ("Days: ☑ Monday ☐ Tuesday ☑ Friday", "Tuesday", None),
        ("☑ Sign\n☐ Send the form to the office by Friday", "Friday", "Friday"),
        ("Tea\t2\t☐\t☑", "2", "2"),
        ("It is due in May.", "May", "May"),
    ],
)
def test_an_option_that_is_not_ticked_is_never_the_answer(text, guess, answer):
    start = text.index(guess)
    words = ticked_instead(text, Span(0, len(text)), Span(start, start + len(guess)))
    assert (words and words.of(text)) == answer


@pytest.mark.parametrize(
    ("question", "answer"),
    [("What is the pass type?", "Month"), ("Is it insured?", "No"), ("Send by what?", "Post")],
)
def test_a_field_that_is_asked_for_gives_its_ticked_option(question, answer):
    text = "Visit\n\nPass type: ☐ Day ☑ Month\nInsured? Yes ☐ No ☑\n\nSend by\n\n☐ Van\n☑ Post"
    whole = Span(0, len(text))
    assert ticked_for(question, text, whole)[1].of(text) == answer
    assert ticked_for("Who visits?", text, whole) is None


def test_words_that_were_run_together_are_read_as_the_vault_writes_them(vault, write):
    vault.add(write("a.txt", "The on-call engineer leads every SEV-1 incident."))
    answer = vault.ask("who leads a sev1, is it the oncall")
    assert "on-call engineer" in answer.text.replace("*", "")
    assert answer.notices[:2] == ["I read “sev1” as “sev-1”.", "I read “oncall” as “on-call”."]
