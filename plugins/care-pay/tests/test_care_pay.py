"""Every tariff amount here is made up."""

import os
from datetime import date
from decimal import Decimal

import pytest

pytest.importorskip("care_pay", reason="the plug-in is not installed")

from care_pay.net import Employee, contributions, net_pay, taxes

from rag import Library, SyncBotError
from rag.access import rows
from rag.answers.written.evidence import as_written
from rag.tools import forms
from rag.tools.registry import find_tool

TABLES = """Made-up figures, for tests only.

TVöD-P, gültig 2025

| Gruppe | Stufe 1 | Stufe 2 | Stufe 3 |
|---|---|---|---|
| P 7 | - | 2.000,00 | 2.100,00 |

TVöD-P, gültig vom 1.1.2026 bis 30.4.2027

| Gruppe | 1 | 2 | 3 |
|---|---|---|---|
| P 8 | - | 4.000,00 | 4.100,00 |
| P 7 | - | 3.000,00 | 3.900,00 € |

TVöD-P, gültig ab 1.5.2027

| Gruppe | 1 | 2 | 3 |
|---|---|---|---|
| P 7 | - | 3.050,00 | 3.950,00 |
"""
SINGLE = {"tax_class": 1, "church_tax": False, "children": 0, "state": "Hessen", "birth_year": 1990}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Fills in a tool's form from one message, and runs it."""
    for name in [name for name in os.environ if name.startswith(("SYNCBOT_", "EMBEDDING_"))]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "made-up.md").write_text(TABLES, encoding="utf-8")
    (tmp_path / "made-up-tv-l-2026.csv").write_text("EG,Step 1,Step 2\n9a,1111.10,2222.20\n")

    def run_form(name, message):
        engine, scope = vault._engine, vault.session().scope
        tool = find_tool(engine, scope, name)
        form, problems = forms.take(tool, forms.start(tool), message)
        assert not problems
        return as_written(engine, scope, forms.run(engine, scope, form, today=date(2026, 3, 2)))

    with Library(tmp_path / "home") as library:
        vault = library.vault("pay", create=True)
        vault.add("made-up.md", "made-up-tv-l-2026.csv", wait=False)
        list(rows.store_missing(vault._engine.db, vault._id))  # the part of indexing that it needs
        vault.configure(tools="tariff_pay,net_pay")
        yield run_form


def test_the_right_years_row_is_cited_and_scaled_to_part_time(run):
    written = run("tariff_pay", "tvöd, group p7, step 3, year 2026, weekly hours 30")
    assert "is 3,900.00 euros a month. [1]" in written.text
    assert "3,000.00 euros a month (3,900.00 × 30 / 39)" in written.text
    assert [each.quote for each in written.citations] == ["P 7\t-\t3.000,00\t3.900,00 €"]


def test_a_sheet_is_known_by_its_file_name(run):
    written = run("tariff_pay", "TV-L, group: E 9a, step: 2, year: 2026")
    assert "2,222.20 euros" in written.text
    assert written.citations[0].source == "made-up-tv-l-2026.csv, row 2"


def test_two_tables_for_one_year_are_both_given(run):
    written = run("tariff_pay", "TVöD, group P 7, step 2, year 2027")
    assert "3,000.00 euros" in written.text and "3,050.00 euros a month (TVöD-P" in written.text


@pytest.mark.parametrize("rest", ["AVR, step 2, year 2026", "TVöD, step 1, year 2026"])
def test_what_no_table_says_is_not_guessed(run, rest):
    with pytest.raises(SyncBotError, match="add the table"):
        run("tariff_pay", f"group P 7, {rest}")


def test_net_pay_agrees_with_the_statute_worked_through(run):
    # 60,000 a year, less 1,266 of flat allowances and 20.15% for insurance, is 46,644 taxable.
    # The income tax act's formula (section 32a) for that zone in 2026:
    z = Decimal(46_644 - 17_799) / 10_000
    wage_tax = Decimal(int((Decimal("173.10") * z + 2397) * z + Decimal("1034.87"))) / 12
    insurance = 5000 * Decimal("0.2175")  # 8.75% health, 2.4% care, 9.3% pension, 1.3% jobless
    message = "5.000 €, tax class 1, church tax no, children 0, Hessen, birth year 1990"
    assert f"about {5000 - wage_tax - insurance:,.2f} euros" in run("net_pay", message).text


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"gross": 10_000}, ["508.59", "139.50", "785.85", "109.85"]),  # at both ceilings
        (
            {"gross": 4000, "children": 3, "state": "Sachsen"},
            ["350.00", "72.00", "372.00", "52.00"],
        ),
        (
            {"gross": 4000, "birth_year": 2006, "health_add_on": 2},
            ["332.00", "72.00", "372.00", "52.00"],
        ),
        # Halfway through the transition zone, the base is half of 2,000.
        ({"gross": "1301.50", "children": 1}, ["87.50", "18.00", "93.00", "13.00"]),
    ],
)
def test_contributions(changes, expected):
    assert list(map(str, contributions(Employee(**SINGLE | changes)).values())) == expected


@pytest.mark.parametrize(("state", "rate"), [("Bayern", "0.08"), ("Hessen", "0.09")])
def test_church_tax_goes_by_the_state(state, rate):
    member = Employee(**SINGLE | {"gross": 4000, "church_tax": True, "state": state})
    wage_tax, _, church_tax = taxes(member).values()
    assert abs(church_tax - wage_tax * Decimal(rate)) < Decimal("0.01")


def test_a_minijob_is_declined():
    with pytest.raises(SyncBotError, match="Minijob"):
        net_pay(None, Employee(gross=500, **SINGLE))
