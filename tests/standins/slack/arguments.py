"""Reading Web API arguments, which arrive as form fields or as JSON."""

import base64
import json
from urllib.parse import parse_qsl

from tests.standins.slack.errors import LimitError, SlackError


def read_arguments(request):
    if request.headers.get_content_type() == "application/json" and request.body:
        body = json.loads(request.body)
    else:
        body = dict(parse_qsl(request.body.decode()))
    return {key: value for key, value in (request.query | body).items() if value is not None}


def flag(args, name, default=False):
    return str(args.get(name, default)).lower() in ("1", "true")


def structured(args, name):
    value = args.get(name)
    try:
        # A copy, so that the ids Slack adds do not show up in the recorded call.
        return json.loads(value if isinstance(value, str) else json.dumps(value))
    except ValueError:
        raise LimitError(f"invalid_{name}_format", f"{name} is not JSON") from None


def page(items, args, page_size):
    """One page and its metadata. Slack may return fewer items than the limit asks for."""
    start = 0
    if cursor := args.get("cursor"):
        try:
            start = int(base64.b64decode(cursor).removeprefix(b"offset:"))
        except ValueError:
            raise SlackError("invalid_cursor") from None
    end = start + min(int(args.get("limit") or 100), page_size)
    following = base64.b64encode(b"offset:%d" % end).decode() if end < len(items) else ""
    return items[start:end], {"response_metadata": {"next_cursor": following}}
