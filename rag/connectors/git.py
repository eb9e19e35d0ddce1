"""Follows a branch of a Git repository, or a folder in it: `git+URL#BRANCH:FOLDER`.

Each refresh clones the history's trees without their files, and then fetches the changed files.
Nothing is checked out, so no hook, filter or link in a repository has any effect.
"""

import os
import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from rag import readers
from rag.connectors import remote
from rag.connectors.base import ItemAway
from rag.connectors.remote import Content, Entry, RemoteConnector, Visit
from rag.core.errors import UnreadableError
from rag.core.i18n import Phrase
from rag.core.settings import Settings
from rag.ingest.files import shown

REPOSITORY = Phrase("Git repository")

_TRANSPORTS = ("https", "http", "ssh", "file")
_COMMITS = 2000
"""A file that was last changed before these has no author or date."""
_FORM = "Write it as git+https://github.com/acme/handbook#BRANCH:FOLDER."
_HOST = re.compile(r"(?:\w[\w.-]*@)?(?:\w[\w.-]*|\[[\da-f:]+\])(?::\d+)?", re.ASCII)
_BRANCH = re.compile(r"(?:\w[^\s~^:?*\[\\#]*)?")
_FROM_A_BROWSER = re.compile(r"(https://[^/]+/[^/]+/.+?)(?:/-)?/tree/([^/]+)/?(.*)")
_ORDINARY_FILES = (b"100644", b"100755")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_HELPER = '!f() { echo username=oauth2; echo "password=$SYNCBOT_GIT_TOKEN"; }; f'
_FAULTS = {
    r"remote branch .* not found": "it has no such branch. A folder follows a colon: #main:docs.",
    r"host key verification": "its SSH key is unknown. Add the host to ~/.ssh/known_hosts.",
    r"authentication failed|could not read (?:username|password)|permission denied|error: 40[13]": (
        "the host wants a login, or refused the token. Check the address, "
        "and the host's token in SYNCBOT_GIT_TOKENS or the SSH key."
    ),
    r"not found|not appear to be a git repo": (
        "there is no such repository, or the token may not read it. Check the address."
    ),
    r"certificate": "the host's certificate is not trusted. Set GIT_SSL_CAINFO.",
}


class Address(NamedTuple):
    url: str
    branch: str
    folder: str

    @classmethod
    def of(cls, given: str) -> "Address":
        url, _, rest = given.strip()[len(Git.prefix) :].partition("#")
        branch, _, folder = rest.partition(":")
        if not rest and (pasted := _FROM_A_BROWSER.fullmatch(url)):
            url, branch, folder = pasted[1], unquote(pasted[2]), unquote(pasted[3])
        scheme, _, rest = url.partition("://")
        host = rest.partition("/")[0]
        if "@" in host and (scheme != "ssh" or ":" in host.rpartition("@")[0]):
            raise UnreadableError(
                "its address holds a login, which all would see. Put it in SYNCBOT_GIT_TOKENS."
            )
        has_host = not host if scheme == "file" else _HOST.fullmatch(host)
        if scheme not in _TRANSPORTS or not has_host or "?" in url or not url.isprintable():
            raise UnreadableError(f"it is not a repository's address. {_FORM}")
        if not _BRANCH.fullmatch(branch):
            raise UnreadableError(f"that can't be a branch's name. {_FORM}")
        return cls(url.rstrip("/"), branch, "/".join(remote.steps(folder)))

    def __str__(self) -> str:
        place = f"{self.branch}:{self.folder}" if self.folder else self.branch
        return Git.prefix + self.url + (place and f"#{place}")


