"""This is the child process behind `Meaning`. It answers each line of JSON, until they end."""

import json
import os
import sqlite3
import sys
import threading
from contextlib import suppress
from datetime import date
from functools import lru_cache
from pathlib import Path

from bot.models.base import ModelError
from bot.models.embedded import embeddings
from state.search import SearchIndex
from state.search_query import Scope

_NEAREST = 100


def _serve(home: Path) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    answers = sys.stdout
    sys.stdout = sys.stderr
    embeddings.obtain()
    from bot.models.embedded.embedder import Embedder
    from state.vectors import VectorIndex

    embedder = Embedder()
    vectors = VectorIndex(SearchIndex(home), embedder)
    embed = lru_cache(2048)(embedder)
    has_news = threading.Event()

    def fill() -> None:
        os.nice(15)  # On Linux, of this thread alone.
        while has_news.wait():
            has_news.clear()
            with suppress(sqlite3.Error, OSError):  # Rada mends the index.
                while vectors.fill():
                    pass

    threading.Thread(target=fill, daemon=True).start()
    print("true", file=answers, flush=True)
    for line in sys.stdin:
        answer: object = None
        with suppress(sqlite3.Error):
            match json.loads(line):
                case ["missing"]:
                    if answer := vectors.missing():
                        has_news.set()
                case ["similarity", text, others]:
                    answer = [float(embed(text) @ embed(other)) for other in others]
                case ["nearest", text, owners, *days]:
                    period = (date.fromisoformat(day) if day else None for day in days)
                    answer = vectors.nearest(embed(text), Scope(tuple(owners), *period), _NEAREST)
                case _:
                    pass
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    try:
        _serve(Path(sys.argv[1]))
    except ModelError as error:
        sys.exit(str(error))
    os._exit(0)  # The model's library may abort if a thread is in it at the exit.
