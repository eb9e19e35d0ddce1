"""Keeps a vault in step with a folder."""

from datetime import timedelta
from functools import partial
from pathlib import Path

from rag.connectors.base import Item, ListedConnector, Listing
from rag.core.errors import UnreadableError
from rag.core.i18n import Phrase
from rag.engine import Engine
from rag.ingest import files
from rag.store.tables import SourceRow

FOLDER = Phrase("Folder")


class Folder(ListedConnector):
    kind, label = "folder", FOLDER
    is_local = True
    longest_interval = timedelta(minutes=10)

    def takes(self, given: str) -> bool:
        return True

    def location(self, given: str) -> str:
        return files.origin_of(Path(given).expanduser())

    def listing(self, engine: Engine, source: SourceRow, password: str | None) -> Listing:
        found = files.list_folder(Path(source.location), skip=engine.home)
        if not found.files:
            raise UnreadableError(
                "the folder is missing, empty or closed, so nothing was removed. "
                "Check that its disk is there, or remove the source."
            )
        add = partial(files.add_path, engine, source.vault_id, automatic=True, among_many=True)
        items = [
            Item(files.origin_of(p), files.shown(p.name), _stamp(p), partial(add, p, password))
            for p in found.files
        ]
        return Listing(items, found.left_out)

    def is_here(self, source: SourceRow) -> bool:
        return Path(source.location).is_dir()


def _stamp(path: Path) -> str | None:
    try:
        status = path.stat()
    except OSError:  # reading it will say what is wrong
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
