"""Answers from a table with a computed figure and its working, or says what stands in the way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from rag.answers.request import Choice, Request, Response, listed
from rag.answers.tables.mentions import Wording
from rag.answers.tables.planner import plan_for
from rag.answers.tables.reading import (
    ALL_ROWS,
    AVERAGE,
    DIFFERENT,
    EACH_ROW,
    SUM,
    Unaccounted,
    Unclear,
)
from rag.answers.tables.vocabulary import CUES, LIGHT, Meaning
from rag.citations.extracts import escaped
from rag.core import phrases
from rag.core.errors import SyncBotError
from rag.core.i18n import Phrase
from rag.core.results import Answer, Citation, Place
from rag.core.text.terms import other_words_for
from rag.query.message import Query
from rag.tables import catalog, working
from rag.tables.catalog import Source
from rag.tables.plan import Result, run, the_limits
from rag.tables.values import stems

NO_MATCH = Phrase("I can't work that out from {document}: nothing there matches {words}.")
NO_PLAN = Phrase(
    "I can't work that out from {document}. Ask for one cell, list, count, sum, average, "
    "highest, lowest or difference at a time."
)
COLUMNS = Phrase("Its columns are {columns}.")
WHICH = Phrase("That can be read in more than one way. Which do you mean: {options}?")
SEVERAL = Phrase(
    "{rows} of {document} fit and differ. Add a condition, or ask for a list, sum or average."
)
LIST_THEM = Phrase("List them")
LEAVE_OUT = Phrase("Leave out “{words}”")
IN_PAGE = Phrase("{document}, page {page}")
_HINTS = {
    SUM: Phrase("the sum"),
    AVERAGE: Phrase("the average"),
    EACH_ROW: Phrase("single rows"),
    ALL_ROWS: Phrase("the number of rows"),
    DIFFERENT: Phrase("different values"),
}
_HINT = re.compile(r" \[using (.+?)\](?= \[using |$)")
_WITHOUT = "all but: "
_MOST_LEFT_OUT = 2
_LONGEST_QUESTION = 300
_LONGEST_ROW_SHOWN = 250
_TABLES_TRIED = 10
_MOST_OPTIONS = 6
_MOST_COLUMNS_NAMED = 25
_AS_GOOD = 0.15
_ROWS_OF_A_SHORT_LIST = 30
_ABOUT_MANY = {"sum", "average", "median", "highest", "lowest", "most", "least", "commonest"}
_COMPARES = {"difference", "change", "ratio"}
_ABOUT_MANY |= _COMPARES | {"earliest", "latest"}
_PERHAPS_MANY = _ABOUT_MANY | {"count", "list", "percent", "each", "more", "less", "first", "last"}
_ABOUT_OTHERS = {"after", "before", "above", "below", "between", "than", "or", "not", "only"}


@dataclass(eq=False)
class _Outcome:
    """A result; or options to choose from; or else why there is none."""

    wording: Wording
    result: Result | None = None
    options: list[str] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    """For options that are tables, each with what it gives."""
    problem: str = ""
    could_do_without: str = ""
    """Words that match nothing, and without which there would be a result."""

    @property
    def solution(self) -> tuple[str, ...]:
        """What the reply would say, without the working. Empty if there is nothing to say."""
        if not self.result or not self.result.entries:
            return ()
        said = working.working(self.wording.table, self.result)
        return said.result.replace(self.result.unit, "").strip(), *said.lines


def answer_from_a_table(request: Request, query: Query) -> Response | None:
    """None unless the question is about a table. With a language model, also if it is too hard."""
    request = request.on_the_page_of(query)
    outcome = _best_outcome(request, catalog.sources(request.engine, request.scope, query.text))
    if not outcome or not _is_about_the_table(request, outcome):
        return None
    if outcome.result and outcome.result.entries:
        return _answered(request, outcome.wording, outcome.result)
    if request.engine.settings.writes_answers or query.kind:
        return None
    return _declined(request, outcome)


def without_a_stray_row(request: Request, query: Query, response: Response) -> Response:
    """A quoted row doesn't answer a question about many. It is only offered as the closest."""
    answer, request = response.answer, request.on_the_page_of(query)
    if answer.style == "quoted" and _is_past_the_limit(request, answer):
        return Response(_withheld(answer, the_limits()))
    row = next(iter([*answer.citations, *answer.closest]), None)
    if (
        answer.style != "quoted"
        or not row
        or not (source := catalog.source_of(request.engine, request.scope, row))
    ):
        return response
    wording = _wording(request, source, Meaning(request.engine.models))
    if _may_be_quoted(wording, row):
        return response
    if not answer.citations and not wording.known:
        return response
    outcome = _best_outcome(request, [source]) or _Outcome(wording)
    if outcome.result and outcome.result.entries:
        return _answered(request, outcome.wording, outcome.result)
    declined = _declined(request, outcome)
    return Response(_withheld(answer, declined.answer.text), declined.choices)


