"""A tool's own words as an answer, for a form that is run with no model."""

from rag.access import Scope
from rag.engine import Engine
from rag.tools.base import ToolResult
from rag.writing.citing import Citations
from rag.writing.evidence import table_header
from rag.writing.results import Sentence, Written
from rag.writing.sanitising import addresses_in, escaped


def as_written(engine: Engine, scope: Scope, result: ToolResult) -> Written:
    """The first line is the finding and carries the citations. The rest become a list."""
    citations = Citations(lambda quote: table_header(engine, scope, quote))
    allowed = addresses_in("\n".join(f"{each.document}\n{each.text}" for each in result.passages))
    lines = result.text.splitlines() or [each.source for each in result.passages]
    texts = [escaped(line, allowed) for line in lines if line.strip()]
    if not texts:
        return Written()
    first = Sentence(text=texts[0], citations=citations.numbers(result.passages, result.text))
    rest = [Sentence(text=("\n- " if n else "\n\n- ") + text) for n, text in enumerate(texts[1:])]
    return Written(sentences=[first, *rest], citations=citations.all)
