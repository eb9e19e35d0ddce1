"""Everything that a person can do, and who may. A new command or button needs a line here."""

import hashlib
from typing import NamedTuple

from tests.bot.slack.home.world import QUESTION, ROLES

EVERYONE = set(ROLES)
FULL_MEMBERS = EVERYONE - {"guest", "outsider"}
READERS = FULL_MEMBERS - {"admin"}
CONTRIBUTORS = READERS - {"viewer"}
AUTHOR_AND_OWNER, OWNER, AUTHOR = {"author", "owner"}, {"owner"}, {"author"}


class Action(NamedTuple):
    """It has worked if it changes what is stored, or shows the text in `shows`."""

    name: str
    allowed: set
    offer: dict | None = None
    shows: str | None = None
    form: dict | None = None
    channel: object = None
    """By default, the vault's."""


def commands(w):
    return [
        Action("help", EVERYONE, shows="/syncbot link"),
        Action("status", READERS, shows="Zanzibar"),
        Action("list", READERS, shows="building.txt"),
        Action(f"ask {QUESTION}", FULL_MEMBERS),
        Action("history", READERS, shows="conversations"),
        Action("link Zanzibar", OWNER, shows="Link it", channel=w.spare),
        Action("link new", READERS, channel=w.spare),
        Action("unlink", OWNER),
        Action("open", OWNER, shows="Open it"),
        Action("close", OWNER, shows="closed to guests"),
        Action("add http://docs.test/bikes", CONTRIBUTORS, shows="Add it"),
        Action("annotate Mind the step.", CONTRIBUTORS, shows="Add it"),
        Action(f"edit {w.annotation} It is fast.", AUTHOR_AND_OWNER),
        Action("remove building.txt", AUTHOR_AND_OWNER, shows="Remove it"),
        Action("files on", OWNER, shows="Switch it on"),
        Action("index on", OWNER, shows="Switch it on"),
        Action("index off", OWNER, shows="It's off"),
        Action("replies", READERS, shows="next question"),
        Action("replies questions private", OWNER),
        Action("digest off", OWNER),
        Action("feedback", OWNER, shows="direct message"),
        Action("notes", FULL_MEMBERS, shows="Off"),
        Action("shares", {"author", "viewer"}, shows="0815"),
        Action("requests", {"author", "viewer"}, shows="door code"),
        Action("mydata", FULL_MEMBERS, shows="all that I hold"),
        Action("token new script", FULL_MEMBERS),
    ]


def buttons_on_vaults(w):
    vault = {"vault_id": w.vault}
    file, adding = vault | {"document_id": w.file}, vault | {"confirmed_readers": w.everyone}
    kept = {"thread_vault_id": w.thread_vault, "document_ids": [w.attachment], "direct": False}
    address = {"url": "http://docs.test/bikes", "site": False, "title": "", "text": ""}
    return [
        Action("new-vault", READERS, {}, channel=w.spare),
        Action("link-vault", OWNER, vault, channel=w.spare),
        Action("open-vault", OWNER, vault),
        Action("keep-files", CONTRIBUTORS, adding | kept | {"uploader": w.author.id}),
        Action("replace-files", CONTRIBUTORS, vault | {"pairs": []}, "kept both"),
        Action("add-source", CONTRIBUTORS, adding | address),
        Action("annotate", CONTRIBUTORS, adding | {"text": "Mind the step.", "key": "k"}),
        Action("save-thread", CONTRIBUTORS, adding | {"ts": w.chat.ts}),
        Action("list-documents", READERS, {"text": ""}, "building.txt"),
        Action("remove-document", AUTHOR_AND_OWNER, file | {"annotations": 0}),
        Action("remove-source", AUTHOR_AND_OWNER, {"source_id": w.source}),
        Action("follow", OWNER, adding | {"what": "messages"}),
        Action("forget-followed", OWNER, vault | {"what": "files"}, "Removed"),
        Action("supersede", OWNER, file),
        Action("mark-official", OWNER, file),
    ]


