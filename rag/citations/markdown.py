"""Makes untrusted text safe to show: it pings no one, links nowhere and misquotes nothing."""

import re
import unicodedata
from collections.abc import Collection, Iterator

from markdown_it import MarkdownIt

from rag.core.text.terms import CJK

ADDRESS_REMOVED = "(address removed)"

_PARSER = MarkdownIt("commonmark", {"html": False})
_LETTER = rf"[^\W{CJK}]"
_REST = rf"[^\s<>`\"“”，。；）{CJK}]*"
_ADDRESS = re.compile(
    rf"(?:[a-z][a-z0-9+]{{0,30}}://|mailto:|tel:(?=\S)|\bwww\.){_REST}"
    rf"|(?<!{_LETTER})(?:[a-z0-9._+-]{{1,64}}@)?(?:(?:{_LETTER}|-){{1,63}}\.)+[^\W\d_{CJK}]{{2,24}}"
    rf"(?!{_LETTER})(?:[/?#:]{_REST})?"
    rf"|\b\d{{1,3}}(?:\.\d{{1,3}}){{3}}[/:]{_REST}",
    re.IGNORECASE,
)
_PUNCTUATION = ".,;:!?)]'’*"
_MENTION = re.compile(
    r"<[!@#][^<>]*>|<(?=[!@#])|(?<!\w)@(?:channel|here|everyone|group)\b[,:]?", re.IGNORECASE
)
_AT_SIGN = re.compile(r"(?<![\w.+-])@+(?=\w)")
_LABELLED_LINK = re.compile(r"<[a-z]+:[^<>|]*\|([^<>]*)>", re.IGNORECASE)
_CITATION = re.compile(r" ?\[\d+\]")
_SYNTAX = re.compile(r"[\\`*_\[\]<>~]|&(?=#?\w+;)|^[#+=-]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")
_QUOTED = re.compile(
    r"[\"“„«「]([^\"“”„«»「」]+)[\"”“»」]|(?<!\w)['‘]((?:[^'‘’]|(?<=\w)['’](?=\w))+)['’](?!\w)"
    r"|(?<!\d)[\"“”„«»「」]"
)
_EMPHASIS = {"strong_open": "**", "strong_close": "**", "em_open": "*", "em_close": "*"}


def addresses_in(text: str) -> set[str]:
    """Whatever a chat client might turn into a link, bare domains and e-mail addresses too."""
    return {found.rstrip(_PUNCTUATION).lower() for found in _ADDRESS.findall(text)}


def as_plain(markdown: str) -> str:
    """The words that a reader would see, without mentions. Of a link, only its label."""
    return _harmless("".join(text for kind, text in _pieces(markdown) if kind != "emphasis"))


def as_safe_markdown(markdown: str, allowed: Collection[str]) -> str:
    """Keeps bold, italics and code. An allowed address is set as code, and any other removed."""
    pieces = list(_pieces(markdown))
    seen = "".join(text for kind, text in pieces if kind != "emphasis")
    # Markup can sit inside an address or a mention, so a sentence with either loses its markup.
    if _harmless(seen) != " ".join(seen.split()) or _ADDRESS.search(seen):
        return escaped(seen, allowed)
    return "".join(
        {"emphasis": text, "code": f"`{text}`", "text": _escape(text)}[kind]
        for kind, text in pieces
    ).strip()


def escaped(plain: str, allowed: Collection[str]) -> str:
    """Plain text as Markdown."""
    return "".join(
        _escape(text)
        if not is_address
        else f"`{text}`"
        if text.lower() in allowed
        else ADDRESS_REMOVED
        for text, is_address in _around_addresses(_harmless(plain))
    )


def without_addresses(plain: str) -> str:
    parts = _around_addresses(_harmless(plain))
    return "".join(ADDRESS_REMOVED if is_address else text for text, is_address in parts)


def without_false_quotes(text: str, evidence: str) -> str:
    """Quotation marks stay only around words that the evidence has, exactly so."""
    source = " ".join(evidence.split())

    def checked(match: re.Match[str]) -> str:
        words = match[1] or match[2] or ""
        return match[0] if words and words.strip(" .,") in source else words

    return _QUOTED.sub(checked, text)


def _pieces(markdown: str) -> Iterator[tuple[str, str]]:
    source = _LABELLED_LINK.sub(r"\1", markdown).replace("```", "")
    for token in _PARSER.parseInline(source)[0].children or ():
        if token.type in _EMPHASIS:
            yield "emphasis", _EMPHASIS[token.type]
        elif token.type == "code_inline":
            yield "code", token.content.replace("`", "'")
        elif token.type == "text":
            yield "text", token.content.replace("**", "")  # bold that another sentence closes


def _harmless(text: str) -> str:
    hidden = ("Cc", "Cf", "Cs")
    text = "".join(c for c in " ".join(text.split()) if unicodedata.category(c) not in hidden)
    previous = None
    while text != previous:  # taking one out can join up another
        previous = text
        text = _CITATION.sub("", _AT_SIGN.sub("", _MENTION.sub("", text)))
    return " ".join(text.split())


def _around_addresses(text: str) -> Iterator[tuple[str, bool]]:
    at = 0
    for match in _ADDRESS.finditer(text):
        address = match[0].rstrip(_PUNCTUATION)
        yield text[at : match.start()], False
        yield address, True
        at = match.start() + len(address)
    yield text[at:], False


def _escape(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", text)
