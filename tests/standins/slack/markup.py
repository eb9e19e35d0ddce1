"""What Slack makes of text: the strings shown, the people notified, the links fetched."""

import re

_URL = r"https?://[^\s<>|]+"
_EXPLICIT_PING = re.compile(r"<(?:!(channel|here|everyone)|!subteam\^(\w+)|@(\w+))(?:\|[^>]*)?>")
_BARE_PING = re.compile(r"(?<![^\W_])@(channel|here|everyone)(?![^\W_])")
_PICKED_MENTION = r"<[@#][UCG]\d\w+(?:\|[^<>]*)?>"


def as_typed(text, linkify=True):
    """Escape a user's text. `<@U...>` and `<#C...>` stand for picks from the autocomplete."""
    parts = re.split(f"({_PICKED_MENTION})", text)
    for index in range(0, len(parts), 2):
        part = parts[index].replace("&", "&amp;")
        pieces = re.split(rf"({_URL}(?<![.,?!)]))", part) if linkify else [part]
        parts[index] = "".join(
            f"<{piece}>" if is_url % 2 else piece.replace("<", "&lt;").replace(">", "&gt;")
            for is_url, piece in enumerate(pieces)
        )
    return "".join(parts)


def nodes(value):
    """Every dict inside a block tree, in reading order."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for child in value:
            yield from nodes(child)


def shown_strings(tree):
    return [
        node[key]
        for node in nodes(tree)
        for key in ("title", "pretext", "text", "fallback", "footer", "alt_text", "initial_value")
        if isinstance(node.get(key), str) and node[key]
    ]


def _parsed_strings(text, tree, auto_parse):
    """Each string that Slack parses, and whether bare names and URLs in it count too."""
    yield text, auto_parse
    for node in nodes(tree):
        if node.get("type") in ("mrkdwn", "markdown"):
            yield node["text"], not node.get("verbatim")
        elif "type" not in node:  # A legacy attachment.
            yield from ((node[key], auto_parse) for key in ("pretext", "text") if key in node)


def pings(text, tree, link_names=False):
    """User and group ids, and any of "channel", "here" and "everyone"."""
    found = set()
    for string, auto_parse in _parsed_strings(text, tree, link_names):
        found.update("".join(groups) for groups in _EXPLICIT_PING.findall(str(string)))
        if auto_parse:
            found.update(_BARE_PING.findall(str(string)))
    for node in nodes(tree):
        key = {"user": "user_id", "usergroup": "usergroup_id", "broadcast": "range"}
        if node.get("type") in key:
            found.add(node[key[node["type"]]])
    return found


def links(text, tree):
    found = {node["url"] for node in nodes(tree) if node.get("type") == "link"}
    for string, auto_parse in _parsed_strings(text, tree, auto_parse=True):
        found.update(re.findall(_URL if auto_parse else f"<({_URL})", str(string)))
    return found


def images(tree):
    """Slack fetches these whatever the unfurl arguments say."""
    return {node["image_url"] for node in nodes(tree) if "image_url" in node}
