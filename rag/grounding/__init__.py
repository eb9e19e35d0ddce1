"""Checks a sentence against the evidence that it cites."""

from rag.grounding.checker import Verdict, check, warm_up

__all__ = ["Verdict", "check", "warm_up"]
