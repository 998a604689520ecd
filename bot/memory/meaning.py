"""Asks the child process that holds the embedding model. Rada never waits long for it."""

import json
import logging
import select
import subprocess
import threading
import time
from typing import Any

from bot.home.home import Home
from bot.support import children

log = logging.getLogger(__name__)

_RETRY_AFTER = 600


class Meaning:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._failed_at = -float(_RETRY_AFTER)
        self._is_owed = False
        self._has_answered = False

    @property
    def is_on(self) -> bool:
        has_rested = time.monotonic() - self._failed_at >= _RETRY_AFTER
        return self._home.settings.memory.embeddings and has_rested

    @property
    def is_starting(self) -> bool:
        return self.is_on and not self._has_answered

    def ask(self, patience: float, *request: object) -> Any:
        """Returns the answer, or None if it is late. meaning_server.py lists the requests."""
        deadline = time.monotonic() + patience
        if not self.is_on or not self._lock.acquire(timeout=patience):
            return None
        try:
            child = self._child = self._child or self._start()
            assert child.stdin
            # One at a time, so that a busy child's pipe never fills.
            if self._is_owed and self._answer(child, deadline) is None:
                return None
            child.stdin.write(f"{json.dumps(request)}\n".encode())
            child.stdin.flush()
            self._is_owed = True
            return json.loads(self._answer(child, deadline) or "null")
        except OSError:
            log.warning("Searching by words alone for now. run/logs/meaning.log says why.")
            self._failed_at = time.monotonic()
            self.close()
            return None
        finally:
            self._lock.release()

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
            child.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        (self._home.run / "logs").mkdir(parents=True, exist_ok=True)
        self._is_owed = True  # Its word that it is ready.
        with (self._home.run / "logs" / "meaning.log").open("w") as errors:
            command = children.command(f"{__name__}_server", str(self._home.root))
            pipe = subprocess.PIPE
            return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors)

    def _answer(self, child: subprocess.Popen[bytes], deadline: float) -> bytes | None:
        assert child.stdout
        if not select.select([child.stdout], [], [], max(deadline - time.monotonic(), 0))[0]:
            return None
        line = child.stdout.readline()
        if not line:
            raise BrokenPipeError
        self._is_owed = False
        self._has_answered = True
        return line
