"""Votes, experts and verified answers."""