def _withheld(answer: Answer, why: str) -> Answer:
    update = {"status": "not_found", "text": why, "citations": []}
    return answer.model_copy(update=update | {"closest": answer.citations or answer.closest})


def _is_past_the_limit(request: Request, answer: Answer) -> bool:
    """In a sheet that was not read whole, the row may well be there, or be one of many."""
    places: list[Place] = [*answer.citations, *answer.passages]
    if not places or places[0].first_row is None:
        return False
    sources = catalog.sources_in(request.engine, request.scope, places[0].document_id)
    unread = (each for each in sources if not (each.table.is_whole or each.table.has_prose))
    meaning = Meaning(request.engine.models)
    return any(answer.citations or _wording(request, each, meaning).known for each in unread)


def _may_be_quoted(wording: Wording, row: Citation) -> bool:
    table, is_sheet = wording.table, wording.source.place.first_row is not None
    quoted = set(stems(f"{table.header} {row.quote}"))
    # "Total revenue" may well be the row's own name.
    cues = {each.cue for each in wording.mentions if not each.stems <= quoted}
    is_named = _named_row(wording) in re.split("[\t\n]", row.quote)
    is_long = len(table.lines) > _ROWS_OF_A_SHORT_LIST
    if table.has_prose:
        names_a_figure = any(column.is_measure for each in wording.known for column in each.columns)
        return not (cues & _ABOUT_MANY and names_a_figure)
    if not is_sheet:
        return not cues & (_PERHAPS_MANY if is_long and not is_named else _ABOUT_MANY)
    # A row of data answers only with one of its cells, and says nothing of the other rows.
    cues -= {"count"} if is_named else set()
    return bool(row.highlight) and not is_long and not cues & (_PERHAPS_MANY | _ABOUT_OTHERS)


def _named_row(wording: Wording) -> str | None:
    """The label of the one row that the question is about."""
    label = wording.table.label
    cells = [cell for each in wording.mentions for cell in each.cells.get(label, ())]
    return cells[0] if len(cells) == 1 and label.cells.count(cells[0]) == 1 else None


def _wording(request: Request, source: Source, meaning: Meaning) -> Wording:
    question = _HINT.sub("", request.question)[:_LONGEST_QUESTION]
    return Wording(question, source, meaning, request.today)


def _best_outcome(request: Request, sources: Sequence[Source]) -> _Outcome | None:
    question, hints = _HINT.sub("", request.question), _HINT.findall(request.question)
    if len(question) > _LONGEST_QUESTION or not stems(question):
        return None
    sources = [each for each in sources if _title(each) in hints] or sources
    outcomes = [_outcome(each, hints) for each in _best_wordings(request, sources)]
    if not outcomes:
        return None
    solved = [each for each in outcomes if each.solution]
    outcome = next(iter(solved or [each for each in outcomes if each.options] or outcomes))
    if len({each.solution for each in solved}) > 1:
        by_solution = {each.solution: each for each in reversed(solved)}
        found = {
            _title(e.wording.source): e.solution[0] for e in solved if e in by_solution.values()
        }
        labels = {title: f"{title} ({result})" for title, result in found.items()}
        return _Outcome(outcome.wording, options=list(found), labels=labels)
    return outcome


def _title(source: Source) -> str:
    place, name = source.place, source.document.name
    if place.page:
        return IN_PAGE.filled(document=name, page=place.page)
    row = place.first_row and place.first_row > 1 and phrases.ROW.filled(row=place.first_row)
    return ", ".join(filter(None, [name, place.heading, row or None]))


