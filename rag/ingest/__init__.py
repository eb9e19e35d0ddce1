"""Puts documents into a vault, and brings its indexes up to date."""
