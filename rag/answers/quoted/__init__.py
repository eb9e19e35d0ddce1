"""Answers made of the sources' own words."""
