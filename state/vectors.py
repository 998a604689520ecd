"""Search by meaning: a vector for each firsthand passage of the index."""

import threading
from collections.abc import Callable, Collection

import numpy as np
from numpy.typing import NDArray

from state.search import OWNERS, SearchIndex

Vectors = NDArray[np.float32]

_BATCH = 32


class VectorIndex:
    def __init__(self, index: SearchIndex, embed: Callable[[list[str]], Vectors]) -> None:
        """`embed` gives a vector of length 1 for each text."""
        self._index, self._embed = index, embed
        self._loading = threading.Lock()
        self._ids = np.zeros(0, np.int64)
        self._matrix: Vectors | None = None

    def fill(self) -> bool:
        """Embeds the next few passages. False if none is left."""
        rows = self._index.db.execute(
            "SELECT id, text FROM passages WHERE is_firsthand"
            " AND id > (SELECT COALESCE(MAX(id), 0) FROM vectors) ORDER BY id LIMIT ?",
            (_BATCH,),
        ).fetchall()
        if rows:
            vectors = self._embed([text for _, text in rows]).astype(np.float16)
            with self._index.transaction():
                self._index.db.executemany(
                    "INSERT OR IGNORE INTO vectors SELECT id, ? FROM passages WHERE id = ?",
                    [(v.tobytes(), key) for v, (key, _) in zip(vectors, rows, strict=True)],
                )
        return bool(rows)

    def nearest(self, query: str, owners: Collection[str], limit: int, least: float) -> list[int]:
        """The closest first, down to the similarity `least`. Some may have been deleted since."""
        with self._loading:
            self._load_new()
            ids, matrix = self._ids, self._matrix
        if matrix is None:
            return []
        similarity = matrix @ self._embed([query])[0]
        allowed = np.isin(ids % OWNERS, self._index.owner_ids(owners))
        near = np.flatnonzero(allowed & (similarity >= least))
        return [int(key) for key in ids[near[np.argsort(-similarity[near])[:limit]]]]

    def _load_new(self) -> None:
        sql = "SELECT id, vector FROM vectors WHERE id > ? ORDER BY id"
        if rows := self._index.db.execute(sql, (int(self._ids.max(initial=0)),)).fetchall():
            new = np.stack([np.frombuffer(blob, np.float16) for _, blob in rows]).astype(np.float32)
            self._ids = np.append(self._ids, [key for key, _ in rows])
            self._matrix = new if self._matrix is None else np.vstack([self._matrix, new])
