"""Missed mentions, the nightly backup, and telling the operator of incidents."""
