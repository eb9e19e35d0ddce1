"""Office files, and what their formats share: the container and the recorded title."""

import io
import re
from typing import Any

from lxml import etree

from rag.core.errors import UnreadableError
from rag.readers.base import Upload
from rag.readers.tables import one_line
from rag.readers.zipped import Allowance, blocks

COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_DEFAULT_TITLE = re.compile(
    r"(?:untitled|word document|powerpoint.presentation|presentation|slide|document|book) ?\d*"
    r"|.*powerpoint.präsentation|presentación de powerpoint",
    re.IGNORECASE,
)


def checked(upload: Upload) -> io.BytesIO:
    """The file, once it is known to unpack within the limits."""
    if upload.data.startswith(COMPOUND_FILE):
        if _ENCRYPTED_STREAM in upload.data:
            raise UnreadableError(
                "it is encrypted with a password or a sensitivity label. Add a copy without it."
            )
        raise UnreadableError(
            "it is in the Office 97-2003 format, whatever its name. "
            "Save it as .docx, .xlsx or .pptx."
        )
    with Allowance().open(upload.data) as archive:
        for info in archive.filelist:
            for _ in blocks(archive, info):
                pass  # only unpacking shows whether the declared size is true
    return io.BytesIO(upload.data)


def parse_xml(part: bytes) -> Any:
    return etree.fromstring(part, etree.XMLParser(resolve_entities=False, remove_comments=True))


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def links_of(part: Any) -> dict[str, str]:
    """The addresses that a part links to, by the id of their relation."""
    return {key: each.target_ref for key, each in part.rels.items() if each.is_external}


def own_title(recorded: str | None) -> str | None:
    """The title in the file's properties, unless the program filled it in."""
    title = one_line(recorded or "")[:300]
    return title if title and not _DEFAULT_TITLE.fullmatch(title) else None
