"""Keeps a long-running process from growing."""

import ctypes
from contextlib import suppress


def give_back_memory() -> None:
    """glibc keeps what a thread has freed, and the next thread often can't reuse it."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)
