"""Changes to channels and accounts. Each raises Slack's events for it, unless `silent`."""

from tests.standins.slack.workspace import BOT_USER_ID, OTHER_TEAM_ID


class Administration:
    """The administrator's half of FakeSlack."""

    def __init__(self, workspace, events):
        self.workspace = workspace
        self.events = events

    def add_member(self, channel, user, silent=False, **fields):
        with self.workspace.lock:
            assert user.id not in channel.members, f"{user.name} is already in #{channel.name}"
            channel.members.append(user.id)
            channel.shared |= user.outsider
            self.workspace.admit_new_readers()
            if not silent:
                self.events.joined(channel, user, **fields)

    def remove_bot(self, channel, silent=False):
        # Under the lock, the app's next call finds the bot gone although the event went first.
        with self.workspace.lock:
            self._announce("left", channel, silent)
            channel.members.remove(BOT_USER_ID)

    def rename(self, channel, name, silent=False):
        channel.name = name
        self._announce("rename", channel, silent, channel={"id": channel.id, "name": name})

    def archive(self, channel, silent=False):
        channel.archived = True
        self._announce("archive", channel, silent)

    def unarchive(self, channel, silent=False):
        channel.archived = False
        self._announce("unarchive", channel, silent)

    def delete(self, channel, silent=False):
        channel.deleted = True
        self._announce("deleted", channel, silent)

    def change_id(self, channel, silent=False):
        old_id, channel.id = channel.id, self.workspace.new_id("C")
        if not silent:
            ids = {"old_channel_id": old_id, "new_channel_id": channel.id}
            self.events.emit("channel_id_changed", channel, **ids)

    def share(self, channel, outsider, silent=False):
        with self.workspace.lock:
            channel.shared = True
            if not silent:
                fields = {"channel": channel.id, "connected_team_id": OTHER_TEAM_ID}
                self.events.emit("channel_shared", channel, **fields)
            self.add_member(channel, outsider, silent)

    def deactivate(self, user, silent=False):
        """The account stays in member lists, so the app has to look at `deleted`."""
        user.deleted = True
        self._announce_user(user, silent)

    def make_guest(self, user, silent=False):
        user.guest = True
        self._announce_user(user, silent)

    def delete_file(self, file, silent=False):
        file.tombstone = True
        if not silent and file.shared_with_bot:
            channel_ids = [channel.id for channel in file.channels]
            self.events.emit("file_deleted", file_id=file.id, channel_ids=channel_ids)

    def revoke_scope(self, *scopes):
        self.workspace.manifest.scopes.difference_update(scopes)

    def grant_scope(self, *scopes):
        self.workspace.manifest.scopes.update(scopes)

    def _announce(self, change, channel, silent, /, **fields):
        """Private channels have events of their own: group_rename beside channel_rename."""
        if not silent:
            self.events.emit(
                f"{channel.kind}_{change}", channel, **{"channel": channel.id} | fields
            )

    def _announce_user(self, user, silent):
        if not silent:
            self.events.emit("user_change", user=user.as_json())
