"""Blanks the memory that Chroma spills to disk.

Until a collection's first flush, each opening of it fills its graph's files with memory that was
never initialised. That memory may hold the text and vectors of documents that have been erased.
"""

import struct
from contextlib import suppress
from pathlib import Path

# The format's version, an offset, the capacity, and how many elements the files hold.
_HEADER = struct.Struct("<iQQQ")
_KNOWN_VERSION = 1
_SPILLED = ("data_level0.bin", "length.bin")


class Blanker:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._blank_as_of: dict[Path, int] = {}

    def blank(self) -> None:
        """Nothing may be writing to Chroma meanwhile."""
        for header in self._folder.glob("*/header.bin"):
            with suppress(OSError, struct.error):  # a graph that is being opened comes next time
                version, _, _, count = _HEADER.unpack_from(header.read_bytes())
                if version == _KNOWN_VERSION and not count:
                    for name in _SPILLED:
                        self._blank(header.with_name(name))

    def _blank(self, path: Path) -> None:
        status = path.stat()
        if self._blank_as_of.get(path) != status.st_mtime_ns:
            with path.open("r+b") as file:
                file.write(bytes(status.st_size))
            self._blank_as_of[path] = path.stat().st_mtime_ns
