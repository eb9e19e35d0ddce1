"""Which vaults a channel has, and what goes into them from Slack."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from bot.slack.runtime import offers, uploads
from bot.slack.runtime.context import Bot
from bot.slack.runtime.feature import Feature
from bot.slack.runtime.tasks import Save, Task
from bot.slack.vaults import channel_sync, documents, links, sources, tasks, threads


def _tasks_for(bot: Bot, event: dict[str, Any], event_id: str) -> Iterator[Task]:
    match event["type"]:
        case "member_joined_channel" if event["user"] == bot.me.user_id:
            yield tasks.Greet(event_id=event_id, channel=event["channel"])
        case "channel_id_changed":
            old_id, new_id = event["old_channel_id"], event["new_channel_id"]
            yield tasks.MoveChannel(event_id=event_id, channel=old_id, new_id=new_id)
        case "channel_deleted" | "group_deleted":
            yield tasks.ForgetChannel(event_id=event_id, channel=event["channel"])
        case "file_deleted":
            yield tasks.ForgetFile(file_id=event["file_id"])
        case "reaction_added" if event["item"]["type"] == "message":
            emoji = event["reaction"].partition("::")[0]  # without its skin tone
            save = Save.from_reaction(event, event_id)
            if emoji == bot.save_emoji and not save.direct:
                yield save
        case "message":
            new, old = event.get("message"), event.get("previous_message")
            message = new or old or event
            # Link previews and new replies raise message_changed too.
            parts = ("text", "files", "blocks", *["attachments"] * ("bot_id" in message))
            if new and old and all(new.get(part) == old.get(part) for part in parts):
                return
            thread = message.get("thread_ts") or event.get("deleted_ts") or message["ts"]
            is_new = message is event and "deleted_ts" not in event
            if message.get("user") != bot.me.user_id and channel_sync.is_followed(
                bot, event["channel"], thread, is_new=is_new
            ):
                yield tasks.SyncThread(event_id=event_id, channel=event["channel"], thread=thread)


FEATURE = Feature(
    handlers={
        tasks.Greet: links.greet,
        tasks.MoveChannel: links.move_channel,
        tasks.ForgetChannel: links.forget_channel,
        Save: threads.run_save,
        tasks.Announce: channel_sync.announce,
        tasks.SyncThread: channel_sync.sync_thread,
        tasks.Sweep: channel_sync.sweep,
        tasks.AddPostedFile: channel_sync.add_posted_file,
        tasks.BackfillFile: channel_sync.add_posted_file,
        tasks.ForgetFile: channel_sync.forget_file,
        tasks.CheckFiles: channel_sync.check_files,
        tasks.RefreshSource: sources.refresh_where_it_is,
        tasks.ReadPage: sources.refresh_source,
    },
    commands={
        "link": links.link_command,
        "unlink": links.unlink_command,
        "open": links.open_command,
        "close": links.close_command,
        "status": documents.status_command,
        "add": sources.add_command,
        "annotate": documents.annotate_command,
        "edit": documents.edit_command,
        "list": documents.list_command,
        "remove": documents.remove_command,
        "files": partial(channel_sync.switch_command, "files"),
        "index": partial(channel_sync.switch_command, "messages"),
    },
    offers={
        offers.NewVault: links.new_vault,
        offers.LinkVault: links.link_vault,
        offers.OpenVault: links.open_vault,
        offers.AddSource: sources.add_source,
        offers.Annotate: documents.annotate,
        offers.ReplaceFiles: uploads.replace_files,
        offers.SaveThread: threads.save_thread,
        offers.ListDocuments: documents.list_documents,
        offers.RemoveDocument: documents.remove_document,
        offers.RemoveSource: documents.remove_source,
        offers.Follow: channel_sync.switch_on,
        offers.ForgetFollowed: channel_sync.forget_followed,
    },
    tasks_for=_tasks_for,
    schedule=sources.schedule,
)
