"""A safetensors file's arrays, mapped into memory and not read."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# NumPy has no bfloat16, so those come as their bits.
_TYPES = {"F32": "<f4", "BF16": "<u2", "I64": "<i8"}


def load(path: Path) -> dict[str, NDArray[Any]]:
    data = np.asarray(np.memmap(path, np.uint8, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:start].tobytes())
    header.pop("__metadata__", None)
    return {
        name: data[start:][slice(*tensor["data_offsets"])]
        .view(_TYPES[tensor["dtype"]])
        .reshape(tensor["shape"])
        for name, tensor in header.items()
    }
