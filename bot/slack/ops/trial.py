"""A first contact with the real Slack: each kind of call once, and nothing left behind."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from bot.slack.client.api import Client, SlackRefused, download, file_info, paged, upload
from bot.slack.client.blocks import Paragraph, Payload, Run, messages
from rag.connectors.threads import OWN_POST_MARK
from rag.core.errors import SyncBotError
from rag.jobs.queue import RetryLater
from rag.operations.checkup import Health

_TEXT = "A test by `syncbot doctor`. It is deleted in a moment."
_FILE = "Grüße from syncbot doctor.\n".encode()
_MARK = f"{OWN_POST_MARK}trial"
_INVITE = "Give the channel's ID (C..., at the foot of its details), and invite the bot to it."
_RULES = "Try another channel, or have an admin let apps post in this one."
_REMEDIES = {
    "channel_not_found": _INVITE,
    "not_in_channel": _INVITE,
    "is_archived": "Choose a channel that is not archived.",
    "restricted_action": _RULES,
    "ekm_access_denied": _RULES,
}


class Trial:
    def __init__(self, client: Client, channel: str) -> None:
        self._client, self._channel = client, channel
        self._posts: list[str] = []
        self._file = ""

    def run(self) -> Iterator[tuple[Health, str]]:
        # Each step, and what its failure means for the bot.
        steps: dict[str, tuple[Callable[[], object], str]] = {
            "Post": (self._post, "The bot can't reply there."),
            "Read back": (self._read_back, "After a lost response it may answer twice."),
            "Edit": (self._edit, "Answers get no suggestions, and can't be retracted."),
            "React": (self._react, "Nothing shows that it is working."),
            "Stream": (self._stream, "Written answers appear whole, not as they grow."),
            "Upload": (self._upload, "It can't send pages, originals or exports."),
            "Download": (self._download, "It can't read attached files."),
        }
        try:
            for name, (step, harm) in steps.items():
                if name == "Post" or self._file or (self._posts and name != "Download"):
                    yield _outcome(name, step, harm)
        finally:
            left = self._posts and _outcome("Delete", self._delete, "Delete the test by hand.")
        if left:
            yield left

    def _post(self) -> None:
        sent = self._client.chat_postMessage(channel=self._channel, **_payload(_TEXT))
        self._channel = sent["channel"]  # it may have been given by name
        self._posts.append(sent["ts"])

    def _read_back(self) -> None:
        found = self._client.conversations_replies(channel=self._channel, ts=self._posts[0])
        blocks = (block for each in found["messages"] for block in each.get("blocks") or ())
        if not any(block.get("block_id") == _MARK for block in blocks):
            raise SyncBotError("Slack gave the message back without its mark. Please report that.")

    def _edit(self) -> None:
        where = {"channel": self._channel, "ts": self._posts[0]}
        self._client.chat_update(**where, **_payload(f"{_TEXT} Edited."))

    def _react(self) -> None:
        self._client.reactions_add(channel=self._channel, timestamp=self._posts[0], name="eyes")

    def _stream(self) -> None:
        client, reader = self._client, self._a_reader()
        ts = client.chat_startStream(
            channel=self._channel,
            thread_ts=self._posts[0],
            markdown_text="Streamed ",
            recipient_user_id=reader["id"],
            recipient_team_id=reader.get("team_id"),
        )["ts"]
        self._posts.append(ts)
        client.chat_appendStream(channel=self._channel, ts=ts, markdown_text="in two pieces.")
        client.chat_stopStream(channel=self._channel, ts=ts)
        client.chat_update(channel=self._channel, ts=ts, **_payload(_TEXT))  # as an answer does

    def _a_reader(self) -> dict[str, Any]:
        """Slack wants to be told whom a stream is for."""
        for member in paged(self._client.conversations_members, "members", channel=self._channel):
            user: dict[str, Any] = self._client.users_info(user=member)["user"]
            if not (user.get("is_bot") or user.get("deleted")):
                return user
        raise SyncBotError("There is nobody in the channel to stream to. Join it.")

    def _upload(self) -> None:
        file = upload(self._client, "syncbot-test.txt", _FILE)
        self._client.files_completeUploadExternal(
            files=[{"id": file}], channel_id=self._channel, thread_ts=self._posts[0]
        )
        self._file = file

    def _download(self) -> None:
        if download(self._client, file_info(self._client, self._file)).data != _FILE:
            raise SyncBotError("Other bytes came back than were sent. Check for a proxy.")

    def _delete(self) -> None:
        client, posts = self._client, list(self._posts)
        with suppress(SlackRefused):  # the message that shows the file has a `ts` of its own
            thread = paged(
                client.conversations_replies, "messages", channel=self._channel, ts=posts[0]
            )
            posts += [
                each["ts"]
                for each in thread
                if any(file.get("id") == self._file for file in each.get("files") or ())
            ]
        for ts in reversed(dict.fromkeys(posts)):
            client.chat_delete(channel=self._channel, ts=ts)
        if self._file:
            client.files_delete(file=self._file)


def _payload(text: str) -> Payload:
    [payload] = messages([Paragraph([Run(text)])])
    payload["blocks"][0]["block_id"] = _MARK
    return payload


def _outcome(name: str, step: Callable[[], object], harm: str) -> tuple[Health, str]:
    try:
        step()
    except RetryLater:
        return Health.PROBLEM, f"{name}: Slack is limiting calls. Try again in a minute."
    except SyncBotError as error:
        code = error.code if isinstance(error, SlackRefused) else ""
        remedy = next((text for start, text in _REMEDIES.items() if code.startswith(start)), "")
        return Health.PROBLEM, f"{name}: {error} {harm} {remedy}".strip()
    return Health.OK, f"{name} works."