def buttons_on_answers(w):
    answer, turn = {"answer_id": w.answer}, {"turn_id": w.turn, "channel": w.channel.id}
    thread, verified = {"thread": w.question.ts, "reader": ""}, {"document_id": w.verified}
    asked = {"text": QUESTION, "channel": w.channel.id, "ts": w.question.ts, "thread_ts": None}
    return [
        Action("ask", READERS, asked),
        Action("show-proof", READERS, answer, "Warmhaus"),
        Action("send-original", READERS, answer | {"n": 1}, "building.txt"),
        Action("retract", AUTHOR_AND_OWNER, answer, form={}),
        Action("list-conversations", AUTHOR, {}, QUESTION),
        Action("export-conversation", AUTHOR, thread, QUESTION),
        Action("clear-conversation", AUTHOR, thread),
        Action("vote", READERS, turn | {"helpful": True}),
        Action("say-why", READERS, turn, form={"reason": "Out of date."}),
        Action("ask-a-person", READERS - OWNER, turn),  # the owner is the one to be asked
        Action("verify", OWNER, turn | {"confirmed_readers": w.everyone}),
        Action("still-right", AUTHOR_AND_OWNER, verified),
        Action("change-verified", AUTHOR_AND_OWNER, verified, form={"answer": "Nobody has one."}),
        Action("remove-verified", AUTHOR_AND_OWNER, verified),
    ]


def buttons_on_notes(w):
    request, notes = {"request_id": w.request}, {"note_ids": [w.note]}
    adding = {"vault_id": w.vault, "confirmed_readers": w.everyone}
    where = {"channel": w.author.dm_channel.id, "ts": w.author.dm("hello").ts, "thread_ts": None}
    return [
        Action("keep-instead", AUTHOR, where | {"text": "Tea is free.", "user": w.author.id}),
        Action("search-instead", AUTHOR, where | {"note_id": w.note}),
        Action("forget-notes", AUTHOR, notes),
        Action("offer-notes", AUTHOR, notes | {"offered": False}),
        Action("add-uploads", AUTHOR, adding | {"note_ids": [w.upload]}),
        Action("be-found", FULL_MEMBERS, {"how": "unnamed"}),
        Action("ask-colleagues", AUTHOR, {"text": "Is tea free?", "asker": w.author.id}),
        Action("withdraw-question", {"viewer"}, {"inquiry_id": w.inquiry}),
        Action("show-request", AUTHOR, request, "4711"),
        Action("show-context", AUTHOR, request, "the piece above"),
        Action("approve-request", AUTHOR, request),
        Action("edit-and-share", AUTHOR, request, form={"text": "Ring the bell."}),
        Action("request-to-vault", AUTHOR, request | adding),
        Action("decline-request", AUTHOR, request),
        Action("revoke-share", AUTHOR, {"request_id": w.shared}),
        Action("list-notes", AUTHOR, {}, "4711"),
        Action("list-shares", {"author", "viewer"}, {}, "0815"),
        Action("list-requests", {"author", "viewer"}, {}, "door code"),
        Action("mark-read", {"viewer"}, {"ids": w.news}),
        Action("revoke-token", AUTHOR, {"token_id": w.token}),
        Action("show-data", FULL_MEMBERS, {}, "all that I hold"),
        Action("export-data", FULL_MEMBERS, {}, "my-data"),
        Action("erase-data", FULL_MEMBERS, {}, "rased"),
    ]


