"""Drafts a question set for a vault that has none."""
