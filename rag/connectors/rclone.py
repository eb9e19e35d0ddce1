"""Follows a folder on any remote that the operator has set up in rclone: `rclone:REMOTE:PATH`."""

import json
import re
import tempfile
from collections import Counter
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rag.connectors import remote
from rag.connectors.base import ItemAway
from rag.connectors.remote import Content, Entry, Refused, RemoteConnector, Visit
from rag.core.errors import UnreadableError
from rag.core.i18n import Phrase
from rag.core.settings import Settings
from rag.readers.base import MAX_FILE_BYTES

CLOUD_FOLDER = Phrase("Cloud folder")

Listed = dict[str, Any]
"""A file or folder, as `rclone lsjson` gives it."""

# No comma or colon, with which rclone would take options or a remote made on the spot.
_LOCATION = re.compile(r"rclone:(\w[\w.+@ -]*):(.*)", re.IGNORECASE | re.DOTALL)
_OPTIONS = (
    *("--ask-password=false", "--retries=1", "--low-level-retries=3"),
    *("--contimeout=20s", "--timeout=120s", "--use-server-modtime"),
    # These lead out of the folder, to files that the operator has not offered.
    *("--drive-skip-shortcuts", "--copy-links=false", "--sftp-skip-links"),
)
_BATCH_FILES, _BATCH_BYTES = 200, 50 * 2**20
_SIZE_OF_AN_EXPORT = 2**20
_LINKS = {
    "drive": "https://drive.google.com/open?id={id}",
    "box": "https://app.box.com/file/{id}",
    "dropbox": "https://www.dropbox.com/preview/{path}",
}
_AUTHORS = ("last-modified-by-display-name", "owner")
_NOT_FOUND = (3, 4)
_SLOW_DOWN = re.compile(r"too.many.requests|rate.?limit.?exceeded|slowdown|throttl")
_LOGIN = re.compile(r"unauthori[sz]ed|invalid_grant|(?:fetch|expired|empty|invalid).{0,12}token")
_FORBIDDEN = re.compile(r"forbidden|access.?denied|permission denied|cannot(?:download|export)")


def _parts(location: str) -> tuple[str, str]:
    if not (found := _LOCATION.fullmatch(location.strip())):
        raise UnreadableError("it names no remote. Write it as rclone:REMOTE:FOLDER.")
    return found[1], "/" * found[2].startswith("/") + "/".join(remote.steps(found[2]))


class Rclone(RemoteConnector):
    kind, label, prefix = "rclone", CLOUD_FOLDER, "rclone:"
    has_folders = True

    def location(self, given: str) -> str:
        return self.prefix + ":".join(_parts(given))

    def split(self, location: str) -> tuple[str, list[str]]:
        name, path = _parts(location)
        return f"{name}:" + "/" * path.startswith("/"), remote.steps(path)

    def below(self, location: str, folder: str) -> str:
        connection, top = self.split(location)
        return self.prefix + connection + "/".join(top + remote.steps(folder))

    def host(self, settings: Settings, location: str) -> str:
        return f"rclone's remote {_parts(location)[0]}"

    def check(self, settings: Settings, location: str) -> None:
        _type_of(_parts(location)[0])
        _list(location, "--dirs-only")

    def entries(self, visit: Visit) -> list[Entry]:
        if visit.source.author_id:
            visit.once("way", partial(self._check_the_way, visit))
        folder = visit.once("folder", partial(_Folder, visit))
        return [
            Entry(
                folder.origin(file),
                file["Name"],
                folder.stamp(file),
                partial(folder.read, file),
                file["Size"],
            )
            for file in folder.files
            if visit.takes_file(file["Path"])
        ]

    def _check_the_way(self, visit: Visit) -> None:
        """rclone follows a link that a path names, but lists none. So each step must be listed."""
        here = self.offer_above(visit.settings, visit.source.location)
        for step in self.split(visit.source.location)[1][len(self.split(here)[1]) :]:
            if step not in (each["Name"] for each in _list(here, "--dirs-only")):
                raise UnreadableError(f"there is no folder {step}. Check its spelling.")
            here = self.below(here, step)


