"""FakeSlack: wires the parts together and gives tests their handles."""

import time
from functools import partial

from tests.standins.loopback import LoopbackServer, Response
from tests.standins.slack import files
from tests.standins.slack.administration import Administration
from tests.standins.slack.chat import Chat
from tests.standins.slack.delivery import Courier
from tests.standins.slack.directory import Directory
from tests.standins.slack.events import Events
from tests.standins.slack.interactions import Interactions
from tests.standins.slack.manifest import Manifest
from tests.standins.slack.people import Person
from tests.standins.slack.signed_http import SignedHttp
from tests.standins.slack.socket_mode import SocketMode
from tests.standins.slack.uploads import Uploads
from tests.standins.slack.views import Views
from tests.standins.slack.web_api import APP_TOKEN, BOT_TOKEN, DROP, Held, WebApi, rate_limited
from tests.standins.slack.workspace import BOT_USER_ID, TEAM_ID, Channel, Workspace


class FakeSlack(Administration):
    """One workspace with the manifest's app installed. Use it as a context manager."""

    bot_token = BOT_TOKEN
    app_token = APP_TOKEN
    signing_secret = "stand-in-signing-secret"
    team_id = TEAM_ID
    bot_user_id = BOT_USER_ID

    def __init__(self, manifest, page_size=2, ack_timeout=3, retry_delays=(0, 0.5, 1.5)):
        workspace = Workspace(Manifest(manifest))
        self._courier = Courier(workspace, ack_timeout, retry_delays)
        super().__init__(workspace, Events(workspace, self._courier))
        self.chat = Chat(workspace, self.events)
        self.views = Views(workspace)
        self.interactions = Interactions(workspace, self._courier, self.chat, self.views)
        self.directory = Directory(workspace, page_size)
        self.uploads = Uploads(workspace, self.chat)
        self._api = WebApi(
            workspace,
            self.chat,
            self.directory,
            self.views,
            self.interactions,
            self.uploads,
            issue_socket_url=lambda: self._socket.issue_url(),
        )
        self.rate_limits = self._api.rate_limits
        self.calls = self._api.calls
        self.deliveries = self._courier.deliveries
        self.posts = workspace.posts
        self.violations = workspace.violations

    def __enter__(self):
        self._socket = self._courier.transport = SocketMode()
        self._http = LoopbackServer(self._route)
        self._sign_in = LoopbackServer(partial(files.sign_in_page, self.workspace))
        self.interactions.base_url = self.uploads.base_url = self._http.url
        self.api_url = f"{self._http.url}/api/"
        return self

    def __exit__(self, *exc_info):
        self._courier.stop()
        self._socket.stop()
        self._http.stop()
        self._sign_in.stop()

    @property
    def env(self):
        return {
            "SLACK_BOT_TOKEN": self.bot_token,
            "SLACK_APP_TOKEN": self.app_token,
            "SLACK_SIGNING_SECRET": self.signing_secret,
            "SLACK_API_URL": self.api_url,
        }

    # Setting the scene. None of these raises an event.

    def user(self, name, **traits):
        """Traits: guest, outsider, admin, bot, tz, locale."""
        person = Person(self, name, **traits)
        with self.workspace.lock:
            self.workspace.users[person.id] = person
            self.workspace.admit_new_readers()
        return person

    def channel(self, name, members=(), private=False, with_bot=True):
        ids = [member.id for member in members] + ([BOT_USER_ID] if with_bot else [])
        # Private channels get a C too: the prefix says nothing about privacy.
        channel = Channel(self.workspace.new_id("C"), name, "group" if private else "channel", ids)
        channel.shared = any(member.outsider for member in members)
        self.workspace.channels.append(channel)
        return channel

    def file(self, name, data=b"", **traits):
        """Traits: mimetype, stub, external, external_url, tombstone, login_page, and see `File`."""
        data = data.encode() if isinstance(data, str) else data
        file = files.File(self.workspace.new_id("F"), name, data, self._http.url, **traits)
        self.workspace.files[file.id] = file
        return file

    # Delivery.

    def deliver_over_http(self, url):
        self._courier.transport = SignedHttp(url, self.signing_secret)

    def deliver_through(self, transport):
        self._courier.transport = transport

    def wait_connected(self, timeout=30):
        self.wait_for(lambda: self._courier.transport.connected, timeout, "the app to connect")

    def drop_connection(self, abrupt=False):
        """Ask the app to reconnect. An abrupt close goes unnoticed until the SDK's next ping."""
        self._socket.drop(abrupt)

    def redeliver(self, message):
        """Send a message's events again, under the same event ids."""
        assert message.deliveries, f"{message} raised no event"
        return [
            self._courier.deliver(first.kind, first.payload, first.name, first_attempt=1)
            for first in message.deliveries
        ]

    # Faults. The method "response_url" stands for posts to one.

    def fail_next(self, method, error=None, status=None, retry_after=1, times=1):
        assert error or status, "give an error or a status"
        if status == 429:
            response = rate_limited(retry_after)
        else:
            response = Response({"ok": False, "error": error or "internal_error"}, status or 200)
        self._api.faults[method].extend([response] * times)

    def drop_next_response(self, method, times=1):
        """Carry out the call, then close the connection without answering."""
        self._api.faults[method].extend([DROP] * times)

    def hold_next(self, method):
        """Close the connection, and carry out the call only when the returned function is run."""
        self._api.faults[method].append(held := Held())
        return held.carry_out

    def advance(self, seconds):
        """Age triggers, response URLs and rate limits."""
        self.workspace.skipped_seconds += seconds

    # Observing.

    def replies(self, message):
        root = message.thread_ts or message.ts
        return [
            post
            for post in self.posts
            if post.conversation is message.conversation
            and post.thread_ts == root
            and not post.deleted
        ]

    def calls_to(self, method):
        return [call for call in self.calls if call.method == method]

    def mark(self):
        """This moment, for `wait_for_text(after=...)`."""
        return self.workspace.tick()

    def settle(self, timeout=30):
        """Wait until each delivery is acknowledged or given up, so `violations` is complete."""
        deliveries = self.deliveries
        self.wait_for(lambda: all(each.done.is_set() for each in deliveries), timeout, "all acks")

    def wait_for(self, predicate, timeout=30, what="a condition"):
        deadline = time.monotonic() + timeout
        while not (value := predicate()):
            if time.monotonic() > deadline:
                raise AssertionError(f"Waited {timeout} s for {what}.\n{self._recent_activity()}")
            time.sleep(0.01)
        return value

    def _recent_activity(self):
        failed = [call for call in self.calls if not call.response["ok"]]
        sections = {
            "Recent posts": [f"{post} read by {sorted(post.readers)}" for post in self.posts],
            "Failed calls": [f"{call.method}: {call.response}" for call in failed],
            "Deliveries": self.deliveries,
            "Violations": self.violations,
        }
        return "\n".join(
            f"{title}:" + ("".join(f"\n  {line}" for line in lines[-8:]) or " none")
            for title, lines in sections.items()
        )

    def _route(self, request):
        match request.path.split("/")[1]:
            case "api" | "respond":
                return self._api.handle(request)
            case "files-pri" | "files-origin":
                return files.download(self.workspace, request, self.bot_token, self._sign_in.url)
            case "upload":
                return self.uploads.receive(request)
            case "external":
                return files.third_party_page(self.workspace, request)
            case "files":
                return Response(files.LOGIN_PAGE)
        return Response("Not found", 404)
