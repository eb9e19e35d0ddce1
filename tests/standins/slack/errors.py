"""The ways in which Slack says no."""


class SlackError(Exception):
    """Becomes an `{"ok": false}` response."""

    def __init__(self, error, **fields):
        super().__init__(error)
        self.body = {"ok": False, "error": error, **fields}


class LimitError(SlackError):
    """A refusal that only a fault in the app explains, so it is also kept as a violation."""

    def __init__(self, error, detail):
        super().__init__(error, response_metadata={"messages": [f"[ERROR] {detail}"]})
        self.summary = f"{error}: {detail}"


def require(condition, error):
    if not condition:
        raise SlackError(error)