def _best_wordings(request: Request, sources: Sequence[Source]) -> list[Wording]:
    """Of the tables that speak of as much of the question as any does."""
    words = " ".join([request.question, *other_words_for(request.question)])
    asked = set(stems(words)) - LIGHT - CUES.keys()

    in_name = cache(lambda name: asked & {*stems(name)})

    def shared(source: Source) -> int:
        held = asked & source.table.words
        return len(held) + len(held | in_name(source.name) | asked & source.table.caption_words)

    nearest = sorted(sources, key=shared, reverse=True)[:_TABLES_TRIED]
    meaning = Meaning(request.engine.models)
    wordings = [_wording(request, e, meaning) for e in nearest if shared(e) or e.is_the_document]
    best = max((each.fit for each in wordings), default=0)
    chosen = [e for e in wordings if e.fit >= best - _AS_GOOD and _may_be_about(request, e)]
    if chosen and not chosen[0].source.is_the_document:
        # A report gives "Marketing" in several tables, and a caption is too little to choose by.
        rivals = [
            e
            for e in wordings
            if e not in chosen and e.cells_named >= chosen[0].cells_named > set()
        ]
        for mention in (mention for each in rivals for mention in each.unknown):
            mention.kind = "subject"
        chosen += rivals
    return chosen


def _is_all_there_is(request: Request, source: Source) -> bool:
    ids = request.scope.document_ids
    counts = (request.engine.catalog(vault).document_count for vault in request.scope.vaults)
    return source.is_the_document and (sum(counts) if ids is None else len(ids)) == 1


def _may_be_about(request: Request, wording: Wording) -> bool:
    """A quick test, before any model runs."""
    if _is_all_there_is(request, source := wording.source):
        return True
    known, unknown = wording.known, len(wording.unknown)
    if not source.is_the_document:
        # "Revenue" is not "Unearned revenue".
        is_loose = any(each.kind == "value" and not each.is_exact for each in known)
        return not unknown and not is_loose and any(each.kind != "subject" for each in known)
    return sum(len(each.stems - LIGHT) for each in known) >= max(1, unknown - 1)


def _outcome(wording: Wording, hints: Sequence[str], depth: int = 0) -> _Outcome:
    if not depth:
        wording.guess()
    if not wording.table.is_whole:  # what seems to match nothing may be in the unread rows
        return _Outcome(wording, problem=the_limits())
    for mention in wording.unknown:
        if any(hint.startswith(_WITHOUT) and mention.text in hint.split() for hint in hints):
            mention.kind = "light"
    try:
        result = run(wording.table, plan_for(wording, hints))
    except Unaccounted as left:
        outcome = _Outcome(wording, problem=_no_match(wording.source, left.words))
        unknown = [each for each in wording.unknown if each.text in left.words]
        if not depth and 0 < len(unknown) == len(left.words) <= _MOST_LEFT_OUT:
            words = " ".join(left.words)
            if _outcome(wording, [*hints, _WITHOUT + words], depth + 1).solution:
                outcome.could_do_without = words
            for mention in unknown:
                mention.kind = "unknown"
        return outcome
    except Unclear as unclear:
        if depth > 1 or len(unclear.options) > _MOST_OPTIONS:
            return _Outcome(wording, options=unclear.options)
        # There is no need to ask if the readings agree.
        tried = {each: _outcome(wording, [*hints, each], depth + 1) for each in unclear.options}
        live = {option: each for option, each in tried.items() if each.options or each.solution}
        solutions = {each.solution for each in live.values()}
        if len(live) > 1 and (len(solutions) > 1 or () in solutions):
            return _Outcome(wording, options=list(live))
        return next(iter((live or tried).values()))
    except SyncBotError as error:
        return _Outcome(wording, problem=str(error))
    if result.plan.operation == "count distinct" and result.matched == 1:
        return _Outcome(wording, problem=_no_match(wording.source, []))  # it asks about that cell
    problem = "" if result.entries else working.why_empty(wording.source, result)
    return _Outcome(wording, result, problem=problem)


