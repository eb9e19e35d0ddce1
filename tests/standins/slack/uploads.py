"""Files that the app uploads: ask for an address, post the bytes, complete."""

from tests.standins.loopback import Response
from tests.standins.slack import markup
from tests.standins.slack.arguments import structured
from tests.standins.slack.errors import require
from tests.standins.slack.files import File
from tests.standins.slack.messages import Version
from tests.standins.slack.workspace import BOT_USER_ID


class Uploads:
    def __init__(self, workspace, chat):
        self.base_url = None
        self._workspace = workspace
        self._chat = chat
        self._begun = {}

    def begin(self, args):
        require(args.get("filename") and int(args.get("length") or 0), "invalid_arguments")
        file = File(self._workspace.new_id("F"), args["filename"], b"", self.base_url)
        file.user, file.given_to_bot = BOT_USER_ID, True
        self._begun[file.id] = file
        return {"file_id": file.id, "upload_url": f"{self.base_url}/upload/{file.id}"}

    def delete(self, args):
        file = self._workspace.files.get(args.get("file"))
        require(file and not file.tombstone, "file_not_found")
        require(file.user == BOT_USER_ID, "cant_delete_file")
        file.tombstone = True
        return {}

    def receive(self, request):
        if not (file := self._begun.get(request.path.split("/")[2])):
            return Response("Not found", 404)
        file.data = request.body
        return Response(f"OK - {len(file.data)}")

    def complete(self, args):
        """Shared, the files are a post of the app's, with `files`. Its comment is mrkdwn."""
        files = [self._begun.pop(each["id"], None) for each in structured(args, "files")]
        require(all(file and file.data for file in files), "file_not_found")
        self._workspace.files |= {file.id: file for file in files}
        if channel_id := args.get("channel_id"):
            require(channel_id not in self._workspace.users, "invalid_arguments")
            channel = self._chat.writable({"channel": channel_id})
            text = args.get("initial_comment", "")
            blocks = [] if text else structured(args, "blocks") or []
            version = Version(text, blocks, pings=markup.pings(text, blocks))
            version.unfurls = markup.links(text, blocks)
            for file in files:
                file.channels.append(channel)
            bot = self._workspace.users[BOT_USER_ID]
            self._chat.publish(channel, bot, version, args.get("thread_ts"), files=files)
        return {"files": [{"id": file.id, "title": file.name} for file in files]}
