"""Tells people why their answer will be late."""