class Git(RemoteConnector):
    kind, label, prefix = "git", REPOSITORY, "git+"
    has_folders = True

    def location(self, given: str) -> str:
        return str(Address.of(given))

    def split(self, location: str) -> tuple[str, list[str]]:
        address = Address.of(location)
        return str(address._replace(folder="")), remote.steps(address.folder)

    def below(self, location: str, folder: str) -> str:
        address = Address.of(location)
        return self.location(str(address._replace(folder=f"{address.folder}/{folder}")))

    def may_be_offered(self, location: str) -> bool:
        return not location.startswith("git+file:")

    def host(self, settings: Settings, location: str) -> str:
        return urlsplit(Address.of(location).url).hostname or ""

    def check(self, settings: Settings, location: str) -> None:
        url, branch, _ = Address.of(location)
        if not _git(settings, url, "ls-remote", "--", url, branch or "HEAD"):
            raise UnreadableError("it is empty, or has no such branch. Check the address.")

    def entries(self, visit: Visit) -> list[Entry]:
        clone = visit.once("clone", partial(_Clone, visit))
        return [
            Entry(clone.origin(path), path.rpartition("/")[2], blob, partial(clone.read, path))
            for path, blob in clone.blobs.items()
            if visit.takes_file(path)
        ]


class _Clone:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._address = visit, Address.of(visit.source.location)
        self._folder = visit.scratch / "clone"
        url, branch, folder = self._address
        self._within = ["--", f"{folder}/"] if folder else []
        options = ["--bare", "--quiet", "--template=", "--no-tags", "--origin=origin"]
        options += ["--filter=blob:none", f"--depth={_COMMITS}"]
        options += [f"--branch={branch}"] if branch else []
        _git(visit.settings, url, "clone", *options, "--", url, str(self._folder))
        self.blobs: dict[str, str] = {}
        if self._git("rev-list", "--all", "--max-count=1"):
            for line in self._git("ls-tree", "-rz", "HEAD", *self._within).split(b"\0")[:-1]:
                about, _, path = line.partition(b"\t")
                if about.startswith(_ORDINARY_FILES):  # not a link or a submodule
                    self.blobs[shown(os.fsdecode(path))] = about.split()[2].decode()

    def origin(self, path: str) -> str:
        repository = self._address.url.removesuffix(".git")
        return f"git+{repository}@{self._address.branch}:{quote(path)}"

    def read(self, path: str) -> Content | None:
        blob = self.blobs[path]
        if blob not in self._sizes:
            self._sizes |= self._download([blob])
        try:
            readers.check_readable(path, self._sizes[blob])
        except UnreadableError as error:
            raise ItemAway(str(error)) from None
        data = self._git("cat-file", "blob", blob)
        if data.startswith(_LFS_POINTER):
            self._visit.skip(path, "it is kept in Git LFS. Add the file itself.")
            return None
        author, date = self._last_changes.get(path, (None, None))
        link = self._visit.own_link(path) or web_address(self._address, path)
        if link and readers.suffix(path) in (".csv", ".tsv") and "/blob/" in link:
            link += "?plain=1#L1"
        is_markdown = readers.suffix(path) in (".md", ".markdown")
        return Content(data, author, date, link, _anchors if is_markdown else None)

    @cached_property
    def _sizes(self) -> dict[str, int]:
        """Whatever has changed comes in one request."""
        return self._download(
            [
                blob
                for path, blob in self.blobs.items()
                if remote.is_document(path) and self._visit.is_due(self.origin(path), blob)
            ]
        )

    def _download(self, blobs: Sequence[str]) -> dict[str, int]:
        # A host that can't filter has sent everything already.
        held = set(self._git("rev-list", "--objects", "--missing=print", "HEAD^{tree}").split())
        if missing := [blob for blob in blobs if f"?{blob}".encode() in held]:
            options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--filter=blob:none"]
            self._git("fetch", *options, "--stdin", "origin", lines=missing)
        sizes = self._git("cat-file", "--batch-check=%(objectsize)", lines=blobs)
        return dict(zip(blobs, map(int, sizes.split()), strict=True))

    @cached_property
    def _last_changes(self) -> dict[str, tuple[str, datetime]]:
        cut = self._folder / "shallow"  # a commit there seems to have added every file
        edge = cut.read_bytes().split() if cut.exists() else []
        options = ["-z", "--name-only", "--no-renames", "--no-mailmap", "--no-show-signature"]
        log = self._git("log", *options, "--format=%x00%x00%H %at %an", *self._within)
        found: dict[str, tuple[str, datetime]] = {}
        for commit in filter(None, re.split(b"\0\0+", log)):
            about, *paths = commit.split(b"\0")
            id_, seconds, author = about.split(b" ", 2)
            if id_ not in edge and seconds.isdigit() and len(seconds) < 12:
                change = author.decode(errors="replace"), datetime.fromtimestamp(int(seconds), UTC)
                for path in paths:
                    found.setdefault(shown(os.fsdecode(path.removeprefix(b"\n"))), change)
        return found

    def _git(self, *arguments: str, lines: Sequence[str] = ()) -> bytes:
        settings, url = self._visit.settings, self._address.url
        return _git(settings, url, *arguments, lines=lines, folder=self._folder)


