"""Keeps the start of a process short, and what it leaves in memory small."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def long_lived() -> Iterator[None]:
    """Spares the garbage collector all that the block makes, such as modules and classes."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
