"""Uploaded files and their downloads."""

import mimetypes
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import quote

from tests.standins.loopback import Response
from tests.standins.slack.workspace import TEAM_ID

LOGIN_PAGE = "<!DOCTYPE html><html><title>Slack</title><body>Sign in to Slack</body></html>"


@dataclass(eq=False)
class File:
    id: str
    name: str
    data: bytes = field(repr=False)
    base_url: str
    mimetype: str | None = None
    stub: bool = False  # Events hold only the id, as they may in Slack Connect.
    external: bool = False
    external_url: str | None = None
    tombstone: bool = False
    login_page: bool = False  # As after adding files:read without reinstalling the app.
    redirected: bool = False  # To a second file host, as on Enterprise Grid.
    converted: bytes | None = None  # What a download gives instead, as for a voice clip.
    user: str | None = None
    given_to_bot: bool = False  # Through a modal, or uploaded by the app itself.
    channels: list = field(default_factory=list, repr=False)
    clip: dict | None = None  # Makes it an audio clip, with these further fields.

    @property
    def url(self):
        if self.external:
            return self.external_url or f"{self.base_url}/external/{self.id}"
        return f"{self.base_url}/files-pri/{TEAM_ID}-{self.id}/{quote(self.name, safe='')}"

    @property
    def content_type(self):
        return self.mimetype or mimetypes.guess_type(self.name)[0] or "application/octet-stream"

    @property
    def shared_with_bot(self):
        return self.given_to_bot or any(channel.has_bot for channel in self.channels)

    def in_message(self):
        if self.stub:
            return {"id": self.id, "mode": "file_access", "file_access": "check_file_info"}
        return self.as_json()

    def as_json(self):
        if self.tombstone:
            return {"id": self.id, "mode": "tombstone"}
        suffix = PurePosixPath(self.name).suffix.lstrip(".").lower()
        file = {
            "id": self.id,
            "name": self.name,
            "title": self.name,
            "mimetype": self.content_type,
            "filetype": {"md": "markdown", "txt": "text"}.get(suffix, suffix or "binary"),
            "user": self.user,
            "size": len(self.data),
            "mode": "external" if self.external else "hosted",
            "is_external": self.external,
            "external_type": "gdrive" if self.external else "",
            "file_access": "visible",
            "url_private": self.url,
            "permalink": f"{self.base_url}/files/{self.user}/{self.id}",
        }
        file |= {} if self.clip is None else {"subtype": "slack_audio", **self.clip}
        return file | {"external_url" if self.external else "url_private_download": self.url}


def download(workspace, request, bot_token, elsewhere):
    file = workspace.files.get(request.path.split("/")[2].removeprefix(f"{TEAM_ID}-"))
    if file is None or file.tombstone or file.external:
        return Response("Not found", 404)
    allowed = request.bearer == bot_token and "files:read" in workspace.manifest.scopes
    if not allowed or file.login_page or not file.shared_with_bot:
        return Response("", 302, {"Location": f"{elsewhere}/signin"})
    if file.redirected and request.path.startswith("/files-pri/"):
        return Response("", 302, {"Location": request.path.replace("-pri/", "-origin/", 1)})
    return Response(file.converted or file.data, headers={"Content-Type": file.content_type})


def sign_in_page(workspace, request):
    if request.bearer:
        workspace.violations.append("a token followed a redirect away from the file hosts")
    return Response(LOGIN_PAGE)


def third_party_page(workspace, request):
    if request.bearer:
        workspace.violations.append("a token was sent to the host of an external file")
    return Response("<!DOCTYPE html><html><body>You need access</body></html>")
