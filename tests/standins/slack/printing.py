"""A view as text, laid out roughly as Slack would show it. `print(person.home)` uses it."""


def as_text(view):
    lines = [_block(block) for block in view["blocks"]]
    if view["type"] == "modal":
        buttons = " ".join(f"[{view[key]['text']}]" for key in ("close", "submit") if key in view)
        lines = [f"== {view['title']['text']} ==", *lines, f"== {buttons}"]
    return "\n".join(lines)


def _block(block):
    match block["type"]:
        case "header":
            return f"\n# {block['text']['text']}"
        case "section":
            return "  ".join(_element(block[key]) for key in ("text", "accessory") if key in block)
        case "context":
            return "    " + "  ".join(map(_element, block["elements"]))
        case "actions":
            return " ".join(map(_element, block["elements"]))
        case "rich_text":
            return "\n".join(map(_element, block["elements"]))
        case "input":
            label = block["label"]["text"] + " (optional)" * block.get("optional", False)
            hint = f"\n    {block['hint']['text']}" if "hint" in block else ""
            return f"{label}: {_element(block['element'])}{hint}"
    return "-" * 20 if block["type"] == "divider" else f"<{block['type']}>"


def _element(element):
    kind = element["type"]
    if kind == "button":
        return f"[{element['text']['text']}{'*' * ('style' in element)}]"
    if "options" in element:
        preset = element.get("initial_options") or [element.get("initial_option")]
        labels = ("•" * (each in preset) + each["text"]["text"] for each in element["options"])
        return f"({' | '.join(labels)})"
    if "elements" in element:
        return "> " * (kind == "rich_text_quote") + "".join(map(_element, element["elements"]))
    if kind in ("channel", "user"):
        return f"<{'#' if kind == 'channel' else '@'}{element[f'{kind}_id']}>"
    return element["text"] if "text" in element else f"_{element.get('initial_value', kind)}_"
