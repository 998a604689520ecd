"""The program's own log, with every secret taken out in this one place."""

import logging
import re
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from logging.handlers import RotatingFileHandler
from pathlib import Path

_BOT_TOKEN = re.compile(r"\d{8,}(:|%3A)[\w-]{30,}")

guests_log: ContextVar[logging.Handler | None] = ContextVar("guests_log", default=None)
"""It is set in every task that works for a guest."""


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


class _ToOwnHome(logging.Handler):
    """A line may hold a person's words, so a guest's go to their own log, and to no screen."""

    def __init__(self, usual: Sequence[logging.Handler]) -> None:
        super().__init__()
        self._usual = usual

    def emit(self, record: logging.LogRecord) -> None:
        own = guests_log.get()
        for handler in [own] if own else self._usual:
            if record.levelno >= handler.level:
                handler.handle(record)


def log_file(run: Path, redact: Callable[[str], str]) -> logging.Handler:
    run.mkdir(mode=0o700, exist_ok=True)
    folder = run / "logs"
    folder.mkdir(exist_ok=True)
    file = RotatingFileHandler(folder / "rada.log", "a", 2_000_000, 3, encoding="utf-8")
    file.setFormatter(_Formatter(redact, is_brief=False))
    return file


def start_logging(run: Path, redact: Callable[[str], str]) -> None:
    screen = logging.StreamHandler()
    screen.setFormatter(_Formatter(redact, is_brief=True))
    screen.setLevel(logging.WARNING)
    handler = _ToOwnHome([log_file(run, redact), screen])
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    # These log tracebacks for failures that Rada reports in a line.
    for noisy in ("telegram.request", "mcp", "trafilatura"):
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
    for package in ("bot", "channels", "state"):
        logging.getLogger(package).setLevel(logging.INFO)
