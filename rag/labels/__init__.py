"""Labelled questions, and how answers are judged by them. Tuning and the research kit use it."""
