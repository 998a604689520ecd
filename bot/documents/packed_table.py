"""A table as bytes, so that one home can hand another its rows and nothing else."""

from pathlib import Path

import msgspec

from bot.documents.base import Column, Hole, Table


class _Packed(msgspec.Struct):
    columns: list[Column]
    notes: list[str]
    holes: list[Hole]
    apart: str


def pack(table: Table) -> bytes:
    return msgspec.json.encode(_Packed(table.columns, table.notes, table.holes, table.apart))


def load(name: str, path: Path) -> Table:
    own = msgspec.json.decode(path.read_bytes(), type=_Packed)
    return Table(name, own.columns, own.notes, holes=own.holes, apart=own.apart)
