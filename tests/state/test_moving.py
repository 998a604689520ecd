import itertools
import os
import shutil
from pathlib import Path

import pytest

from state import file_moves
from state.file_moves import Move


class Killed(BaseException):
    pass


def contents(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("is_another_disk", [False, True])
def test_killed_at_any_point_the_result_is_the_same(tmp_path, monkeypatch, is_another_disk):
    names = [("a", "t"), ("b", "a"), ("t", "b"), ("c", "d/c"), ("d", "e"), ("x", "y"), ("a", "b")]
    points = itertools.count()

    def point(function):
        def then_perhaps_die(*arguments, **options):
            function(*arguments, **options)
            if next(points) == 0:
                raise Killed

        return then_perhaps_die

    monkeypatch.setattr(os, "fsync", point(lambda _: None))
    for module, name in ((shutil, "move"), (shutil, "copy2"), (shutil, "rmtree"), (Path, "rename")):
        monkeypatch.setattr(module, name, point(getattr(module, name)))
    monkeypatch.setattr(file_moves, "_is_one_disk", lambda *_: not is_another_disk)
    for at in itertools.count():
        (folder := tmp_path / str(at)).mkdir()
        for name in "abc":
            (folder / name).write_text(name)
        moves, points = [Move(folder / a, folder / b) for a, b in names], itertools.count(-at)
        try:
            file_moves.run(tmp_path / f"{at}.journal", moves)
            break
        except Killed:
            assert file_moves.run(tmp_path / f"{at}.journal", moves) == [""] * 5 + ["gone", "taken"]
            assert contents(folder) == {"a": "b", "b": "a", "e/c": "c"}
    assert at >= 17
