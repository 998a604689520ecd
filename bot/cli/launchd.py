"""Runs Rada under launchd, which can tell only whether a program ended with 0.

The agent starts it again after any other exit code. A mistake in the settings therefore ends with
0, since starting again does not mend it, and every other end with a failure.
"""

import os
import sys
from contextlib import suppress

from bot.cli.main import main

_MISTAKE = 2
_LARGEST_LOG = 2_000_000


def run() -> int:
    with suppress(OSError):  # launchd appends to the log for ever.
        if os.fstat(sys.stderr.fileno()).st_size > _LARGEST_LOG:
            os.ftruncate(sys.stderr.fileno(), 0)
    code = main()
    return 0 if code == _MISTAKE else code or 1


if __name__ == "__main__":
    sys.exit(run())
