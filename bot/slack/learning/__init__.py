"""Votes, experts' replies, verified answers and the weekly digest."""
