"""Saved e-mail and Slack's messages."""

import struct
from email.message import EmailMessage

import compressed_rtf
import pytest

from rag.core.errors import UnreadableError
from rag.readers import marks
from rag.readers.chat import message_text
from tests.rag.readers.reading import drawn, read, read_here, text_of, zipped


def mail(subject, body, **options):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "Zoë Berg <zoe@example.com>"
    message["Date"], message["Bcc"] = "Mon, 2 Mar 2026 09:00:00 +0100", "unseen@example.com"
    message.set_content(body, **options)
    return message


@pytest.mark.parametrize("cte", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-2"])
def test_an_email_gives_its_sender_date_subject_and_body(cte, charset):
    message = mail("Café", "Go to Łódź.\n\n> Where\n> to?", cte=cte, charset=charset)
    reading = read_here("a.eml", bytes(message))
    assert reading.title == "Café"
    assert text_of(reading) == (
        "Café\n\nFrom: Zoë Berg <zoe@example.com>\nDate: 2026-03-02 09:00 +0100\n\n"
        "Go to Łódź.\n\n> Where\n> to?"
    )


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n", b" \n"])
def test_an_emails_line_ends_change_nothing(line_end):
    data = bytes(mail("Fees", "Café " * 30, cte="quoted-printable"))
    saved = data.replace(b"\n", line_end).replace(b"\n \n", b"\n\n")
    assert read_here("a.eml", saved) == read_here("a.eml", data)


def test_an_email_is_read_as_shown_with_its_attachments():
    message = mail("Fees", "It is 6021.")
    message.add_alternative("<p>It is <s>60</s>21.</p>", subtype="html")
    files = {
        "terms.pdf": drawn([(72, 700, "First")], [(72, 700, "Pay by May.")]),
        "all.zip": zipped({"rates.csv": "Item,Fee\nTea,2"}),
        "old.doc": b"x",
    }
    for name, data in files.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    message.add_attachment(mail("Earlier", "Agreed."))
    reading = read("a.eml", bytes(message))
    assert [(each.heading, each.text.split("\n")[-1]) for each in reading.sections] == [
        (None, "It is 21."),
        ("terms.pdf > page 1", "First"),
        ("terms.pdf > page 2", "Pay by May."),
        ("all.zip > rates.csv", "Tea\t2"),
        ("Earlier", "Agreed."),
    ]
    assert reading.warnings[0] == marks.STRUCK
    assert reading.warnings[1].startswith("The attachment old.doc was not read: .doc files")


def test_a_mailbox_has_a_section_for_each_message():
    letters = (mail("One", "Hi.\n\n>From here on: no."), mail("Two", "Bye."))
    data = b"".join(b"From zoe Mon Mar  2 09:00:00 2026\n" + bytes(m) + b"\n" for m in letters)
    sections = read_here("a.mbox", data).sections
    assert [(each.heading, each.text.split("\n")[-1]) for each in sections] == [
        ("One", "From here on: no."),
        ("Two", "Bye."),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Just some words.", "not an e-mail"),
        (b"Subject: x\nContent-Type: application/pkcs7-mime\n\nAAAA", "encrypted"),
    ],
)
def test_what_is_no_readable_email_is_refused(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_here("a.eml", data)


def outlook_file(properties):
    """A compound file with one sector of its table, and every stream in the mini stream."""
    listing = b"".join(struct.pack("<IIQ", tag, 6, len(data)) for tag, data in properties.items())
    streams = {f"__substg1.0_{tag:08X}": data for tag, data in properties.items()}
    streams["__properties_version1.0"] = bytes(32) + listing
    end, entries, small, chain = -2, [], b"", []

    def entry(name, kind, right, child, start, size):
        label = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBBiii36xiQ", label, len(label), kind, 1, -1, right, child, start, size
        )

    for number, (name, data) in enumerate(streams.items(), 1):
        right = number + 1 if number < len(streams) else -1
        entries.append(entry(name, 2, right, -1, len(chain), len(data)))
        count = -(-len(data) // 64)
        chain += [*range(len(chain) + 1, len(chain) + count), end]
        small += data.ljust(64 * count, b"\0")
    parts = [
        struct.pack("<128i", end, end, 3, end, 5, 6, 7, end, *[-1] * 120),
        struct.pack("<128i", *chain, *[-1] * (128 - len(chain))),
        b"".join([entry("Root Entry", 5, -1, 1, 4, 2048), *entries]).ljust(1024, b"\0"),
        small.ljust(2048, b"\0"),
    ]
    sizes = (62, 3, 0xFFFE, 9, 6, 0, 1, 2, 0, 4096, 1, 1, end, 0, 0, *[-1] * 108)
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + b"".join(
        [struct.pack("<16x5H6x118i", *sizes), *parts]
    )


def test_an_outlook_message_is_read_from_the_html_inside_its_rtf():
    rtf = (
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag64 <p>}Caf\'e9: "
        rb"{\*\htmltag84 <s>}\htmlrtf{\strike\htmlrtf0 60\htmlrtf}\htmlrtf0{\*\htmltag92 </s>}"
        rb"21\~\u8364?{\*\htmltag72 </p>}}"
    )
    texts = {0x0037001F: "Fees", 0x0C1A001F: "Zoë", 0x0C1F001F: "z@example.com"}
    properties = {tag: text.encode("utf-16-le") for tag, text in texts.items()}
    data = outlook_file(properties | {0x10090102: compressed_rtf.compress(rtf)})
    assert text_of(read_here("a.msg", data)) == 'Fees\n\nFrom: "Zoë" <z@example.com>\n\nCafé: 21 €'


