"""Git and rclone, with the real programs and servers on loopback."""

import base64
import os
import re
import shutil
import subprocess
from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest

from rag import Library
from rag.connectors import git, rclone, remote, sync
from rag.core.errors import UnreadableError
from rag.core.people import Person
from rag.core.settings import Settings
from tests.pdfs import make_pdf
from tests.standins.loopback import LoopbackServer, Response

pytestmark = pytest.mark.usefixtures("fast_models")
needs_rclone = pytest.mark.skipif(not shutil.which("rclone"), reason="rclone is not installed")

FILES = {
    "docs/leave.md": "# Leave\n\n## Days off (paid)\n\nEveryone has 25 days off.",
    "docs/boiler.txt": "Warmhaus services the boiler.",
    "docs/größe #1.md": "Parcels weigh at most 9 kilos.",
    "docs/old.txt": "The fax is in the cellar.",
    "docs/tool.exe": "MZ",
    "secret.txt": "The safe opens with 4711.",
}


def outcomes(results):
    return {(each.name, each.status) for each in results if each.status != "unchanged"}


def refresh(vault):
    """Without the embedding that `Vault.refresh` goes on to."""
    return list(sync.refresh(vault._engine, 1))


@pytest.fixture
def folder(write, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("RCLONE_CONFIG", os.devnull)
    monkeypatch.setenv("RCLONE_CONFIG_DISK_TYPE", "local")
    return [write(name, text) for name, text in FILES.items()][-1].parent


def commit(folder, author="Ada", date="2024-03-01T10:00:00Z"):
    for command in (["init", "-b", "main"], ["add", "-A"], ["commit", "-m.", f"--date={date}"]):
        who = ["-c", f"user.name={author}", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *who, *command], cwd=folder, check=True, capture_output=True)


def edit(folder):
    (folder / "docs/leave.md").write_text(FILES["docs/leave.md"].replace("25", "thirty"))
    (folder / "docs/house").mkdir()
    (folder / "docs/boiler.txt").rename(folder / "docs/house/heating.txt")
    (folder / "docs/old.txt").unlink()


EDITED = {("leave.md", "replaced"), ("heating.txt", "replaced"), ("old.txt", "removed")}
SKIPPED = {("tool.exe", "skipped")}


