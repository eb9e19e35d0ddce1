"""Indexes, derived from SQL: chunks, keywords and vectors."""
