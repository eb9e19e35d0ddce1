from decimal import Decimal
from typing import Literal

import pytest
from pydantic import BaseModel, Field, model_validator

from rag.tools import forms
from rag.tools.base import Tool


class Job(BaseModel):
    tariff: Literal["TVöD", "TV-L"]
    step: int = Field(ge=1, le=6)
    pay: Decimal = Field(gt=0, title="Monthly pay")
    group: str = Field(max_length=5, description="Such as P 7.")
    weekly_hours: Decimal = Field(default=Decimal(39), gt=0, le=60)
    church: bool = False

    @model_validator(mode="after")
    def _fits(self):
        if self.group == "P 7" and self.step == 1:
            raise ValueError("P 7 begins at step 2")
        return self


TOOL = Tool("job", "A job.", Job, print)


def filled(*messages):
    step = forms.Step(forms.start(TOOL), [])
    for message in messages:
        step = forms.take(TOOL, step.form, message)
    return step


@pytest.mark.parametrize(
    ("message", "values"),
    [
        ("tvoed", {"tariff": "TVöD"}),
        ("TV-L, 3, 3.500,50 €", {"tariff": "TV-L", "step": 3, "pay": "3500.50"}),
        ("tv-l 3", {"tariff": "TV-L", "step": 3}),
        ("Step: 2; monthly pay = 3,500\nchurch: ja", {"step": 2, "pay": 3500, "church": True}),
        (
            "group P 7 step 4 and weekly hours 38,5.",
            {"group": "P 7", "step": 4, "weekly_hours": "38.5"},
        ),
        ("yes", {"church": True}),
    ],
)
def test_one_message_fills_several_fields(message, values):
    form, problems = filled(message)
    assert (form.values, problems) == (values, [])


@pytest.mark.parametrize(
    ("message", "problem"),
    [
        ("9", "Step should be a whole number, at least 1 and at most 6."),
        ("2.5", "Step should be a whole number, at least 1 and at most 6."),
        ("tariff: AVR", "Tariff should be one of TVöD, TV-L."),
        ("church: maybe", "Church should be one of yes, no."),
        ("group: far too long", "Group: String should have at most 5 characters."),
        ("skip", "Step is needed, so it can't be skipped."),
        (" ", "That message is empty. Write a value, or name: value."),
    ],
)
def test_a_wrong_value_is_explained_and_changes_nothing(message, problem):
    assert filled("TV-L", message) == (filled("TV-L").form, [problem])


def test_the_valid_part_of_a_message_is_kept():
    form, problems = filled("step: 9, tariff: TV-L")
    assert (form.values, len(problems)) == ({"tariff": "TV-L"}, 1)


def test_a_form_is_asked_skipped_summed_up_and_changed():
    form = filled("TV-L", "3", "4000", "P 7").form
    prompt = forms.next_prompt(TOOL, form)
    assert (prompt.field, prompt.skippable) == ("weekly_hours", True)
    assert prompt.text.endswith("If you skip it: 39.")
    form = forms.answer(TOOL, forms.skip(TOOL, form, prompt.field).form, "church", "no").form
    assert forms.next_prompt(TOOL, form) is None
    shown = [line.value for line in forms.summary(TOOL, form)]
    assert shown == ["TV-L", "3", "4000", "P 7", "39", "no"]
    form = forms.change(TOOL, form, "step")
    assert forms.next_prompt(TOOL, form).field == "step"
    form, problems = forms.take(TOOL, form, "1")
    assert (forms.next_prompt(TOOL, form), problems) == (None, ["P 7 begins at step 2."])


def test_of_a_models_arguments_only_the_valid_ones_are_kept():
    form = forms.start(TOOL, {"tariff": "TV-L", "step": 99, "other": 1})
    assert (form.values, form.skipped) == ({"tariff": "TV-L"}, ("weekly_hours", "church"))
