"""Asks the index which cards of the shelf have some words. Each answer has the newest first."""

from collections.abc import Callable

from state.passages import ON_THE_CARD, ON_THE_SHELF, WHOLE_DOCUMENT
from state.search import OWNER_BITS, SearchIndex
from state.stems import forms

_MOST = 20
_MOST_WORDS = 40

MayFind = Callable[[str], bool]


class ShelfQuery:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index

    def described_by(self, words: str, may_find: MayFind, limit: int = _MOST) -> list[str]:
        """With no words at all, it lists the shelf."""
        wanted = _each(words)
        if words.strip() and not wanted:
            return []
        return self._files([f'"{ON_THE_CARD}"', *wanted], may_find, limit)

    def holding(self, words: str, may_find: MayFind, limit: int = _MOST) -> list[str]:
        wanted = _each(words)
        return self._files([f'"{WHOLE_DOCUMENT}"', *wanted], may_find, limit) if wanted else []

    def touching(self, words: str, may_find: MayFind) -> list[str]:
        """One word is enough, or the beginning of one."""
        terms = [f'"{term}"' for exact, loose in forms(words) for term in exact + loose]
        some = f"({' OR '.join(terms[:_MOST_WORDS])})"
        return self._files([f'"{ON_THE_CARD}"', some], may_find, _MOST) if terms else []

    def named(self, key: str) -> list[str]:
        sql = (
            "SELECT folder || '/' || files.name FROM names JOIN files ON id = file"
            " WHERE names.name = ? ORDER BY changed DESC LIMIT ?"
        )
        return [path for (path,) in self._index.db.execute(sql, (key, 2 * _MOST))]

    def _files(self, terms: list[str], may_find: MayFind, limit: int) -> list[str]:
        db = self._index.db
        every = db.execute("SELECT name, id FROM owners WHERE name GLOB ?", (f"{ON_THE_SHELF}*",))
        owners = [str(n) for name, n in every if may_find(name.removeprefix(ON_THE_SHELF))]
        sql = (
            "SELECT folder || '/' || name FROM words"
            f" CROSS JOIN passages ON place = words.rowid >> {OWNER_BITS}"
            " CROSS JOIN files ON files.id = file WHERE words MATCH ?"
            f" AND words.rowid & {(1 << OWNER_BITS) - 1} IN ({', '.join(owners)})"
            " ORDER BY words.rowid DESC"
        )
        # A card has a row for each of its audiences.
        found: dict[str, None] = {}
        rows = db.execute(sql, (" AND ".join(terms),))
        while len(found) < limit and (row := rows.fetchone()):
            found[row[0]] = None
        rows.close()
        return list(found)


def _each(words: str) -> list[str]:
    stems = (exact for exact, _ in list(dict.fromkeys(forms(words)))[:_MOST_WORDS])
    return ["(" + " OR ".join(f'"{stem}"' for stem in some) + ")" for some in stems]
