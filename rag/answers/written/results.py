"""What goes into a written answer, and what comes out."""

from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from rag.core import phrases
from rag.core.results import Citation
from rag.tools.base import Form


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Exchange(NamedTuple):
    """An earlier question and its answer, as plain text."""

    question: str
    answer: str


class Sentence(_Frozen):
    text: str
    """Markdown, beginning with the space, line break or list marker that leads up to it.

    It has no link syntax, no address that its evidence lacks, and no mention syntax.
    """
    citations: tuple[int, ...] = ()
    unsupported: bool = False
    """It failed the check, and the vault's setting is to mark such sentences."""

    @property
    def markdown(self) -> str:
        """`text` with its citation numbers or its mark. Joined, these are the whole answer."""
        numbers = "".join(f"[{n}]" for n in self.citations)
        ending = phrases.UNSUPPORTED.filled() if self.unsupported else numbers
        return f"{self.text} {ending}" if ending else self.text


class Usage(_Frozen):
    """Summed over all calls for one answer. Estimated where the provider does not say."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """In the currency of LLM_INPUT_PRICE and LLM_OUTPUT_PRICE. None unless both are set."""


class Written(_Frozen):
    """No sentences and no form means "not found"."""

    sentences: list[Sentence] = []
    citations: list[Citation] = []
    stopped: int = 0
    """How many sentences failed the check, whether they were removed or marked."""
    notices: list[str] = []
    """Plain text."""
    usage: Usage = Usage()
    form: Form | None = None
    """A tool needs more from the asker. `rag.tools.forms` takes it from here."""

    @property
    def text(self) -> str:
        """Markdown, with citation numbers."""
        return "".join(sentence.markdown for sentence in self.sentences)
