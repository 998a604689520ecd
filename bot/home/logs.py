"""The program's own log, with every secret taken out in this one place."""

import logging
import re
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path

_BOT_TOKEN = re.compile(r"\d{8,}(:|%3A)[\w-]{30,}")


def redact(text: str, secrets: set[str]) -> str:
    for secret in secrets:
        # Local servers are often given a key like "x", which is no secret and is in every word.
        if len(secret) >= 8:
            text = text.replace(secret, "[secret]")
    return _BOT_TOKEN.sub("[secret]", text)


class _Formatter(logging.Formatter):
    def __init__(self, redact: Callable[[str], str], is_brief: bool) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._redact = redact
        self._is_brief = is_brief

    def format(self, record: logging.LogRecord) -> str:
        text = record.getMessage() if self._is_brief else super().format(record)
        return self._redact(text)


def start_logging(run: Path, redact: Callable[[str], str]) -> None:
    run.mkdir(mode=0o700, exist_ok=True)
    folder = run / "logs"
    folder.mkdir(exist_ok=True)
    file = RotatingFileHandler(folder / "rada.log", "a", 2_000_000, 3, encoding="utf-8")
    file.setFormatter(_Formatter(redact, is_brief=False))
    screen = logging.StreamHandler()
    screen.setFormatter(_Formatter(redact, is_brief=True))
    screen.setLevel(logging.WARNING)
    logging.basicConfig(level=logging.WARNING, handlers=[file, screen], force=True)
    # These log tracebacks for failures that Rada reports in a line.
    for noisy in ("telegram.request", "mcp", "trafilatura"):
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
    for package in ("bot", "channels", "state"):
        logging.getLogger(package).setLevel(logging.INFO)