def buttons_on_home(w):
    vault, source = {"vault_id": w.vault}, {"source_id": w.source}
    adding, here = vault | {"readers": w.everyone}, vault | {"channel": w.channel.id}
    annotation, newcomer = vault | {"document_id": w.annotation}, [w.newcomer.id]
    thread = {"elsewhere": w.channel.id, "thread": w.question.ts, "reader": ""}
    file = w.slack.file("plan.txt", "The plan.", given_to_bot=True)
    role, rule = {"role": "contributor"}, {"listens": "threads", "seen_by": "asker"}
    connection = hashlib.sha256(b"confluence:ENG").hexdigest()[:16]
    sections = ("documents", "sources", "members", "channels", "activity")
    return [
        *(Action("home-page", READERS, vault | {"section": s}, "Your role") for s in sections),
        Action("home-page", OWNER, vault | {"section": "usage"}, "Only questions asked openly"),
        Action("home-page", FULL_MEMBERS, {}, "Your vaults"),
        Action("home-page", AUTHOR, {"section": "notes"}, "4711"),
        Action("home-page", {"author", "viewer"}, {"section": "shares"}, "0815"),
        Action("home-page", {"author", "viewer"}, {"section": "inbox"}, "door code"),
        Action("home-page", AUTHOR, {"section": "conversations"}, QUESTION),
        Action("home-page", {"admin"}, {"section": "ownerless"}, "left behind"),
        Action("home-starter", FULL_MEMBERS, {"text": QUESTION}),
        Action("home-conversation", AUTHOR, thread, QUESTION),
        Action("home-note", AUTHOR, {"note_id": w.note}, "4711"),
        Action("home-share", {"author", "viewer"}, {"share_id": w.share}, "0815"),
        Action("home-findability", FULL_MEMBERS, {}, "Off"),
        Action("home-create-vault", FULL_MEMBERS, {}, form={"name": "new"}),
        Action("home-rename-vault", OWNER, vault, form={"name": "new"}),
        Action("home-delete-vault", OWNER, vault, form={"name": "zanzibar"}),
        Action("home-take-over", {"admin"}, {"vault_id": w.ownerless}),
        Action("home-take-over", set(), vault),
        Action("home-name-experts", OWNER, vault, form={"people": newcomer}),
        Action("home-page", OWNER, vault | {"section": "tuning"}, "HC = Heating"),
        Action("home-tune", OWNER, vault, "I'm tuning", {"wrong": "now"}),
        Action("home-undo-tuning", OWNER, vault | {"tuning_id": w.tuning}),
        Action("home-edit-term", OWNER, vault, form={"term": "heater", "meaning": "boiler"}),
        Action("home-switch-term", OWNER, vault | {"term_id": w.term, "on": False}),
        Action("home-add-members", OWNER, vault, "Confirm", role | {"people": newcomer}),
        Action("home-change-member", OWNER, vault | {"user": w.viewer.id}, form=role),
        Action("home-set-role", OWNER, vault | {"users": newcomer, "role": "owner"}),
        Action("home-set-role", OWNER, vault | {"users": [w.viewer.id], "role": None}),
        Action("home-set-role", set(), vault | {"users": [w.owner.id], "role": None}),
        Action("home-set-role", set(), vault | {"users": [w.guest.id], "role": "viewer"}),
        Action("home-admit-everyone", OWNER, vault | {"admit": True}),
        Action("home-add-channel", OWNER, vault, "Link it", {"channel": w.spare.id}),
        Action("home-set-up-channel", OWNER, here, form=rule),
        Action("home-close-channel", OWNER, vault | {"channel": w.opened.id}),
        Action("home-unlink-channel", OWNER, here),
        Action("home-add-files", CONTRIBUTORS, adding, form={"files": [file.id]}),
        Action("home-add-address", CONTRIBUTORS, adding, form={"url": "http://docs.test/bikes"}),
        Action("home-connect", OWNER, adding, "fetching", {"connection": connection}),
        Action("home-write-annotation", CONTRIBUTORS, adding, form={"text": "Mind the step."}),
        Action("home-document", READERS, vault | {"document_id": w.file}, "Warmhaus"),
        Action("home-edit-annotation", AUTHOR_AND_OWNER, annotation, form={"text": "It is fast."}),
        Action("home-source", READERS, source, "docs.test"),
        Action("home-edit-source", AUTHOR_AND_OWNER, source, form={"title": "Cars"}),
        Action("home-refresh-source", AUTHOR_AND_OWNER, source),
    ]


BUTTONS = (buttons_on_vaults, buttons_on_answers, buttons_on_notes, buttons_on_home)
