"""Floors for a run's figures, which make the kit a CI gate."""

from collections.abc import Mapping

from evals.records import Figure


def shortfalls(figures: Mapping[str, Figure], floors: Mapping[str, float]) -> list[str]:
    """A figure that was not measured fails, so that a gate never passes by accident."""
    return [
        f"{name} is {figures[name].value:.4f}, under {floor:g}."
        if name in figures
        else f"{name} could not be measured on these questions."
        for name, floor in floors.items()
        if name not in figures or figures[name].value < floor
    ]