def _is_about_the_table(request: Request, outcome: _Outcome) -> bool:
    """If not, the question goes on to be answered from passages."""
    wording, result = outcome.wording, outcome.result
    source, cues = wording.source, {each.cue for each in wording.mentions}
    is_data = source.is_the_document and not source.table.has_prose
    if _HINT.search(request.question):
        return True
    if "why" in cues:
        return False
    if not result or not result.entries:
        if outcome.labels and cues & _COMPARES:
            return True
        is_telling = len(wording.known) >= max(2, len(wording.unknown) + 1)
        is_telling &= bool(cues & _ABOUT_MANY or outcome.options or result) or not _named_row(
            wording
        )
        return is_data and is_telling and bool(cues & _PERHAPS_MANY or outcome.options)
    # "How much is a laptop?" shares one word with a sheet of sales, and may be about a policy.
    shared = [
        m for m in wording.mentions if m.kind in ("column", "value", "subject", "number", "period")
    ]
    is_weak = len(shared) < 2 and not (
        cues & _PERHAPS_MANY and shared and shared[0].kind != "value"
    )
    if is_weak and not _is_all_there_is(request, source) and not result.plan.compare:
        return False
    # One cell of a table among prose is better quoted, with what stands around it.
    return is_data or bool(result.plan.compare or (cues & _PERHAPS_MANY and result.matched > 1))


def _no_match(source: Source, words: Sequence[str]) -> str:
    names = [column.name for column in source.table.columns]
    some, more = ", ".join(names[:_MOST_COLUMNS_NAMED]), len(names) - _MOST_COLUMNS_NAMED
    some = phrases.AND_MORE.filled(names=some, count=more) if more > 0 else some
    quoted = ", ".join(f"“{each}”" for each in words)
    said = (NO_MATCH if words else NO_PLAN).filled(document=source.document.name, words=quoted)
    return f"{said} {COLUMNS.filled(columns=some)}"


def _choice(request: Request, source: Source, label: str, hint: str) -> Choice:
    return Choice(label, f"{request.question} [using {hint}]", version=source.document.version)


def _declined(request: Request, outcome: _Outcome) -> Response:
    source = outcome.wording.source
    if not 1 < len(outcome.options) <= _MOST_OPTIONS:
        words = outcome.could_do_without
        retry = _choice(request, source, LEAVE_OUT.filled(words=words), _WITHOUT + words)
        text = outcome.problem or _no_match(source, [])
        return Response(listed(escaped(text)), [retry] if words else [])
    labels = [
        _HINTS[each].filled() if each in _HINTS else outcome.labels.get(each, each)
        for each in outcome.options
    ]
    choices = [
        _choice(request, source, *each) for each in zip(labels, outcome.options, strict=True)
    ]
    text = WHICH.filled(options=phrases.OR.filled().join(labels))
    return Response(listed(escaped(text)), choices)


def _answered(request: Request, wording: Wording, result: Result) -> Response:
    source, plan = wording.source, result.plan
    said = working.working(source.table, result)
    is_lookup = (plan.operation == "list" or bool(plan.order)) and plan.limit == 1
    is_lookup &= not wording.wants_several(plan.group_by or plan.column)
    if said.lines and is_lookup and ALL_ROWS not in _HINT.findall(request.question):
        text = SEVERAL.filled(rows=said.result, document=source.document.name)
        listing = _choice(request, source, LIST_THEM.filled(), ALL_ROWS)
        return Response(listed(escaped(text)), [listing])
    citations = [
        Citation(
            **passage.model_dump(include=set(Place.model_fields)),
            n=n,
            quote=passage.text,
            table_header=source.table.header,
        )
        for n, passage in enumerate(working.cited(source, result), 1)
    ]
    marks = "".join(f" [{citation.n}]" for citation in citations)
    shown = said.lines[request.skip : request.skip + request.page_size]
    last = request.skip + len(shown)
    cut = phrases.THESE_ARE.filled(first=request.skip + 1, last=last)
    text = f"**{escaped(said.result)}**\n\n{escaped(said.how.removesuffix('.'))}."
    text += cut * (len(shown) < len(said.lines)) + marks + "\n" * bool(shown)
    text += "".join(f"\n- {escaped(line)}" for line in shown)
    if len(result.rows) == 1 and not shown and not citations[0].rows:
        rows = f"{source.table.header}\n{citations[0].quote}"
        cells = (" | ".join(map(escaped, row.split("\t"))) for row in rows.split("\n"))
        text += "\n\n" + "\n".join(cells) if len(rows) <= _LONGEST_ROW_SHOWN else ""
    more = Choice(phrases.SHOW_MORE.filled(), request.question, last)
    return Response(listed(text, citations, said.remarks), [more] * (last < len(said.lines)))
