"""Checks a sentence against the evidence that it cites."""
