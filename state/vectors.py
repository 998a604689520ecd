"""Searches by meaning, with a vector for each passage but answers and instructions."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from state.search import SearchIndex
from state.search_query import Scope

Vector = NDArray[np.float32]
_BATCH = 16
_RESCORED = 1500
_WIDTH = 384
_ROW = np.dtype([("place", np.int64), ("owner", np.int64), ("signs", np.uint64, _WIDTH // 64)])


class VectorIndex:
    """Only the vectors' signs are kept in memory. They pick those that are read and compared."""

    def __init__(self, index: SearchIndex, embed: Callable[[str], Vector]) -> None:
        self._index = index
        self._embed = embed
        self._rows = np.zeros(0, _ROW)
        self._newest = 0
        self._inode = ""

    def missing(self) -> int:
        sql = "SELECT COUNT(*) FROM passages WHERE lacks_vector"
        return int(self._index.db.execute(sql).fetchone()[0])

    def fill(self) -> bool:
        """Embeds the next few passages, the newest first. Returns False if none is left."""
        sql = (
            "SELECT place, about, text FROM passages WHERE lacks_vector ORDER BY place DESC LIMIT ?"
        )
        rows = self._index.db.execute(sql, (_BATCH,)).fetchall()
        vectors = [self._embed(f"{about} {text}".strip()) for _, about, text in rows]
        with self._index.transaction():
            for vector, (place, _, text) in zip(vectors, rows, strict=True):
                small = np.round(vector * 127 / np.abs(vector).max()).astype(np.int8).tobytes()
                # It may have been erased meanwhile.
                same = "place = ?1 AND text = ?2"
                sql = (
                    f"REPLACE INTO vectors SELECT NULL, place, owner, ?3 FROM passages WHERE {same}"
                )
                self._index.db.execute(sql, (place, text, small))
                self._index.db.execute(
                    f"UPDATE passages SET lacks_vector = 0 WHERE {same}", (place, text)
                )
        return bool(rows)

    def nearest(self, query: Vector, scope: Scope, limit: int) -> list[tuple[int, float]]:
        """Returns places with their similarity, the closest first."""
        rows = self._loaded()
        first, last = scope.places
        places = rows["place"]
        rows = rows[np.isin(rows["owner"], scope.owners) & (places >= first) & (places <= last)]
        distance = np.bitwise_count(rows["signs"] ^ _signs(query)).sum(axis=1)
        listed = ", ".join(map(str, rows["place"][np.argsort(distance)[:_RESCORED]].tolist()))
        sql = f"SELECT place, vector FROM vectors WHERE place IN ({listed})"
        found = self._index.db.execute(sql).fetchall()
        matrix = _matrix(found).astype(np.float32)
        similarity = matrix @ query / np.linalg.norm(matrix, axis=1)
        return [(found[at][0], float(similarity[at])) for at in np.argsort(-similarity)[:limit]]

    def _loaded(self) -> NDArray[np.void]:
        db = self._index.db
        inode = self._index.inode
        if inode != self._inode:
            self._rows = np.zeros(0, _ROW)
            self._newest = 0
            self._inode = inode
        sql = "SELECT id, place, owner, vector FROM vectors WHERE id > ? ORDER BY id LIMIT 5000"
        while found := db.execute(sql, (self._newest,)).fetchall():
            new = np.zeros(len(found), _ROW)
            new["place"] = [row[1] for row in found]
            new["owner"] = [row[2] for row in found]
            new["signs"] = _signs(_matrix(found))
            self._rows = np.concatenate([self._rows, new])
            self._newest = found[-1][0]
        return self._rows


def _matrix(rows: list[tuple[bytes, ...]]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(row[-1] for row in rows), np.int8).reshape(-1, _WIDTH)


def _signs(vectors: NDArray[np.int8] | Vector) -> NDArray[np.uint64]:
    return np.packbits(vectors > 0, axis=-1).view(np.uint64)
