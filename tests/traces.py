"""Looks for a word in every byte of a folder, and in every object of a repository."""

import io
import re
import subprocess
import zipfile
from contextlib import suppress

from pypdf import PdfReader


def git(folder, *arguments):
    named = ["git", "-c", "user.name=Me", "-c", "user.email=me@localhost", *arguments]
    return subprocess.run(named, cwd=folder, capture_output=True, check=True).stdout


def traces(folder, *words):
    """Gives the files that hold one of the words, in their name or their content."""
    wanted = [word.lower().encode() for word in words]
    places = {}
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            name = str(path.relative_to(folder))
            places[name] = name.encode() + (_unpacked(path) if path.is_file() else b"")
    if (folder / ".git").exists() or (folder / "objects").exists():
        places["git"] = b"\n".join(_objects(folder))
    return [name for name, data in places.items() if any(one in data.lower() for one in wanted)]


def _objects(folder):
    """Of a tree, only the names: a byte of a hash and the next mode can spell a sum."""
    objects = io.BytesIO(git(folder, "cat-file", "--batch-all-objects", "--batch"))
    for head in objects:
        _, kind, size = head.split()
        data = objects.read(int(size) + 1)
        yield from re.findall(rb"(?s)\d+ (.+?)\0.{20}", data) if kind == b"tree" else [data]


def _unpacked(path):
    data = path.read_bytes()
    if data.startswith(b"%PDF"):
        return data + "".join(page.extract_text() for page in PdfReader(path).pages).encode()
    if data.startswith(b"PK") and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return data + b"".join(map(archive.read, archive.namelist()))
    return data
