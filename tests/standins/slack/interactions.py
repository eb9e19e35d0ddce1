"""Slash commands, clicks and submissions, and the app's ways of answering them."""

from dataclasses import dataclass

from tests.standins.slack import markup
from tests.standins.slack.arguments import flag
from tests.standins.slack.errors import LimitError, require
from tests.standins.slack.messages import Message, View
from tests.standins.slack.workspace import APP_ID, DOMAIN, TEAM_ID, Channel, User

RESPONSE_USES = 5
RESPONSE_SECONDS = 30 * 60


@dataclass
class ResponseUrl:
    user: User
    channel: Channel
    issued_at: float
    clicked: Message | None
    last_reply: Message | None = None
    uses: int = 0


class Interactions:
    def __init__(self, workspace, courier, chat, views):
        self.base_url = None
        self._workspace = workspace
        self._courier = courier
        self._chat = chat
        self._views = views
        self._response_urls = {}

    def command(self, user, channel, line, force=False):
        manifest = self._workspace.manifest
        command, _, text = line.partition(" ")
        assert command in manifest.commands, f"{command} is not in the manifest"
        assert "commands" in manifest.scopes, "the app lacks the commands scope"
        assert force or not user.outsider, "outsiders cannot run the app's commands"
        linkify = manifest.commands[command].get("should_escape", False)
        url, target = self._issue_response_url(user, channel)
        payload = {
            "command": command,
            "text": markup.as_typed(text.strip(), linkify),
            "team_id": TEAM_ID,
            "team_domain": DOMAIN,
            "channel_id": channel.id,
            "channel_name": channel.name,
            "user_id": user.id,
            "user_name": user.name,
            "api_app_id": APP_ID,
            "is_enterprise_install": "false",
            "response_url": url,
            "trigger_id": self._views.issue_trigger(user),
        }
        return self._deliver("slash_commands", payload, command, self._show_ack, target)

    def click(self, user, surface, button):
        action = {
            "type": "button",
            "action_id": button.action_id,
            "block_id": button.block_id,
            "text": {"type": "plain_text", "text": button.label},
            "action_ts": self._workspace.new_ts(),
        }
        if button.value is not None:
            action["value"] = button.value
        return self.act(user, surface, action)

    def act(self, user, surface, action):
        payload = self._payload("block_actions", user) | {"actions": [action]}
        if isinstance(surface, View):
            payload["container"] = {"type": "view", "view_id": surface.id}
            payload["view"] = surface.as_json()
        else:
            payload |= self._message_context(user, surface)
        return self._deliver("interactive", payload, f"click on {action['action_id']}")

    def shortcut(self, user, message, name):
        manifest, channel = self._workspace.manifest, message.conversation
        assert name in manifest.message_shortcuts, f"{name!r} is not in the manifest"
        assert "commands" in manifest.scopes, "the app lacks the commands scope"
        assert not user.outsider, "people from another organisation do not see the app's shortcuts"
        payload = self._payload("message_action", user) | {
            "callback_id": manifest.message_shortcuts[name],
            "action_ts": self._workspace.new_ts(),
            "channel": {"id": channel.id, "name": channel.name},
            "message_ts": message.ts,
            "message": message.as_json(),
            "response_url": self._issue_response_url(user, channel)[0],
        }
        return self._deliver("interactive", payload, f"shortcut {name}")

    def submit(self, user, view, values):
        submitted = view.as_json() | {"state": {"values": values}}
        payload = self._payload("view_submission", user) | {"view": submitted}
        return self._deliver("interactive", payload, "view_submission", self._after_submit, view)

    def respond(self, path, args):
        target = self._response_urls.get(path)
        require(target, "invalid_token")
        if self._workspace.now() - target.issued_at > RESPONSE_SECONDS:
            raise LimitError("expired_url", "a response_url lasts 30 minutes")
        if target.uses >= RESPONSE_USES:
            raise LimitError("used_url", f"a response_url works {RESPONSE_USES} times")
        target.uses += 1
        original = target.clicked or target.last_reply
        if flag(args, "delete_original"):
            require(original and not original.deleted, "message_not_found")
            self._chat.remove(original)
            if args.get("text") or args.get("blocks"):
                self._reply(target, args)
        # After a click, replacing is the default, and the original's readers see the new text.
        elif original and flag(args, "replace_original", default=bool(target.clicked)):
            require(not original.deleted, "message_not_found")
            self._chat.revise(original, self._chat.compose(args, original.ephemeral))
        else:
            self._reply(target, args)
        return {}

    def _reply(self, target, args):
        recipient = None if args.get("response_type") == "in_channel" else target.user.id
        target.last_reply = self._chat.publish_as_bot(target.channel, args, recipient)

    def _show_ack(self, target, ack):
        if any(ack.get(key) for key in ("text", "blocks", "attachments")):
            self._reply(target, ack)

    def _after_submit(self, view, ack):
        match ack.get("response_action"):
            case "update":
                self._views.render(view, ack, "modal")
            case "push":
                self._views.render(self._views.new_view(view.user_id), ack, "modal")
            case action:
                view.deleted = action != "errors"

    def _deliver(self, kind, payload, name, on_ack=None, subject=None):
        """Waits for the acknowledgement or its deadline, as the person's client does."""
        assert self._courier.transport.connected, "no app is connected"
        delivery = self._courier.deliver(kind, payload, name)
        delivery.done.wait()
        if delivery.acked and on_ack:
            try:
                with self._workspace.lock:
                    on_ack(subject, delivery.ack_payload or {})
            except LimitError as error:
                self._workspace.violations.append(f"ack of {name}: {error.summary}")
        return delivery

    def _issue_response_url(self, user, channel, clicked=None):
        path = f"/respond/{self._workspace.new_id('R')}"
        self._response_urls[path] = ResponseUrl(user, channel, self._workspace.now(), clicked)
        return self.base_url + path, self._response_urls[path]

    def _payload(self, kind, user):
        assert self._workspace.manifest.interactive, "interactivity is off in the manifest"
        return {
            "type": kind,
            "api_app_id": APP_ID,
            "team": {"id": TEAM_ID, "domain": DOMAIN},
            "enterprise": None,
            "is_enterprise_install": False,
            "user": {"id": user.id, "username": user.name, "team_id": user.team_id},
            "trigger_id": self._views.issue_trigger(user),
        }

    def _message_context(self, user, message):
        channel = message.conversation
        container = {
            "type": "message",
            "message_ts": message.ts,
            "channel_id": channel.id,
            "is_ephemeral": message.ephemeral,
        }
        if message.thread_ts:
            container["thread_ts"] = message.thread_ts
        context = {
            "container": container,
            "channel": {"id": channel.id, "name": channel.name},
            "state": {"values": {}},
            "response_url": self._issue_response_url(user, channel, message)[0],
        }
        # Slack does not store an ephemeral message, so it cannot send one back.
        return context if message.ephemeral else context | {"message": message.as_json()}
