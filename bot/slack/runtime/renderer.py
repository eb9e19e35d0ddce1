"""An answer as the parts of a Slack message."""

from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo
from itertools import groupby
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bot.slack import phrases
from bot.slack.client import blocks
from bot.slack.client.blocks import Paragraph, Run, bold, say, shortened
from rag.core.i18n import spoken
from rag.core.phrases import AND_MORE, HEARD, SIMILAR
from rag.core.results import Addition, Answer, Citation

_LONGEST_URL = 2000
_LONGEST_TITLE = 80
_MOST_FILES = 10
_BETWEEN_FACTS = " · "
_KINDS_THAT_ARE_ADDED = ("file", "source")
"""Whoever added one of these need not have written it."""


def answer_parts(answer: Answer, zone: str = "UTC") -> list[Paragraph]:
    """The answer, then its sources, then what else the reader should know."""
    if answer.style != "quoted":
        parts = blocks.from_markdown(answer.text) + _sources(answer, zone)
    elif answer.citations:
        parts = [_quote(citation, Run(f" [{citation.n}]")) for citation in answer.citations]
        parts += _sources(answer, zone)
    else:
        parts = [Paragraph([Run(answer.text)])]
    for is_similar, group in groupby(answer.closest, lambda near: near.kind == "verified"):
        parts.append(Paragraph([Run(spoken(SIMILAR if is_similar else phrases.CLOSEST), "italic")]))
        parts += [_quote(near, Run("\n"), *source_line(near, zone)) for near in group]
    return parts + [Paragraph([Run(notice, "italic")]) for notice in answer.notices]


def _sources(answer: Answer, zone: str) -> list[Paragraph]:
    """A document's title, author and date are given once. A model's words need the quotes too."""
    vaults = {each.vault for each in answer.citations if each.document_id}
    lines, seen = [], set()
    for citation in answer.citations:
        document = (citation.document_id, citation.document)
        line = [_place(citation)] if document in seen else source_line(citation, zone)
        if len(vaults) > 1 and citation.document_id and document not in seen:
            line.append(Run(f" ({citation.vault})"))
        lines.append([Run(f"[{citation.n}] "), *line])
        seen.add(document)
    if answer.style == "written":
        pairs = zip(lines, answer.citations, strict=True)
        return [part for line, citation in pairs for part in (Paragraph(line), _quote(citation))]
    return [Paragraph([run for line in lines for run in (Run("\n"), *line)][1:])] if lines else []


def source_line(citation: Citation, zone: str) -> list[Run]:
    """Such as "Staff handbook · handbook.pdf, p. 12 · added by Al · 3 May 2026"."""
    title = " ".join((citation.title or "").split())
    names = (citation.document, citation.heading or "")
    is_new = title and not any(title.casefold() in name.casefold() for name in names)
    author = citation.author
    if author and citation.kind in _KINDS_THAT_ARE_ADDED and not citation.is_by_author:
        author = phrases.ADDED_BY.filled(name=author)
    elif author and f" {author}" in citation.document:  # "Note by Al"
        author = None
    facts = (author, citation.date and _day(citation.date, zone))
    return [
        Run(shortened(title, _LONGEST_TITLE) + _BETWEEN_FACTS if is_new else ""),
        _place(citation),
        Run("".join(_BETWEEN_FACTS + fact for fact in facts if fact)),
    ]


def _place(citation: Citation) -> Run:
    return Run(
        citation.source, url=citation.url if len(citation.url or "") <= _LONGEST_URL else None
    )


def _day(moment: datetime, zone: str) -> str:
    day = moment.astimezone(zone_named(zone))
    month = spoken(phrases.MONTHS).split()[day.month - 1]
    return phrases.DATE.filled(day=day.day, month=month, year=day.year)


def zone_named(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError):
        return UTC


def _quote(citation: Citation, *after: Run) -> Paragraph:
    runs = [bold(text) if answering else Run(text) for text, answering in citation.pieces()]
    above = [Run(citation.path, "italic"), Run("\n")] if citation.path else []
    return Paragraph([*above, *runs, *after], quoted=True)


def some_names(names: Iterable[str]) -> str:
    """A ZIP may hold thousands."""
    listed = list(names)
    some, more = ", ".join(listed[:_MOST_FILES]), len(listed) - _MOST_FILES
    return AND_MORE.filled(names=some, count=more) if more > 0 else some


def what_was_heard(words: str) -> list[Paragraph]:
    """It opens the reply to a clip, so that a mishearing is plain."""
    return [say(HEARD, words=words)] if words else []


def addition_problems(additions: Iterable[Addition]) -> list[Paragraph]:
    """Failures first."""
    problems = sorted((a for a in additions if a.message), key=lambda a: a.status != "failed")
    parts = [
        say(
            phrases.FILE_WARNING if addition.document_id else phrases.FILE_UNREADABLE,
            file=bold(addition.name),
            cause=addition.message,
        )
        for addition in problems[:_MOST_FILES]
    ]
    more = len(problems) - _MOST_FILES
    return [*parts, say(phrases.AND_MORE, count=more)] if more > 0 else parts
