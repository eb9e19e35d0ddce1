"""The seven kinds of question, with the real local models and no language model."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import update

from rag import SyncBotError
from rag.answers import suggestions
from rag.answers.pipeline import answer
from rag.answers.request import Request
from rag.query.kinds import recognise
from rag.query.periods import period_of
from rag.store.tables import DocumentRow


def cited(vault, question, **options):
    """The cited documents, once each quote is known to be the stored text at its place."""
    result = vault.ask(question, **options)
    for each in result.citations:
        assert vault.read(each.document_id)[each.section].text[each.start : each.end] == each.quote
        assert f"[{each.n}]" in result.text
    return result, {each.document for each in result.citations}


def test_the_main_findings_come_from_across_the_named_document(team):
    result, names = cited(team, "What are the main findings from the AI survey?")
    assert names == {"survey.md"} and "62 percent" in result.text and "Overall" in result.text


def test_a_vault_s_summary_covers_every_document(team):
    assert cited(team, "Summarize this vault")[1] == {each.name for each in team.documents()}


def test_the_key_topics_come_from_every_document(sample):
    result, names = cited(sample, "What are the key topics?")
    assert len(names) == 4 and "**Passwords**" in result.text


def test_a_comparison_cites_both_sides(team):
    result, names = cited(team, "Compare the Q2 report and the Q3 report on churn")
    assert names == {"Q2-report.txt", "Q3-report.txt"} and "Revenue" not in result.text


def test_a_question_within_one_document_stays_there(team):
    result, names = cited(team, "What does the Q3 report say about churn?")
    assert names == {"Q3-report.txt"} and "3 percent" in result.text
    assert team.ask("What does the Q3 report say about welders?").status == "not_found"


def test_annotations_on_a_topic_are_found_by_meaning_too_and_counted(team):
    result, names = cited(team, "Show me all annotations about data privacy")
    assert names == {"Note by Bo", "Note by Ahmed Khan"} and "2 annotations" in result.text


def test_files_are_related_by_name_or_by_text(team):
    _, names = cited(team, "What files were uploaded related to the proposal?")
    assert names == {"bridge-proposal.txt", "budget.txt"}


def test_what_was_added_this_week_is_covered_in_pages(vault, write):
    paths = [write(f"{n}.txt", f"Pump number {n} was checked and oiled.") for n in range(23)]
    vault.add(*paths, wait=False)
    with vault._engine.db.write() as session:
        old = update(DocumentRow).filter_by(name="0.txt")
        session.execute(old.values(added_at=datetime.now(UTC) - timedelta(days=8)))
    question = "Summarize all sources added this week"
    first, names = cited(vault, question)
    second, rest = cited(vault, "more", history=[{"role": "user", "content": question}])
    assert "22 documents" in first.text and "1 to 20" in first.text and "21 to 22" in second.text
    assert names | rest == {f"{n}.txt" for n in range(1, 23)}


def test_a_day_is_the_asker_s_own(vault, write):
    vault.add(write("late.txt", "The pump was checked."), wait=False)
    with vault._engine.db.write() as session:
        session.execute(update(DocumentRow).values(added_at=datetime(2026, 3, 1, 23, tzinfo=UTC)))
    question = "Which files were added on 2026-03-02?"
    requests = (
        Request(vault._engine, vault.session().scope, question, zone=ZoneInfo(zone))
        for zone in ("Asia/Tokyo", "UTC")
    )
    assert [answer(each).answer.status for each in requests] == ["answered", "not_found"]


def test_an_exact_phrase_is_found_in_any_case_and_as_whole_words(team):
    result, names = cited(team, "Which sources and annotations mention 'neural networks'?")
    assert names == {"survey.md", "Note by Ahmed Khan on survey.md"} and "2 times" in result.text
    assert cited(team, "Which files mention 'neural networks'?", document="budget.txt")[1] == set()


def test_a_person_s_annotations_are_found_by_mention_or_name(team):
    for person in ("@U1", "Khan"):
        _, names = cited(team, f"What did {person} annotate on the AI paper?")
        assert names == {"Note by Ahmed Khan on survey.md"}
    assert "no annotations by @Zed" in team.ask("What did @Zed annotate?").text


def test_two_people_of_one_name_are_asked_about(team):
    question = "What did @Ahmed annotate?"
    asked = team.ask(question)
    assert asked.status == "not_found" and "Ahmed Ali or Ahmed Khan" in asked.text
    _, names = cited(team, "Ahmed Ali", history=[{"role": "user", "content": question}])
    assert names == {"Note by Ahmed Ali on budget.txt"}


@pytest.mark.parametrize(
    "question",
    [
        "What documents do I need for a visa?",
        "Which files are backed up?",
        "How many sources of income does the firm have?",
        "What did the board decide?",
        "List the steps to roll back",
        "What are the main causes of churn?",
    ],
)
def test_an_ordinary_question_is_not_taken_for_a_kind(question):
    assert recognise(question) is None


@pytest.mark.parametrize(
    "question",
    ["Compare cats and dogs", "What does the law say about churn?", "Summarize the moon landing"],
)
def test_without_such_a_document_it_is_an_ordinary_question(team, question):
    assert team.ask(question).style == "quoted"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("this week", "2026-03-02 to 2026-03-04"),
        ("last week", "2026-02-23 to 2026-03-01"),
        ("last month", "2026-02-01 to 2026-02-28"),
        ("in the past three days", "2026-03-02 to 2026-03-04"),
        ("since Friday", "2026-02-27 to 2026-03-04"),
        ("in December", "2025-12-01 to 2025-12-31"),
        ("yesterday", "2026-03-03"),
    ],
)
def test_periods(words, expected):
    assert str(period_of(words, date(2026, 3, 4))) == expected


def test_a_date_that_does_not_exist_is_named(team):
    with pytest.raises(SyncBotError, match="no such date"):
        team.ask("List files added on 2026-02-30")


@pytest.mark.slow
def test_every_suggestion_leads_to_an_answer(sample):
    question = "How often are laptops replaced?"
    for offered in (
        suggestions.starters(sample._engine, sample.session().scope),
        suggestions.after(sample.ask(question), question),
    ):
        assert 2 <= len(offered) <= 4
        assert all(sample.ask(choice.question).citations for choice in offered)
