import random
import sqlite3
from contextlib import closing

import pytest

from state import rescue
from state.db import Database


@pytest.mark.parametrize("seed", range(12))
def test_a_bad_page_costs_only_its_own_rows_and_is_never_kept_quiet(tmp_path, seed):
    db, dice = Database(tmp_path / "run/rada.db"), random.Random(seed)
    with db.transaction():
        for number in range(2000):
            db.insert("commits", message="m", path="p", before="", after=f"{number:0100}")
    db.close()
    with db.path.open("r+b") as file:
        file.seek(dice.randrange(42, db.path.stat().st_size // 4096) * 4096)
        file.write(dice.randbytes(4096))

    rescue.rescue(db, tmp_path / "aside")
    db.check()
    texts = [text for (text,) in db.run("SELECT after FROM commits")]
    assert 1950 < len(texts) == len(set(texts)) < 2000
    assert rescue.unreported_loss(db).tables == ["commits"]
    with closing(sqlite3.connect(tmp_path / "aside/rada.db")) as kept, pytest.raises(sqlite3.Error):
        kept.execute("SELECT * FROM commits").fetchall()
