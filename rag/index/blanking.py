"""Blanks the memory that Chroma spills to disk.

Until a collection's first flush, each opening of it fills its graph's files with memory that was
never initialised. That memory may hold the text and vectors of documents that have been erased.
"""

import os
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
        self._seen_as_of: dict[str, int] = {}

    def blank(self) -> None:
        """Nothing may be writing to Chroma meanwhile.

        It follows every search, so it spends no more than a `stat` on a file that is unchanged.
        """
        with suppress(OSError):
            for graph in os.listdir(self._folder):  # noqa: PTH208
                for name in _SPILLED:
                    file = f"{self._folder}/{graph}/{name}"
                    # A graph that is being opened comes next time.
                    with suppress(OSError, struct.error):
                        if self._seen_as_of.get(file) != os.stat(file).st_mtime_ns:  # noqa: PTH116
                            self._seen_as_of[file] = _blank_if_unflushed(Path(file))


def _blank_if_unflushed(path: Path) -> int:
    """Gives the time of the file's last change."""
    version, _, _, count = _HEADER.unpack_from(path.with_name("header.bin").read_bytes())
    if version == _KNOWN_VERSION and not count:
        with path.open("r+b") as file:
            file.write(bytes(path.stat().st_size))
    return path.stat().st_mtime_ns
