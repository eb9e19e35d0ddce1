from decimal import Decimal
from importlib.metadata import EntryPoint
from typing import Literal

import pytest
from pydantic import BaseModel

from rag.answers.written.composer import MOST_TOOL_ROUNDS
from rag.answers.written.evidence import as_written
from rag.core.errors import ModelError, SyncBotError
from rag.tools import forms, registry
from rag.tools.base import Tool, ToolResult
from rag.tools.calculator import evaluate
from rag.tools.registry import check_installed, enabled_tools
from tests.standins.llm_desk import TODAY


class Trip(BaseModel):
    city: Literal["London", "Leipzig"]
    nights: int
    breakfast: bool = False


def hotel_budget(context, trip):
    row, _ = context.rows(trip.city)[0]
    limit = int(row.text.split()[1])
    lines = [f"The hotel budget is {limit * trip.nights} euros.", f"Each night is {limit} euros."]
    return ToolResult("\n".join([*lines, f"The tip is {limit // trip.nights} euros."]), [row])


TRIP = Tool("trip", "The hotel budget for a trip.", Trip, hotel_budget)


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    class Installed:
        load = staticmethod(lambda: TRIP)

    broken = EntryPoint("broken", "no_such_module:TOOL", registry.ENTRY_POINT_GROUP)
    monkeypatch.setattr(registry, "installed", lambda: {"trip": Installed, "broken": broken})


@pytest.mark.parametrize("provider", ["openai", "cohere"])
def test_several_tools_run_at_once_and_their_passages_can_be_cited(open_desk, provider):
    desk = open_desk(provider)
    desk.llm.call(
        ("search", {"query": "car park", "kind": "file"}),
        ("read_page", {"document": "canteen.txt"}),
        ("find_rows", {"cells": ["leipzig"]}),
        ("list_documents", {"document": ".txt", "added_from": "2020-01-01"}),
        text="Let me look that up.",
    )
    written = desk.says(
        "The north car park has 24 spaces [[24 spaces]]. The canteen opens at noon [[noon]]. "
        "The hotel limit in Leipzig is 120 euros [[120]]. There are 3 documents [[There are]]. "
        "There are 9 documents [[There are]].",
        passages=[],
    )
    assert [c.document for c in written.citations] == ["parking.txt", "canteen.txt", "hotels.csv"]
    assert written.text.endswith("[3] There are 3 documents.")
    assert (written.stopped, written.usage.input_tokens) == (1, 2000)
    assert written.notices[0].startswith("From the tool list_documents (Document: .txt;")


def test_a_bad_call_or_a_failing_tool_goes_back_as_an_error(desk, caplog):
    desk.vault.configure(tools="trip")
    desk.llm.call(
        ("search", '{"query": "hol'),
        ("search", {}),
        ("read_page", {"document": "leave.txt", "page": "x"}),
        ("delete_vault", {}),
        ("trip", {"city": "London", "nights": 0}),
    )
    written = desk.says("Overtime is not paid out [k4].")
    causes = ["not a JSON object", "query: Field required", "page:", "no such tool", "trip failed"]
    for cause, reply in zip(causes, desk.llm.tool_replies, strict=True):
        assert reply.startswith("Error:") and cause in reply
    assert written.citations and "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize(
    "arguments",
    [{"cells": '["Leipzig"]'}, {"cells": "Leipzig"}, '"{\\"cells\\": [\\"Leipzig\\"]}"'],
)
def test_a_list_sent_as_a_json_string_is_repaired(desk, arguments):
    desk.llm.call(("find_rows", arguments))
    desk.write(passages=[])
    assert "City\tHotel limit\nLeipzig\t120 euros" in desk.llm.tool_replies[0]


def test_tools_stay_within_one_document_when_the_scope_does(desk):
    desk.llm.call(
        ("read_page", {"document": "leave.txt"}),
        ("search", {"query": "holiday", "document": "leave"}),
        ("find_rows", {"cells": ["Leipzig"]}),
        ("list_documents", {}),
    )
    desk.write(scope=desk.vault.session("canteen.txt").scope, passages=[])
    *refused, listing = desk.llm.tool_replies
    assert all(reply.startswith("Error:") for reply in refused)
    assert "canteen.txt" in listing and "leave.txt" not in listing


def test_a_model_fills_in_a_plan_and_only_the_computed_figure_passes(desk):
    plan = {"document": "hotels.csv", "operation": "sum", "column": "Hotel limit"}
    desk.llm.call(("compute_table", plan))
    written = desk.says(
        "The hotel limits of the 2 rows sum to 310 euros [[Sum of]]. "
        "The hotel limits sum to 320 euros [[Sum of]]."
    )
    assert written.text == "The hotel limits of the 2 rows sum to 310 euros. [1][2]"
    assert "Sum of Hotel limit over the 2 rows: 310 euros." in written.notices