def words(text, kind="mrkdwn"):
    return {"type": kind, "text": text}


def rich(*elements):
    section = {"type": "rich_text_section", "elements": list(elements)}
    return {"type": "rich_text", "elements": [section]}


def test_an_apps_post_is_read_whole():
    yes, no = ({"text": words(text), "value": text} for text in ("Tested", "Signed"))
    ticks = {"type": "checkboxes", "options": [yes, no], "initial_options": [yes]}
    rows = [[words(cell, "raw_text") for cell in row] for row in (["Host", "Load"], ["a", "3"])]
    message = {
        "bot_id": "B1",
        "text": "Release done",
        "blocks": [
            {"type": "header", "text": words("Release done <now>", "plain_text")},
            {"type": "section", "text": words("By <@U1>"), "fields": [words("*Region:*\nDublin")]},
            {"type": "context", "elements": [words("<https://example.com/l|Log>")]},
            {"type": "actions", "elements": [ticks, {"type": "button", "text": words("Undo")}]},
            {"type": "table", "rows": rows},
        ],
        "attachments": [
            {"fallback": "x", "fields": [{"title": "Errors", "value": 0}], "footer": "CI"},
            {"blocks": [{"type": "markdown", "text": "Took ~~9~~ **4** minutes"}]},
        ],
    }
    assert message_text(message, {"U1": "Ana"}.get) == (
        "Release done <now>\nBy @Ana\nRegion: Dublin\nLog (https://example.com/l)\n"
        "☑ Tested\n☐ Signed\n\nHost\tLoad\na\t3\n\nErrors: 0\nCI\nTook 4 minutes"
    )


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ({"text": "Due in ~60~ 21 days"}, "Due in 21 days"),
        ({"text": "Takes ~5 to ~10 min, see `~/a~`"}, "Takes ~5 to ~10 min, see `~/a~`"),
        (
            {
                "text": "~60~21",
                "blocks": [
                    rich(words("60", "text") | {"style": {"strike": True}}, words("21", "text"))
                ],
            },
            "21",
        ),
        ({"text": "See", "attachments": [{"is_share": True, "text": "Private"}]}, "See"),
    ],
)
def test_a_persons_post_has_nothing_struck_out_and_no_previews(message, shown):
    assert message_text(message, str) == shown
