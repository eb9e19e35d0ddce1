"""A strict Slack on loopback. Start with `FakeSlack`; `Person` has what a user can do."""

from tests.standins.slack.fake import FakeSlack

__all__ = ["FakeSlack"]
