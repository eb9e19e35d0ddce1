"""Answers composed by a language model, and checked sentence by sentence."""
