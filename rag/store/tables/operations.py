"""Incidents, and what several processes settle between them."""
