"""A folder of documents, and a vault's documents copied into one."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePath

import pypdfium2

from evals.files import cache_folder
from evals.fingerprints import digest, files_digest
from rag import Document, Section, Vault, readers
from rag.core.errors import UnreadableError
from rag.core.text.encoding import clean
from rag.labels.checks import is_record
from rag.labels.questions import LineError, json_lines
from rag.readers import archive
from rag.readers.base import Upload

RECORDS_FILE = "corpus.jsonl"


@dataclass
class Corpus:
    path: Path
    """A folder, or one corpus.jsonl."""

    @cached_property
    def _paths(self) -> list[Path]:
        if self.path.is_file():
            return [self.path]
        return sorted(
            path
            for path in self.path.rglob("*")
            if path.is_file()
            and not any(part[0] == "." for part in path.relative_to(self.path).parts)
        )

    @cached_property
    def files(self) -> list[tuple[str, Callable[[], bytes]]]:
        """Each one's name, and what gives its bytes. A ZIP stands for its members."""
        found: list[tuple[str, Callable[[], bytes]]] = []
        for path in (path for path in self._paths if path.name != RECORDS_FILE):
            members = _members(path) if archive.is_archive(path.name) else []
            found += [(PurePath(each.name).name, partial(bytes, each.data)) for each in members]
            found += [] if members else [(clean(path.name), path.read_bytes)]
        return found

    @cached_property
    def records(self) -> dict[str, str]:
        """The text of each line of a BEIR corpus, by its id."""
        texts = {}
        for path in (path for path in self._paths if path.name == RECORDS_FILE):
            for line, record in json_lines(path):
                if record.get("_id") in (None, ""):
                    raise LineError(path, line, 'it has no "_id". Give each record one.')
                title, text = (str(record.get(key) or "") for key in ("title", "text"))
                whole = text if text.startswith(title) else f"{title}\n\n{text}"
                texts[clean(str(record["_id"]))] = whole
        return texts

    @cached_property
    def fingerprint(self) -> str:
        return files_digest(self._paths, self.path if self.path.is_dir() else self.path.parent)

    def names(self) -> set[str]:
        return {name for name, _ in self.files} | self.records.keys()

    def originals(self, name: str) -> list[bytes]:
        if name in self.records:
            return [json.dumps({"_id": name, "text": self.records[name]}).encode()]
        return [content() for each, content in self.files if each == name]

    def read(self, name: str) -> list[Section]:
        """The text that labels are checked against. Empty for a file that can't be read."""
        if name in self.records:
            return [Section(self.records[name])]
        sections: list[Section] = []
        for data in self.originals(name):
            with suppress(UnreadableError, pypdfium2.PdfiumError):
                is_pdf = data.startswith(b"%PDF-")
                sections += _pages(data) if is_pdf else readers.read(Upload(name, data)).sections
        return sections


def _members(path: Path) -> list[Upload]:
    with suppress(UnreadableError):  # the systems say why they did not read it
        members = archive.members(Upload(path.name, path.read_bytes()))
        return [each for each in members if isinstance(each, Upload)]
    return []


def _pages(pdf: bytes) -> list[Section]:
    """Many times quicker than the product's reader, and labels need no layout."""
    with closing(pypdfium2.PdfDocument(pdf)) as pages:
        return [Section(page.get_textpage().get_text_range(), n) for n, page in enumerate(pages, 1)]


def copy_of(vault: Vault, documents: Sequence[Document]) -> Corpus:
    """Files as they were added. What was no file becomes a record with its text."""
    key = digest(
        [(d.id, d.name, hashlib.sha256(vault.original(d.id)).hexdigest()) for d in documents]
    )
    target = cache_folder("copies") / key
    if not target.is_dir():
        staging = Path(tempfile.mkdtemp(dir=target.parent))
        try:
            for document in documents:
                _copy(vault, document, staging / str(document.id))  # names may repeat
            staging.rename(target)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    return Corpus(target)


def _copy(vault: Vault, document: Document, folder: Path) -> None:
    folder.mkdir()
    is_file_name = Path(document.name).name == document.name and Path(document.name).suffix
    if document.kind == "file" and is_file_name and not is_record(document):
        (folder / document.name).write_bytes(vault.original(document.id))
    else:
        text = "\n\n".join(section.text for section in vault.read(document.id))
        record = {"_id": document.name, "title": document.title, "text": text}
        (folder / RECORDS_FILE).write_text(json.dumps(record), encoding="utf-8")
