"""Backups, restoring, mending the indexes, and noticing what needs the operator."""
