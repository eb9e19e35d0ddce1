"""A corpus in BEIR form: one JSON object a line, with `_id`, `text` and an optional `title`."""

import json

from rag.core.errors import UnreadableError
from rag.core.text.encoding import clean
from rag.readers.base import Reading, Section

_FORM = 'Each line needs the form {"_id": "...", "title": "...", "text": "..."}.'


def read_record(line: str) -> tuple[str, Reading]:
    """The record's id and its text."""
    try:
        record = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        raise UnreadableError(f"it is not JSON ({error.msg}). {_FORM}") from None
    if not isinstance(record, dict) or record.get("_id") in (None, ""):
        raise UnreadableError(f"it has no _id. {_FORM}")
    title, text = (clean(str(record.get(key) or "")).strip() for key in ("title", "text"))
    if not title and not text:
        raise UnreadableError(f"it holds no text. {_FORM}")
    body = f"{title}\n\n{text}" if title and not text.startswith(title) else text
    return clean(str(record["_id"])), Reading([Section(body.strip())], title=title or None)
