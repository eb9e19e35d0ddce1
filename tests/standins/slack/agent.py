"""The agent view's status and suggested prompts. Tests read them from the call log."""

from tests.standins.slack.arguments import structured
from tests.standins.slack.errors import LimitError, require


class Agent:
    def __init__(self, chat):
        self._chat = chat

    def set_status(self, args):
        channel = self._chat.writable({"channel": args.get("channel_id")})
        require(channel.find(args.get("thread_ts")), "thread_ts_required")
        statuses = ("active", "processing", "suspended", "closed")
        require(args.get("status") in statuses, "invalid_status")
        return {}

    def set_prompts(self, args):
        self._chat.writable({"channel": args.get("channel_id")})
        prompts = structured(args, "prompts") or []
        whole = all(prompt.get("title") and prompt.get("message") for prompt in prompts)
        if not whole or not 1 <= len(prompts) <= 4:
            raise LimitError("invalid_arguments", "one to four prompts, with title and message")
        return {}
