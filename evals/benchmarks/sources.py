"""Follows a folder over WebDAV and in Git, changes it, and compares the refresh with the import.

Run `python -m evals.benchmarks.sources [FILES]`. It needs rclone and git, and stays on loopback.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import rag

_CHANGED, _RENAMED, _DELETED = range(10), range(10, 15), range(15, 20)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Served(NamedTuple):
    location: str
    publish: Callable[[], None]
    fetched: Callable[[], int]
    """How many files the server has sent since this was last called."""


def _depot(n: int) -> str:
    return "".join(random.Random(n).choices(_SYLLABLES, k=4)).capitalize()


def _path(folder: Path, n: int) -> Path:
    return folder / f"region-{n % 40}" / f"depot-{n}.md"


def _write(folder: Path, n: int, vans: int) -> None:
    _path(folder, n).parent.mkdir(parents=True, exist_ok=True)
    _path(folder, n).write_text(f"The depot in {_depot(n)} has {vans} vans.\n")


@contextmanager
def _webdav(folder: Path, log: Path) -> Iterator[Served]:
    os.environ["RCLONE_CONFIG"] = os.devnull
    options = ["--addr=127.0.0.1:0", "--dir-cache-time=1s", "--verbose"]
    with log.open("w") as out, log.open() as lines:
        server = subprocess.Popen(["rclone", "serve", "webdav", folder, *options], stderr=out)
        try:
            while not (url := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
                if server.poll() is not None:
                    raise SystemExit(log.read_text())
                time.sleep(0.1)
            os.environ.update(RCLONE_CONFIG_DAV_TYPE="webdav", RCLONE_CONFIG_DAV_URL=url[0])
            yield Served(
                "rclone:dav:", lambda: time.sleep(2), lambda: lines.read().count("GET from")
            )
        finally:
            server.kill()
            server.wait()


@contextmanager
def _git(folder: Path, log: Path) -> Iterator[Served]:
    def git(*arguments: str) -> str:
        author = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
        return subprocess.check_output(["git", *author, *arguments], cwd=folder, text=True)

    def commit() -> None:
        git("add", "--all")
        git("commit", "--quiet", "--message=Count the vans")

    def fetched() -> int:
        wanted = set(re.findall(r"upload-pack< want (\w+)", lines.read()))
        return len(wanted & set(git("ls-tree", "-r", "HEAD").split()))

    git("init", "--quiet")
    git("config", "uploadpack.allowFilter", "true")  # as GitHub and GitLab do
    os.environ["GIT_TRACE_PACKET"] = str(log)
    log.touch()
    with log.open(errors="replace") as lines:
        yield Served(f"git+{folder.as_uri()}", commit, fetched)


def _timed(label: str, served: Served, work: Callable[[], list[rag.Addition]]) -> float:
    before = os.times()
    counts = Counter(result.status for result in work())
    after = os.times()
    seconds, cpu = after.elapsed - before.elapsed, sum(after[:4]) - sum(before[:4])
    print(
        f"  {label}: {seconds:.1f} s, {cpu:.1f} CPU s, {served.fetched()} fetched, {dict(counts)}"
    )
    return seconds


def _measure(vault: rag.Vault, folder: Path, served: Served, files: int) -> None:
    for n in range(files):
        _write(folder, n, 100 + n % 800)
    served.publish()
    first = _timed("first import", served, lambda: vault.add(served.location))
    ids = {document.name: document.id for document in vault.documents()}
    for n in _CHANGED:
        _write(folder, n, 900 + n)
    for n in _RENAMED:
        _path(folder, n).rename(folder / f"moved-{n}.md")
    for n in _DELETED:
        _path(folder, n).unlink()
    served.publish()
    print(f"  refresh / import: {_timed('refresh', served, vault.refresh) / first:.3f}")

    def cited(n: int) -> list[rag.Citation]:
        return vault.ask(f"How many vans does the depot in {_depot(n)} have?").citations

    def is_moved(n: int, citation: rag.Citation) -> bool:
        return (citation.document, citation.document_id) == (f"moved-{n}.md", ids[f"depot-{n}.md"])

    with vault.batch():
        new = sum(any(f"{900 + n} vans" in each.quote for each in cited(n)) for n in _CHANGED)
        moved = sum(any(is_moved(n, each) for each in cited(n)) for n in _RENAMED)
        gone = [cited(n) for n in _DELETED]
    stale = sum(
        _depot(n) in each.quote for n, said in zip(_DELETED, gone, strict=True) for each in said
    )
    print(f"  changed: {new} of {len(_CHANGED)} answered with the new figure")
    print(f"  renamed: {moved} of {len(_RENAMED)} cited by the new name and the old id")
    print(f"  deleted: {stale} of {len(_DELETED)} still cited, {gone.count([])} not found")


def main(files: int = 2000) -> None:
    for name, serve in (("WebDAV", _webdav), ("Git", _git)):
        # A data folder each, or the second would find its vectors made.
        with (
            tempfile.TemporaryDirectory() as scratch,
            rag.Library(Path(scratch, "home")) as library,
        ):
            (folder := Path(scratch, "files")).mkdir()
            Path(scratch, "warm.txt").write_text("Loading the models is no part of an import.")
            library.vault("warm", create=True).add(Path(scratch, "warm.txt"))
            print(f"{name}, {files:,} files")
            with serve(folder, Path(scratch, "log")) as served:
                _measure(library.vault("depots", create=True), folder, served, files)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
