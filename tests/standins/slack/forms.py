"""What Slack's client sends for a filled-in modal, and what it would refuse to send."""


def inputs(view):
    return {block["block_id"]: block for block in view.blocks if block["type"] == "input"}


def state(view, user, entries):
    blocks = inputs(view)
    assert entries.keys() <= blocks.keys(), f"{view} has only the fields {list(blocks)}"
    values = {}
    for name, block in blocks.items():
        element = block["element"]
        key, value = _held(element, user, entries.get(name))
        assert value or block.get("optional"), f"the field {name} is required"
        values[name] = {element["action_id"]: {"type": element["type"], key: value}}
    return values


def option(element, wanted):
    found = [each for each in element["options"] if wanted in (each["value"], each["text"]["text"])]
    assert found, f"no option {wanted!r} among {[each['text'] for each in element['options']]}"
    return found[0]


def _held(element, user, entry):
    """An entry of None leaves the field as it was."""

    def entered(initial, convert=lambda value: value):
        return element.get(initial) if entry is None else convert(entry)

    match element["type"]:
        case "plain_text_input":
            text = entered("initial_value") or None
            assert len(text or "") <= element.get("max_length", 3000), "the text is too long"
            return "value", text
        case "radio_buttons" | "static_select":
            return "selected_option", entered("initial_option", lambda one: option(element, one))
        case "checkboxes":
            ticked = entered("initial_options", lambda all_: [option(element, o) for o in all_])
            return "selected_options", ticked or []
        case "multi_users_select":
            ids = entered("initial_users", lambda people: [each.id for each in people])
            return "selected_users", ids or []
        case "conversations_select":
            return "selected_conversation", entered("initial_conversation", lambda one: one.id)
        case "datepicker":
            return "selected_date", entered("initial_date")
        case "file_input":
            for file in entry or ():
                file.user, file.given_to_bot = user.id, True
            return "files", [file.as_json() for file in entry or ()]
    raise AssertionError(f"the stand-in can't fill a {element['type']}")
