"""The Web API's front door: tokens, scopes, rate limits, injected faults, and the call log."""

from collections import defaultdict, deque
from typing import NamedTuple

from tests.standins.loopback import Response
from tests.standins.slack.agent import Agent
from tests.standins.slack.arguments import read_arguments
from tests.standins.slack.errors import LimitError, SlackError, require
from tests.standins.slack.rate_limits import PER_CHANNEL, TIER_2, TIER_3, TIER_4, RateLimits
from tests.standins.slack.streams import Streams
from tests.standins.slack.workspace import BOT_ID, BOT_USER_ID, DOMAIN, TEAM_ID

BOT_TOKEN = "xoxb-stand-in"
APP_TOKEN = "xapp-stand-in"
SOCKET_METHOD = "apps.connections.open"
RESPONSE_URL = "response_url"  # Stands for the method in the call log and in injected faults.
DROP = object()


class Call(NamedTuple):
    method: str
    args: dict
    response: dict


class Held:
    """A call that Slack takes so long over that the client gives up."""

    call = None

    def carry_out(self):
        self.call()


def rate_limited(seconds):
    return Response({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": seconds})


class WebApi:
    def __init__(self, workspace, chat, directory, views, interactions, uploads, issue_socket_url):
        self.calls = []
        self.faults = defaultdict(deque)
        self.rate_limits = RateLimits(workspace.now)
        self._workspace = workspace
        self._interactions = interactions
        streams, agent = Streams(workspace, chat), Agent(chat)
        # A scope that depends on the kind of conversation is checked by the handler.
        self.methods = {
            "auth.test": (self._auth_test, None, TIER_4),
            SOCKET_METHOD: (lambda _: {"url": issue_socket_url()}, None, TIER_3),
            "chat.postMessage": (chat.post_message, "chat:write", PER_CHANNEL),
            "chat.postEphemeral": (chat.post_ephemeral, "chat:write", TIER_4),
            "chat.update": (chat.update, "chat:write", TIER_3),
            "chat.startStream": (streams.start, "chat:write", TIER_2),
            "chat.appendStream": (streams.append, "chat:write", TIER_4),
            "chat.stopStream": (streams.stop, "chat:write", TIER_2),
            "chat.delete": (chat.delete, "chat:write", TIER_3),
            "chat.getPermalink": (chat.get_permalink, None, TIER_4),
            "agents.sessions.setStatus": (agent.set_status, "chat:write", TIER_3),
            "assistant.threads.setSuggestedPrompts": (agent.set_prompts, "assistant:write", TIER_4),
            "reactions.add": (chat.add_reaction, "reactions:write", TIER_3),
            "reactions.remove": (chat.remove_reaction, "reactions:write", TIER_2),
            "conversations.info": (directory.conversation_info, None, TIER_3),
            "conversations.members": (directory.members, None, TIER_4),
            "conversations.history": (directory.history, None, TIER_3),
            "conversations.replies": (directory.replies, None, TIER_3),
            "conversations.open": (directory.open, "im:write", TIER_3),
            "conversations.list": (directory.conversations, None, TIER_2),
            "users.info": (directory.user_info, "users:read", TIER_4),
            "users.list": (directory.users, "users:read", TIER_2),
            "users.conversations": (directory.user_conversations, None, TIER_3),
            "files.info": (directory.file_info, "files:read", TIER_4),
            "files.delete": (uploads.delete, "files:write", TIER_3),
            "files.getUploadURLExternal": (uploads.begin, "files:write", TIER_4),
            "files.completeUploadExternal": (uploads.complete, "files:write", TIER_4),
            "views.open": (views.open, None, TIER_4),
            "views.update": (views.update, None, TIER_4),
            "views.publish": (views.publish, None, TIER_4),
        }

    def handle(self, request):
        is_method = request.path.startswith("/api/")
        method = request.path.removeprefix("/api/") if is_method else RESPONSE_URL
        args = read_arguments(request)
        with self._workspace.lock:
            fault = self.faults[method].popleft() if self.faults[method] else None
            if isinstance(fault, Held):
                fault.call = lambda: self.handle(request)
                return None
            response = fault if isinstance(fault, Response) else self._answer(method, args, request)
            self.calls.append(Call(method, args, response.body))
        return None if fault is DROP else response

    def _answer(self, method, args, request):
        try:
            if method == RESPONSE_URL:
                return Response({"ok": True, **self._interactions.respond(request.path, args)})
            response = self._call(method, args, request.bearer or args.get("token"))
        except SlackError as error:
            if isinstance(error, LimitError):
                self._workspace.violations.append(f"{method}: {error.summary}")
            response = Response(error.body, 404 if method == RESPONSE_URL else 200)
        if request.bearer == BOT_TOKEN:
            response.headers["x-oauth-scopes"] = self._workspace.manifest.granted
        return response

    def _call(self, method, args, token):
        require(method in self.methods, "unknown_method")
        require(token, "not_authed")
        require(token in (BOT_TOKEN, APP_TOKEN), "invalid_auth")
        require((token == APP_TOKEN) == (method == SOCKET_METHOD), "not_allowed_token_type")
        handler, scope, tier = self.methods[method]
        if scope:
            self._workspace.manifest.require_scope(scope)
        bucket = (method, args.get("channel") if tier is PER_CHANNEL else None)
        if seconds := self.rate_limits.retry_after(bucket, tier):
            return rate_limited(seconds)
        return Response({"ok": True, **handler(args)})

    def _auth_test(self, args):
        return {
            "url": f"https://{DOMAIN}.slack.com/",
            "team": DOMAIN.title(),
            "team_id": TEAM_ID,
            "user": self._workspace.manifest.bot_name,
            "user_id": BOT_USER_ID,
            "bot_id": BOT_ID,
            "is_enterprise_install": False,
        }