@pytest.fixture
def git_host(folder):
    """`git http-backend`, which wants the password `host.token`."""

    def route(request):
        login = base64.b64encode(f"oauth2:{host.token}".encode()).decode()
        if request.headers.get("Authorization") != f"Basic {login}":
            return Response("", 401, {"WWW-Authenticate": 'Basic realm="git"'})
        env = {
            **os.environ,
            "GIT_PROJECT_ROOT": str(folder.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "PATH_INFO": request.path,
            "QUERY_STRING": urlencode(request.query),
            "REQUEST_METHOD": request.verb,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        host.wanted += re.findall(r"want (\w{40})", request.body.decode("latin-1"))
        command = ["git", "-c", "uploadpack.allowFilter=true", "http-backend"]
        done = subprocess.run(command, input=request.body, env=env, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Response(body, int(headers.pop("Status", "200")[:3]), headers)

    host = LoopbackServer(route)
    host.token, host.wanted = "s3cret-token", []
    yield host
    host.stop()


@pytest.mark.slow
def test_a_repository_is_followed_with_its_authors_and_only_changes_are_fetched(
    folder, git_host, write, home, monkeypatch, text_of
):
    write("docs/large.pdf", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n")
    write("docs/rates.csv", "City,Rate\nBonn,14\nOslo,31\n")
    (folder / "docs/link.txt").symlink_to("../secret.txt")
    commit(folder)
    address = f"git+{git_host.url}/files"
    monkeypatch.setenv("SYNCBOT_GIT_TOKENS", f"{git_host.url[7:]}=s3cret-token")
    monkeypatch.setenv("SYNCBOT_ALLOWED_HOSTS", "127.0.0.1")
    monkeypatch.setenv("SYNCBOT_SOURCE_LINKS", f"{address}=https://code.test/blob/{{path}}")
    with Library() as library:
        vault = library.vault("docs", create=True)
        added = vault.add(f"{address}#main:docs", wait=False)
        assert ("docs/large.pdf", "skipped") in outcomes(added)
        assert "4711" not in text_of(vault) and len(vault.documents()) == 5
        boiler = vault.document("boiler.txt").id
        vault.annotate("They come in May.", author="Al", document=boiler)

        edit(folder)
        commit(folder, "Grace", "2025-06-01T10:00:00Z")
        git_host.wanted.clear()
        assert outcomes(vault.refresh()) == EDITED | {("docs/tool.exe", "skipped")}
        assert len(set(git_host.wanted)) == 3  # the commit and two files
        assert vault.document("heating.txt").id == boiler and "in May" in text_of(vault)
        leave, parcels = (vault.search(each).passages[0] for each in ("days off", "parcels kilos"))
        assert leave.url == "https://code.test/blob/docs/leave.md#days-off-paid"
        assert (leave.author, leave.date) == ("Grace", datetime(2025, 6, 1, 10, tzinfo=UTC))
        assert (parcels.author, parcels.is_by_author) == ("Ada", True)
        assert parcels.url == "https://code.test/blob/docs/gr%C3%B6%C3%9Fe%20%231.md"
        assert vault.search("Oslo").passages[0].url.endswith("rates.csv?plain=1#L1")

        git_host.token = "another"
        [failed] = refresh(vault)
        assert "SYNCBOT_GIT_TOKENS" in failed.message and "thirty" in text_of(vault)
    assert not any(b"s3cret" in f.read_bytes() for f in home.rglob("*") if f.is_file())


def test_an_import_that_was_cut_short_goes_on_and_an_emptied_folder_removes_nothing(folder, vault):
    commit(folder)
    location = f"git+file://{folder}#:docs"
    next(sync.refresh(vault._engine, sync.register(vault._engine, 1, "git", location)))
    remote._visits.clear()  # as in a new process
    statuses = sorted(each.status for each in vault.add(location, wait=False))
    assert statuses == ["added"] * 3 + ["skipped", "unchanged"]
    shutil.rmtree(folder / "docs")
    commit(folder)
    assert "nothing was removed" in refresh(vault)[-1].message and len(vault.documents()) == 4
    [failed] = vault.add(f"git+file://{folder}#docs", wait=False)
    assert "no such branch" in failed.message and len(vault.sources()) == 1


@pytest.mark.parametrize(
    "given",
    [
        "git+ext::true",
        "git+--help",
        "git+ssh://-oOption/repo",
        "git+https://me:hunter2@code.test/repo",
        "git+https://code.test/repo#--help",
        "git+https://code.test/repo#main:../up",
        "rclone::local:/",
        "rclone:disk,copy_links:docs",
        "rclone:--help:docs",
        "rclone:disk:docs/../..",
        "rclone:disk",
        "notion:Handbook",
        "confluence:ENG/../x",
    ],
)
def test_what_could_be_a_flag_a_new_remote_or_a_way_out_is_no_location(given):
    with pytest.raises(UnreadableError) as refusal:
        sync.location_of(given)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("given", "link"),
    [
        ("https://github.com/a/b.git", "github.com/a/b/blob/HEAD/x/Y.md"),
        ("https://github.com/a/b/tree/v2/x", "github.com/a/b/blob/v2/x/Y.md"),
        ("ssh://git@gitlab.com/a/b/c.git#dev", "gitlab.com/a/b/c/-/blob/dev/x/Y.md"),
        ("https://github.com/a/b.wiki.git", "github.com/a/b/wiki/Y"),
        ("https://gitlab.com/a/b.wiki.git", "gitlab.com/a/b/-/wikis/x/Y"),
    ],
)
def test_links_to_github_and_gitlab(given, link):
    assert git.web_address(git.Address.of(f"git+{given}"), "x/Y.md") == f"https://{link}"


@pytest.fixture
def webdav(folder, monkeypatch, tmp_path):
    """The remote `dav`. Gives a function for the files that were downloaded since it last ran."""
    log = tmp_path / "webdav.log"
    options = ["--addr=127.0.0.1:0", "--dir-cache-time=0s", "--user=al", "--pass=hunter2", "-v"]
    with log.open("w") as out:
        server = subprocess.Popen(["rclone", "serve", "webdav", folder, *options], stderr=out)
    while not (url := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
        with pytest.raises(subprocess.TimeoutExpired):
            server.wait(0.05)
    login = base64.b64encode(b"al:hunter2").decode()
    monkeypatch.setenv("RCLONE_CONFIG_DAV_TYPE", "webdav")
    monkeypatch.setenv("RCLONE_CONFIG_DAV_URL", url[0])
    monkeypatch.setenv("RCLONE_CONFIG_DAV_HEADERS", f"Authorization,Basic {login}")
    with log.open() as lines:
        server.downloads = lambda: sorted(re.findall(r"([^/\n]+): GET from", lines.read()))
        yield server
    server.kill()
    server.wait()


@pytest.mark.slow
@needs_rclone
def test_a_webdav_folder_is_followed_and_no_outage_empties_the_vault(
    folder, webdav, write, monkeypatch, text_of, syncbot
):
    write("docs/crane.pdf", make_pdf(["A manual.", "The crane lifts 18 tonnes."]))
    monkeypatch.setenv("SYNCBOT_SOURCE_LINKS", "rclone:dav:=https://files.test/{path}")
    with Library() as library:
        vault = library.vault("docs", create=True)
        vault.add("rclone:dav:docs/", wait=False)
        assert len(webdav.downloads()) == len(vault.documents()) == 5
        assert vault.search("crane").passages[0].url == "https://files.test/docs/crane.pdf#page=2"
        boiler = vault.document("boiler.txt").id
        edit(folder)
        assert outcomes(refresh(vault)) == EDITED | SKIPPED
        assert webdav.downloads() == ["heating.txt", "leave.md"]
        assert vault.document("heating.txt").id == boiler and "25" not in text_of(vault)

        with monkeypatch.context() as changed:
            changed.setenv("RCLONE_CONFIG_DAV_HEADERS", "Authorization,Basic expired")
            assert "rclone config reconnect dav:" in refresh(vault)[-1].message
        assert "refused the login" in syncbot("sources", "docs").out
        shutil.rmtree(folder / "docs")
        assert "no such folder" in refresh(vault)[-1].message
        (folder / "docs").mkdir()
        assert "nothing was removed" in refresh(vault)[-1].message
        assert len(vault.documents()) == 4


@needs_rclone
def test_an_owner_reaches_only_what_is_on_offer(folder, monkeypatch):
    (folder / "docs/out").symlink_to(folder)
    offer = f"rclone:disk:{folder}/docs"
    monkeypatch.setenv("SYNCBOT_CONNECTIONS", f"{offer},git+file://{folder}")
    assert sync.offered(Settings.load()) == [offer]
    assert sync.within_offer(Settings.load(), offer, "/etc") == f"{offer}/etc"
    with Library() as library:
        vault, al = library.vault("docs", create=True), Person("T1", "U1")
        for location, why in ((f"{offer}/out", "no folder out"), (f"{offer}2", "not on offer")):
            id_ = sync.register(vault._engine, 1, "rclone", location, author=al)
            assert why in next(sync.refresh(vault._engine, id_)).message
        assert vault.documents() == vault.sources() == []


def test_a_missing_program_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UnreadableError, match="rclone is not installed"):
        rclone.Rclone().check(Settings.load(), "rclone:drive:")
