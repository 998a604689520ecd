"""Runs Rada on a clock that is ahead by the seconds in the file that CLOCK_FILE names."""

import os
import sys
import time
from pathlib import Path

from bot.cli.main import main
from bot.support.clock import Clock

Clock.time = lambda self: time.time() + float(Path(os.environ["CLOCK_FILE"]).read_text())
sys.exit(main())
