"""Reads a message once, into what it asks."""
