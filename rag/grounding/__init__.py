"""Checks a sentence against the evidence that it cites."""

from rag.grounding.checker import Verdict, check

__all__ = ["Verdict", "check"]
