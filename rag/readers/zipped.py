"""Opens a ZIP within the limits. Office files are ZIPs too."""

import copy
import io
import zlib
from collections.abc import Iterator
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from rag.core.errors import UnreadableError
from rag.readers.base import MAX_MEMBERS, MAX_UNPACKED_BYTES

_BROKEN = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_DAMAGED = "it is damaged, or not what its name says. Download or export it again."
_DIRECTORY_ENTRY = b"PK\x01\x02"


class Allowance:
    """What one file may still unpack to, together with the ZIPs inside it."""

    def __init__(self) -> None:
        self._members = 0
        self._bytes = 0

    def open(self, data: bytes) -> ZipFile:
        # Listing millions of entries would take a minute. Office files inside add to this count.
        if data.count(_DIRECTORY_ENTRY) > 25 * MAX_MEMBERS:
            raise _too_many_members()
        try:
            archive = ZipFile(io.BytesIO(data))
        except _BROKEN:
            raise UnreadableError(_DAMAGED) from None
        members = self._members + sum(not info.filename.endswith("/") for info in archive.filelist)
        size = self._bytes + sum(info.file_size for info in archive.filelist)
        if members > MAX_MEMBERS:
            raise _too_many_members()
        if size > MAX_UNPACKED_BYTES:
            raise UnreadableError(
                f"it unpacks to {size / 2**20:,.0f} MB, over the limit of "
                f"{MAX_UNPACKED_BYTES // 2**20:,} MB. Split it into smaller files."
            )
        self._members, self._bytes = members, size
        return archive


def _too_many_members() -> UnreadableError:
    return UnreadableError(
        f"it holds more than the limit of {MAX_MEMBERS:,} files. Split it into smaller files."
    )


def blocks(archive: ZipFile, info: ZipInfo, password: str | None = None) -> Iterator[bytes]:
    """A member's content. Fails as soon as there is more of it than the ZIP declares."""
    # Python unpacks the other methods without a bound on memory, and can't decrypt AES.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise UnreadableError(
            "it is packed or encrypted in a way that can't be read. Unpack it, and add the files."
        )
    probe = copy.copy(info)
    probe.file_size += 1  # or else zipfile would cut the excess off unseen
    size = 0
    try:
        with archive.open(probe, pwd=password.encode() if password else None) as member:
            while block := member.read(2**20):
                size += len(block)
                yield block
    except _BROKEN:
        raise UnreadableError(_DAMAGED) from None
    except RuntimeError:
        raise UnreadableError(
            "it is locked with a password. Unpack it first, or give the right one with --password."
        ) from None
    if size != info.file_size:
        raise UnreadableError(_DAMAGED)
