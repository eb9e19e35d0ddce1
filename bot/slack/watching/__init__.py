"""Missed mentions, and telling the operator of incidents."""
