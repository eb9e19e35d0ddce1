"""Who someone is, and what they may do in a vault."""

from enum import StrEnum
from typing import NamedTuple

EVERYONE = "everyone"
"""In place of a user's id: every full member of the workspace. Slack's ids are in capitals."""


class Person(NamedTuple):
    workspace: str
    user_id: str


class Role(StrEnum):
    VIEWER = "viewer"
    CONTRIBUTOR = "contributor"
    OWNER = "owner"

    def includes(self, other: "Role") -> bool:
        order = list(Role)
        return order.index(self) >= order.index(other)