class _Folder:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._location = visit, visit.source.location
        self._name, self._path = _parts(self._location)
        self._type, self._target = _type_of(self._name), f"{self._name}:{self._path}"
        self._fetched: dict[str, bytes | None] = {}
        if not json.loads(_rclone(self._name, "lsjson", "--stat", "--", self._target))["IsDir"]:
            raise UnreadableError("it is a file. Give the folder that it is in.")
        about = json.loads(_rclone(self._name, "backend", "features", "--", self._target))
        options = ["--recursive", "--files-only"]
        options += [] if about["Features"].get("SlowHash") else ["--hash"]
        options += ["--metadata"] if self._type in ("drive", "onedrive") else []
        self.files = sorted(_list(self._location, *options), key=lambda file: file["Path"])
        self._paths = Counter(file["Path"] for file in self.files)

    def origin(self, file: Listed) -> str:
        if file.get("ID") and self._type not in ("b2", "zoho"):  # theirs names one version
            return f"rclone:{self._name}:id={quote(file['ID'])}"
        return f"rclone:{self._name}:{quote(self._whole_path(file))}"

    def stamp(self, file: Listed) -> str:
        hashes = sorted(file.get("Hashes", {}).items())
        content = hashes[0][1] if hashes else file["ModTime"]
        return f"{content} {file['Size']} {self._whole_path(file)}"

    def _whole_path(self, file: Listed) -> str:
        return f"{self._path.rstrip('/')}/{file['Path']}" if self._path else str(file["Path"])

    def read(self, file: Listed) -> Content:
        if self._paths[file["Path"]] > 1:
            raise ItemAway("two files in its folder have this name. Rename one of them.")
        if file["Path"] not in self._fetched:
            self._fetched = self._download(self._batch_from(file))
        if (data := self._fetched.pop(file["Path"], None)) is None:  # alone, it shows its fault
            target = f"{self._name}:{self._whole_path(file)}"
            data = _rclone(self._name, "cat", "--", target, one_file=True)
        if not data and file["Size"]:
            raise ItemAway("it came empty. The next refresh tries again.")
        path, metadata = self._whole_path(file).lstrip("/"), file.get("Metadata") or {}
        link = _LINKS.get(self._type, "").format(id=quote(file.get("ID", "")), path=quote(path))
        return Content(
            data,
            next(filter(None, map(metadata.get, _AUTHORS)), None),
            datetime.fromisoformat(file["ModTime"]).astimezone(UTC) if file["ModTime"] else None,
            self._visit.own_link(path) or link or None,
        )

    def _batch_from(self, first: Listed) -> list[str]:
        """Starting rclone costs more than fetching a file, so the next changed ones come along."""
        batch, size = [first["Path"]], first["Size"]
        for file in self.files[self.files.index(first) + 1 :]:
            wanted = remote.is_document(file["Path"]) and file["Size"] <= MAX_FILE_BYTES
            if wanted and self._visit.is_due(self.origin(file), self.stamp(file)):
                size += file["Size"] if file["Size"] >= 0 else _SIZE_OF_AN_EXPORT
                if len(batch) == _BATCH_FILES or size > _BATCH_BYTES:
                    break
                batch.append(file["Path"])
        return batch

    def _download(self, paths: list[str]) -> dict[str, bytes | None]:
        """None for each file that did not come."""
        fetched: dict[str, bytes | None] = dict.fromkeys(paths)
        wanted = "".join(f"{path}\n" for path in paths if path.isprintable()).encode()
        with tempfile.TemporaryDirectory(prefix="syncbot-") as scratch:
            command = ["rclone", *_OPTIONS, "copy", "--files-from-raw=-", "--", self._target]
            # After a failure, any of the files may be cut short.
            if not remote.run([*command, scratch], stdin=wanted).returncode:
                for file in filter(Path.is_file, Path(scratch).rglob("*")):
                    fetched[file.relative_to(scratch).as_posix()] = file.read_bytes()
        return fetched


def _type_of(name: str) -> str:
    for line in _rclone(name, "listremotes", "--long").decode().splitlines():
        listed, _, about = line.partition(":")
        # A remote from RCLONE_CONFIG_NAME_TYPE is listed in small letters.
        if listed in (name, name.lower()) and about.split():
            return about.split()[0]
    raise UnreadableError(
        f"rclone has no remote {name}. Set it up with `rclone config`, as SyncBot's user."
    )


def _list(location: str, *options: str) -> list[Listed]:
    name, path = _parts(location)
    listing = _rclone(name, "lsjson", "--no-mimetype", *options, "--", f"{name}:{path}")
    found: list[Listed] = json.loads(listing)
    return found


def _rclone(name: str, *arguments: str, one_file: bool = False) -> bytes:
    done = remote.run(["rclone", *_OPTIONS, *arguments])
    said = done.stderr.decode(errors="replace").lower()
    # It may leave out what it could not read, or Drive could not search, and still end well.
    if not done.returncode and not re.search(r" error : |search result incomplete", said):
        return done.stdout
    for step in filter(None, re.split("[:/]", arguments[-1].lower())):  # a name is no diagnosis
        said = re.sub(rf"(?<=[/\"]){re.escape(step)}|{re.escape(step)}(?=[/:\"])", "", said)
    if _SLOW_DOWN.search(said):
        raise remote.wait_for()
    if _LOGIN.search(said):
        raise UnreadableError(
            f"{name} refused the login. Renew it with `rclone config reconnect {name}:` "
            "or `rclone config`."
        )
    if one_file and (done.returncode in _NOT_FOUND or _FORBIDDEN.search(said)):
        raise Refused("it may not be downloaded, or is too large to export. Check its sharing.")
    if one_file:
        raise ItemAway("it could not be downloaded. The next refresh tries again.")
    if done.returncode in _NOT_FOUND:
        raise UnreadableError(f"there is no such folder. `rclone lsd {name}:` lists the top ones.")
    raise UnreadableError(
        f"{name} can't be reached, or not all of it can be listed. "
        "`rclone lsf -R` on that folder shows why."
    )
