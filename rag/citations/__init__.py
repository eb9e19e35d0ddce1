"""Turns passages into citations, and checks claims against them."""
