"""A BERT's published weights as an 8-bit ONNX model, with no PyTorch."""

import itertools
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from bot.models.embedded import safetensors
from state import files

_LAYERS = _HEADS = 12
_RUNTIME = "com.microsoft"


def convert(source: Path, model: Path, words: Path) -> None:
    """The table of words goes to a file of its own. The model is written last."""
    weights = safetensors.load(source)
    table = weights["embeddings.word_embeddings.weight"]
    kind = np.dtype([("scale", np.float32, (1,)), ("values", np.int8, table.shape[1:])])
    rows = np.lib.format.open_memmap(words, "w+", kind, (len(table),))
    for start in range(0, len(table), 10_000):
        part = slice(start, start + 10_000)
        rows["values"][part], rows["scale"][part] = _in_8_bits(table[part])
    rows.flush()
    files.replace(model, _Graph(weights).serialized())


def _in_8_bits(matrix: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Returns the rounded matrix, and a scale for each of its rows."""
    scale = np.abs(matrix).max(axis=1, keepdims=True) / 127 + 1e-12
    return np.round(matrix / scale), scale.astype(np.float32)


class _Graph:
    def __init__(self, weights: dict[str, NDArray[Any]]) -> None:
        self._weights = weights
        self._numbers = itertools.count()
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def serialized(self) -> bytes:
        weights = self._weights
        node = self._node
        places = weights["embeddings.position_embeddings.weight"]
        places = places + weights["embeddings.token_type_embeddings.weight"][0]
        x = self._norm("words", node("Gather", places, "places"), "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            views = (
                self._linear(x, f"{layer}.attention.self.{v}") for v in ("query", "key", "value")
            )
            attended = node("MultiHeadAttention", *views, domain=_RUNTIME, num_heads=_HEADS)
            attended = self._linear(attended, f"{layer}.attention.output.dense")
            x = self._norm(x, attended, f"{layer}.attention.output")
            wide = node("Gelu", self._linear(x, f"{layer}.intermediate.dense"), domain=_RUNTIME)
            x = self._norm(x, self._linear(wide, f"{layer}.output.dense"), f"{layer}.output")
        tensor = helper.make_tensor_value_info
        shape: list[int | str] = [1, "tokens", places.shape[1]]
        inputs = [
            tensor("words", TensorProto.FLOAT, shape),
            tensor("places", TensorProto.INT64, ["tokens"]),
        ]
        outputs = [tensor(x, TensorProto.FLOAT, shape)]
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=sets, ir_version=8).SerializeToString())

    def _linear(self, x: str, name: str) -> str:
        values, scale = _in_8_bits(self._weights[f"{name}.weight"])
        # Unsigned, since products of signed bytes overflow on processors without VNNI.
        matrix = (values.T + 128).astype(np.uint8)
        zero = np.full(len(scale), 128, np.uint8)
        bias = self._weights[f"{name}.bias"]
        return self._node(
            "DynamicQuantizeMatMul", x, matrix, scale[:, 0], zero, bias, domain=_RUNTIME
        )

    def _norm(self, x: str, added: str, name: str) -> str:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total = self._node("Add", x, added)
        return self._node("LayerNormalization", total, scale, shift, epsilon=1e-12)

    def _node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        output = f"value{next(self._numbers)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant{next(self._numbers)}"))
        return self._constants[-1].name


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
