"""An answer as the parts of a Slack message."""

from collections.abc import Iterable

from bot.slack import markdown, phrases
from bot.slack.blocks import Paragraph, Run, bold, say
from rag.results import Addition, Answer, Citation

_LONGEST_URL = 2000
_MOST_FILES = 10


def answer_parts(answer: Answer) -> list[Paragraph]:
    several_vaults = len({citation.vault for citation in answer.citations}) > 1
    if answer.style != "quoted":
        parts = markdown.paragraphs(answer.text) + _sources_of(answer, several_vaults)
    elif answer.citations:
        parts = [_quote(citation, Run(f" [{citation.n}]")) for citation in answer.citations]
        parts += [
            Paragraph([Run(f"[{c.n}] "), *_source(c, several_vaults)]) for c in answer.citations
        ]
    else:
        parts = [Paragraph([Run(answer.text)])]
        if answer.closest:
            parts.append(Paragraph([Run(phrases.CLOSEST, "italic")]))
        parts += [_quote(near, Run("\n"), *_source(near, False)) for near in answer.closest]
    return parts + [Paragraph([Run(notice, "italic")]) for notice in answer.notices]


def _sources_of(answer: Answer, several_vaults: bool) -> list[Paragraph]:
    """A list shows its quotes itself. A model's words need them beside each source."""
    sources = [[Run(f"[{c.n}] "), *_source(c, several_vaults)] for c in answer.citations]
    if answer.style == "listed":
        return [Paragraph([run for source in sources for run in (Run("\n"), *source)][1:])]
    return [
        part
        for source, citation in zip(sources, answer.citations, strict=True)
        for part in (Paragraph(source), _quote(citation))
    ]


def _quote(citation: Citation, *after: Run) -> Paragraph:
    runs = [bold(text) if answering else Run(text) for text, answering in citation.pieces()]
    return Paragraph([*runs, *after], quoted=True)


def _source(citation: Citation, with_vault: bool) -> list[Run]:
    url = citation.url if len(citation.url or "") <= _LONGEST_URL else None
    return [Run(citation.source, url=url), Run(f" ({citation.vault})" if with_vault else "")]


def some_names(names: Iterable[str]) -> str:
    """A ZIP may hold thousands."""
    listed = list(names)
    more = f" and {len(listed) - _MOST_FILES:,} more" if len(listed) > _MOST_FILES else ""
    return ", ".join(listed[:_MOST_FILES]) + more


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