def test_a_plan_is_neither_sql_nor_evidence_of_its_own(desk):
    def counting(column, test, value, document="hotels.csv"):
        filters = [{"column": column, "test": test, "values": [value]}]
        return "compute_table", {"document": document, "operation": "count", "filters": filters}

    desk.add({"pay.csv": "Role,Salary\nChief,9\n"}, desk.library.vault("board", create=True))
    desk.llm.call(
        counting("City; DROP TABLE cells", "is", "London"),
        counting("City", "is not", "The canteen is closed for good"),
        counting("Salary", ">", "1", "pay.csv"),
        counting("Hotel limit", ">", "150"),
    )
    desk.write(passages=[])
    said = [
        "It has: City, Hotel limit.",
        "no such cell",
        "no such document",
        "Hotel limit > 150: 1.",
    ]
    for words, reply in zip(said, desk.llm.tool_replies, strict=True):
        assert words in reply and "closed" not in reply


def test_the_rounds_are_bounded(desk):
    for _ in range(10):
        desk.llm.call(("list_documents", {}))
    with pytest.raises(ModelError, match="kept calling tools"):
        desk.write()
    assert len(desk.llm.requests) == MOST_TOOL_ROUNDS + 1
    assert "No more tools" in desk.llm.tool_replies[-1]


def test_a_calculation_is_evidence_with_its_working_and_inputs(desk):
    desk.llm.call(("calculate", {"expression": "(190 + 6.50) * 9"}), ("calculate", "{}"))
    written = desk.says(
        "The hotel and lunch in London cost 1,768.50 euros for 9 days [[=]]. "
        "The hotel and lunch in London cost 1,900 euros [[=]]. "
        "The hotel and lunch in Paris cost 1,768.50 euros [[=]].",
        "What do hotel and lunch cost for 9 days in London?",
    )
    assert written.text == (
        "The hotel and lunch in London cost 1,768.50 euros for 9 days. "
        "((190 + 6.50) × 9 = 1768.5) [1][2]"
    )
    assert [c.quote for c in written.citations] == [
        "London\t190 euros",
        "A lunch costs 6.50 euros.",
    ]


@pytest.mark.parametrize("expression", ["35 * 1", "35", "12 * 3 - 1"])
def test_the_calculator_cannot_launder_an_invented_number(desk, expression):
    desk.llm.call(("calculate", {"expression": expression}))
    written = desk.says("Employees get 35 days of paid holiday a year [k5].")
    assert desk.llm.tool_replies[0].startswith("Error:")
    assert not written.sentences


def test_arithmetic_is_decimal():
    assert evaluate("0.1 + 0.2")[0] == Decimal("0.3")
    assert evaluate("-2 ^ 2 × (7 − 1) ÷ 4")[0] == -6


@pytest.mark.parametrize(
    "expression", ["len('a')", "x + 1", "1,200 * 2", "1 / 0", "9 ** 9 ** 9", "", "1e9 + True"]
)
def test_anything_but_arithmetic_is_refused(expression):
    with pytest.raises(SyncBotError, match=r"expression|arithmetic"):
        evaluate(expression)


def test_plug_ins_are_enabled_for_each_vault(desk, syncbot):
    def names():
        return [tool.name for tool in enabled_tools(desk.engine, desk.scope)]

    built_in = ["search", "list_documents", "read_page", "find_rows", "calculate", "compute_table"]
    assert names() == built_in
    desk.vault.configure(tools="Trip, trip")
    assert (desk.vault.settings.tools, names()[6:]) == ("trip", ["trip"])
    desk.vault.configure(tools="none")
    desk.write()
    assert "tools" not in desk.llm.requests[0]
    assert "names with commas" in syncbot("configure", "docs", "tools=a/b").err


@pytest.mark.parametrize(("name", "cause"), [("broken", "can't be loaded"), ("x", "choose from")])
def test_a_tool_that_cannot_be_loaded_is_explained(name, cause):
    with pytest.raises(SyncBotError, match=cause):
        check_installed(f"trip,{name}")


def test_a_plug_ins_figures_must_keep_their_meaning(desk):
    desk.vault.configure(tools="trip")
    desk.llm.call(("trip", {"city": "leipzig", "nights": 3}))
    written = desk.says("Your hotel budget is 360 euros [k5]. The hotel budget is 40 euros [k5].")
    assert written.text == "Your hotel budget is 360 euros. [1]"
    assert written.notices[0] == "From the tool trip (City: Leipzig; Nights: 3; Breakfast: no)."


def test_missing_arguments_become_a_form_that_runs_without_the_model(desk):
    desk.vault.configure(tools="trip")
    desk.llm.call(("trip", {"nights": 2}))
    form = forms.Form.model_validate_json(desk.write().form.model_dump_json())
    assert "required" not in desk.llm.requests[0]["tools"][-1]["function"]["parameters"]
    assert forms.next_prompt(TRIP, form).choices == ("London", "Leipzig")
    with pytest.raises(SyncBotError, match="Still needed: City"):
        forms.run(desk.engine, desk.scope, form, today=TODAY)
    form = forms.take(TRIP, form, "london").form
    result = forms.run(desk.engine, desk.scope, form, today=TODAY)
    written = as_written(desk.engine, desk.scope, result)
    assert written.text.startswith("The hotel budget is 380 euros. [1]\n\n- Each night")
    assert (written.citations[0].source, len(desk.llm.requests)) == ("hotels.csv, row 2", 1)
    desk.vault.configure(tools=None)
    with pytest.raises(SyncBotError, match="not enabled here"):
        forms.run(desk.engine, desk.scope, form, today=TODAY)