def _git(
    settings: Settings,
    url: str,
    *arguments: str,
    lines: Sequence[str] = (),
    folder: Path | None = None,
) -> bytes:
    parts = urlsplit(url)
    env = {**os.environ, "GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1"}
    env["GIT_ALLOW_PROTOCOL"] = "file" if parts.scheme == "file" else "https:http:ssh"
    config = [f"core.hooksPath={os.devnull}", "fetch.negotiationAlgorithm=noop"]
    config += ["maintenance.auto=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=120"]
    # Unencrypted, a secret may cross the operator's own network, and not the internet.
    trusted = settings.syncbot_allowed_hosts.replace(",", " ").split()
    is_safe = parts.scheme == "https" or {parts.netloc, parts.hostname} & set(trusted)
    if (token := settings.syncbot_git_tokens.get(parts.netloc)) and is_safe:
        env["SYNCBOT_GIT_TOKEN"] = token.get_secret_value()
        helper = f"credential.{parts.scheme}://{parts.netloc}.helper={_HELPER}"
        config += ["credential.helper=", helper]  # no other helper gets to store it
    command = ["git", *(part for each in config for part in ("-c", each))]
    command += [f"--git-dir={folder}"] if folder else []
    stdin = "".join(f"{line}\n" for line in lines).encode()
    done = remote.run([*command, *arguments], stdin=stdin, env=env)
    if not done.returncode:
        return done.stdout
    said = done.stderr.decode(errors="replace").lower()
    if "error: 429" in said:
        raise remote.wait_for()
    otherwise = "the host can't be reached, or broke off. Check the address, or try again later."
    raise UnreadableError(next((v for k, v in _FAULTS.items() if re.search(k, said)), otherwise))


def web_address(address: Address, path: str) -> str | None:
    parts = urlsplit(address.url)
    host = (parts.netloc if parts.scheme == "https" else parts.hostname) or ""
    if "github" not in host and "gitlab" not in host:
        return None
    project, at_gitlab = f"https://{host}{parts.path.removesuffix('.git')}", "gitlab" in host
    if not project.endswith(".wiki"):
        return f"{project}{'/-' * at_gitlab}/blob/{quote(address.branch or 'HEAD')}/{quote(path)}"
    page, wiki = quote(path.rpartition(".")[0]), project.removesuffix(".wiki")
    if readers.suffix(path) not in (".md", ".markdown", ".rst"):
        return f"{wiki}/-/wikis/{quote(path)}" if at_gitlab else f"{wiki}/wiki/{quote(path)}"
    return f"{wiki}/-/wikis/{page}" if at_gitlab else f"{wiki}/wiki/{page.rpartition('/')[2]}"


def _anchors(headings: list[str]) -> list[str]:
    """As GitHub and GitLab make them: a heading that comes again is numbered."""
    seen: Counter[str] = Counter()
    anchors = []
    for heading in headings:
        slug = quote(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-"))
        anchors.append(f"{slug}-{seen[slug]}" if slug and seen[slug] else slug)
        seen[slug] += 1
    return anchors
