"""Modals and the Home tab, and the triggers that open a modal."""

from tests.standins.slack.arguments import structured
from tests.standins.slack.blocks import check_view
from tests.standins.slack.errors import LimitError, require
from tests.standins.slack.messages import View

TRIGGER_SECONDS = 3


class Views:
    def __init__(self, workspace):
        self._workspace = workspace
        self._triggers = {}
        self._used_triggers = set()

    def issue_trigger(self, user):
        trigger_id = self._workspace.new_id("trigger.")
        self._triggers[trigger_id] = (user.id, self._workspace.now())
        return trigger_id

    def showing(self, user_id, kind):
        for view in reversed(self._workspace.views):
            if view.user_id == user_id and view.definition["type"] == kind and not view.deleted:
                return view
        return None

    def render(self, view, args, kind):
        definition = structured(args, "view")
        try:
            check_view(definition, kind)
        except LimitError as error:  # The views methods have their own name for this.
            raise LimitError("invalid_arguments", error.summary) from None
        view.render(definition, self._workspace.tick())
        if view not in self._workspace.views:
            self._workspace.views.append(view)
        return {"view": view.as_json()}

    def new_view(self, user_id):
        return View(self._workspace.new_id("V"), user_id)

    def open(self, args):
        trigger_id = args.get("trigger_id")
        require(trigger_id in self._triggers, "invalid_trigger_id")
        user_id, issued_at = self._triggers[trigger_id]
        if trigger_id in self._used_triggers:
            raise LimitError("exchanged_trigger_id", "a trigger works once")
        if self._workspace.now() - issued_at > TRIGGER_SECONDS:
            raise LimitError("expired_trigger_id", f"a trigger lasts {TRIGGER_SECONDS} s")
        result = self.render(self.new_view(user_id), args, "modal")
        self._used_triggers.add(trigger_id)
        return result

    def update(self, args):
        key, wanted = "id", args.get("view_id")
        if "external_id" in args:
            key, wanted = "external_id", args["external_id"]
        views = self._workspace.views
        view = next((view for view in views if view.as_json().get(key) == wanted), None)
        require(view and not view.deleted, "not_found")
        require(args.get("hash", view.hash) == view.hash, "hash_conflict")
        return self.render(view, args, view.definition["type"])

    def publish(self, args):
        require(self._workspace.manifest.home_tab, "not_enabled")
        user = self._workspace.user(args.get("user_id"))
        view = self.showing(user.id, "home")
        require(not view or args.get("hash", view.hash) == view.hash, "hash_conflict")
        return self.render(view or self.new_view(user.id), args, "home")
