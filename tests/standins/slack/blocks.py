"""Block Kit's limits. The SDK checks none of them on plain dicts."""

import json

from tests.standins.slack.errors import LimitError

SELECTS = {
    f"{multi}{source}_select"
    for multi in ("", "multi_")
    for source in ("static", "external", "users", "conversations", "channels")
}
CHOOSERS = SELECTS | {"checkboxes", "radio_buttons", "datepicker", "timepicker"}
ACTIONS = CHOOSERS | {"button", "overflow"}
INPUTS = CHOOSERS | {"plain_text_input", "url_text_input", "number_input", "file_input"}
TEXTS = ("plain_text", "mrkdwn")
# Block type: the most elements it holds, and their types.
CONTAINERS = {
    "actions": (25, ACTIONS),
    "context": (10, {"image", *TEXTS}),
    "context_actions": (5, {"feedback_buttons", "icon_button"}),
}
MOST_OPTIONS = {
    "static_select": 100,
    "multi_static_select": 100,
    "overflow": 5,
    "checkboxes": 10,
    "radio_buttons": 10,
}


def check_blocks(blocks, most=50):
    _expect(isinstance(blocks, list), "blocks must be a list")
    _expect(len(blocks) <= most, f"{len(blocks)} blocks, limit {most}")
    for index, block in enumerate(blocks):
        _check_block(block, f"/blocks/{index}")
    _unique(blocks, "block_id", "/blocks")
    markdown = sum(len(block["text"]) for block in blocks if block["type"] == "markdown")
    if markdown > 12_000:
        raise LimitError("msg_blocks_too_long", f"{markdown} characters of markdown, limit 12000")


def check_view(view, kind):
    _expect(isinstance(view, dict) and view.get("type") == kind, f"view must be a {kind}")
    check_blocks(view.get("blocks"), most=100)
    _optional(view, "private_metadata", 3000, "/view", may_be_empty=True)
    _optional(view, "callback_id", 255, "/view", may_be_empty=True)
    if kind == "modal":
        for key in {"title"} | (view.keys() & {"submit", "close"}):
            _text(view.get(key), 24, f"/view/{key}")
        has_input = any(block["type"] == "input" for block in view["blocks"])
        _expect("submit" in view or not has_input, "a modal with an input needs a submit button")
    _expect(len(json.dumps(view)) <= 250_000, "the view is over 250 kB")


def _check_block(block, at):
    _expect(isinstance(block, dict), f"{at} must be an object")
    _optional(block, "block_id", 255, at)
    match kind := block.get("type"):
        case "section":
            _check_section(block, at)
        case "header":
            _text(block.get("text"), 150, f"{at}/text")
        case "markdown":
            _expect(isinstance(block.get("text"), str) and block["text"], f"{at}/text is empty")
        case "actions" | "context" | "context_actions":
            most, allowed = CONTAINERS[kind]
            for index, element in enumerate(_items(block, "elements", most, at)):
                _check_element(element, allowed, f"{at}/elements/{index}")
            _unique(block["elements"], "action_id", at)
        case "input":
            _text(block.get("label"), 2000, f"{at}/label")
            if "hint" in block:
                _text(block["hint"], 2000, f"{at}/hint")
            _check_element(block.get("element"), INPUTS, f"{at}/element")
        case "image":
            _check_element(block, {"image"}, at)
        case "rich_text":
            _expect(block.get("elements"), f"{at}/elements is empty")
        case "table":
            _items(block, "rows", 100, at)
        case _:
            _expect(kind == "divider", f"{at} has the unknown type {kind!r}")


def _check_section(block, at):
    if "text" in block or "fields" not in block:
        _text(block.get("text"), 3000, f"{at}/text", TEXTS)
    if "fields" in block:
        for field in _items(block, "fields", 10, at):
            _text(field, 2000, f"{at}/fields", TEXTS)
    if "accessory" in block:
        _check_element(block["accessory"], ACTIONS | {"image"}, f"{at}/accessory")


def _check_element(element, allowed, at):
    kind = element.get("type") if isinstance(element, dict) else None
    _expect(kind in allowed, f"{at} cannot be a {kind!r}")
    _optional(element, "action_id", 255, at)
    if "placeholder" in element:
        _text(element["placeholder"], 150, f"{at}/placeholder")
    _optional(element, "initial_value", min(3000, element.get("max_length", 3000)), at)
    if "options" in element:
        _unique(element["options"], "value", at)
        preset = element.get("initial_options") or filter(None, [element.get("initial_option")])
        _expect(all(each in element["options"] for each in preset), f"{at} presets no option")
    if "confirm" in element:
        for key, most in (("title", 100), ("text", 300), ("confirm", 30), ("deny", 30)):
            _text(element["confirm"].get(key), most, f"{at}/confirm/{key}", TEXTS)
    if kind in TEXTS:
        _text(element, 3000, at, TEXTS)
    elif kind == "button":
        _check_button(element, at)
    elif kind == "feedback_buttons":
        for key in ("positive_button", "negative_button"):
            _check_button(element.get(key, {}), f"{at}/{key}")
    elif kind == "image":
        _string(element.get("alt_text"), 2000, f"{at}/alt_text")
        _expect(element.keys() & {"image_url", "slack_file"}, f"{at} has no source")
    elif kind in MOST_OPTIONS:
        label_types = ("plain_text",) if kind in SELECTS | {"overflow"} else TEXTS
        for group in element.get("option_groups") or [element]:
            for option in _items(group, "options", MOST_OPTIONS[kind], at):
                _text(option.get("text"), 75, f"{at}/options/text", label_types)
                _string(option.get("value"), 150, f"{at}/options/value")


def _check_button(button, at):
    _text(button.get("text"), 75, f"{at}/text")
    _optional(button, "value", 2000, at)
    _optional(button, "url", 3000, at)
    _expect(button.get("style", "primary") in ("primary", "danger"), f"{at}/style is unknown")


def _text(text, most, at, types=("plain_text",)):
    _expect(isinstance(text, dict) and text.get("type") in types, f"{at} must be one of {types}")
    _string(text.get("text"), most, at)
    foreign = "emoji" if text["type"] == "mrkdwn" else "verbatim"
    _expect(foreign not in text, f"{at}: {text['type']} takes no {foreign}")


def _optional(owner, key, most, at, may_be_empty=False):
    if key in owner and not (may_be_empty and owner[key] == ""):
        _string(owner[key], most, f"{at}/{key}")


def _string(value, most, at):
    _expect(isinstance(value, str) and value, f"{at} must be a non-empty string")
    length = len(value.encode("utf-16-le", "replace")) // 2  # the stricter way to count an emoji
    _expect(length <= most, f"{at} has {length} characters, limit {most}")


def _items(owner, key, most, at):
    items = owner.get(key)
    _expect(isinstance(items, list) and 0 < len(items) <= most, f"{at}/{key} takes 1 to {most}")
    return items


def _unique(items, key, at):
    ids = [item[key] for item in items if key in item]
    _expect(len(ids) == len(set(ids)), f"{at} repeats a {key}")


def _expect(condition, detail):
    if not condition:
        raise LimitError("invalid_blocks", detail)
