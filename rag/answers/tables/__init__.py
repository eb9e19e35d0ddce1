"""Computed answers: a question about a table becomes a plan, with no language model."""
