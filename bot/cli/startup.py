"""Keeps the start of `rada serve` short, and what it leaves in memory small."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

# The Telegram library loads these whenever they are installed, for Passport and for pytz's zones.
# Rada uses neither, and they weigh 8 MiB.
_UNUSED_BY_TELEGRAM = ("cryptography", "pytz")


@contextmanager
def long_lived() -> Iterator[None]:
    """Spares the garbage collector all that the block makes, such as modules and classes."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def import_telegram() -> None:
    """Imports the library without its extras. No other thread may be importing meanwhile."""
    hidden = [name for name in _UNUSED_BY_TELEGRAM if name not in sys.modules]
    for name in hidden:
        sys.modules[name] = None  # type: ignore[assignment]
    try:
        import_module("telegram")
    finally:
        for name in hidden:
            del sys.modules[name]
