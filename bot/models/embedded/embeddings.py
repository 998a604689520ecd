"""Sentence vectors from a small multilingual BERT, in NumPy: its own library needs PyTorch."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np

from bot.home.home import cache_folder
from bot.models.base import ModelError
from bot.models.embedded import safetensors
from state.vectors import Vectors

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_FILES = ("tokenizer.json", "model.safetensors")
_LAYERS = _HEADS = 12
_MAX_TOKENS = 128


def folder() -> Path:
    return cache_folder() / "models" / "multilingual-minilm"


def obtain() -> None:
    """Downloads the model if it is not here. Blocks, with progress on stderr."""
    try:
        import tokenizers  # noqa: F401
    except ImportError:
        fix = (
            'install it with `uv tool install ".[embeddings]"` or `uv run --extra embeddings rada`'
        )
        raise ModelError(f"memory.embeddings needs Rada's embeddings extra ({fix})") from None
    for name in _FILES:
        if not (folder() / name).exists():
            from bot.models.embedded import hub

            hub.download(REPOSITORY, name, folder(), shows_bar=True)


class Embedder:
    def __init__(self) -> None:
        obtain()
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder() / _FILES[0]))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        # The file's arrays are not aligned, which makes products slow. Only look-ups stay mapped.
        self._weights = {
            name: array if name.startswith("embeddings.word") else np.array(array)
            for name, array in safetensors.load(folder() / _FILES[1]).items()
        }
        # A message is embedded for recall and for skills, and each skill's description every time.
        self._one = lru_cache(maxsize=256)(lambda text: self._embed([text])[0])

    def __call__(self, texts: list[str]) -> Vectors:
        return np.stack([self._one(texts[0])]) if len(texts) == 1 else self._embed(texts)

    def _embed(self, texts: list[str]) -> Vectors:
        """All texts' tokens stand in one matrix, with no padding; only attention parts them."""
        tokens = [self._tokenizer.encode(text[:2000]).ids for text in texts]
        edges = np.cumsum([len(ids) for ids in tokens])[:-1]
        positions = np.concatenate([np.arange(len(ids)) for ids in tokens])
        x = self._weights["embeddings.word_embeddings.weight"][np.concatenate(tokens)]
        x = x + self._weights["embeddings.position_embeddings.weight"][positions]
        x = self._norm(
            x + self._weights["embeddings.token_type_embeddings.weight"][0], "embeddings"
        )
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            views = (
                self._linear(x, f"{layer}.attention.self.{v}") for v in ("query", "key", "value")
            )
            attended = np.concatenate(list(map(_attend, *(np.split(v, edges) for v in views))))
            x = x + self._linear(attended, f"{layer}.attention.output.dense")
            x = self._norm(x, f"{layer}.attention.output")
            wide = _gelu(self._linear(x, f"{layer}.intermediate.dense"))
            x = self._norm(x + self._linear(wide, f"{layer}.output.dense"), f"{layer}.output")
        means = np.stack([rows.mean(axis=0) for rows in np.split(x, edges)])
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True))

    def _linear(self, x: Vectors, name: str) -> Vectors:
        return np.asarray(x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _norm(self, x: Vectors, name: str) -> Vectors:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        x = x - x.mean(axis=1, keepdims=True)
        return np.asarray(x / np.sqrt((x * x).mean(axis=1, keepdims=True) + 1e-12) * scale + shift)


def _attend(query: Vectors, key: Vectors, value: Vectors) -> Vectors:
    q, k, v = (m.reshape(len(m), _HEADS, -1).swapaxes(0, 1) for m in (query, key, value))
    scores = q @ k.swapaxes(1, 2) / math.sqrt(q.shape[2])
    weights = np.exp(scores - scores.max(axis=2, keepdims=True))
    mixed = weights / weights.sum(axis=2, keepdims=True) @ v
    return np.asarray(mixed.swapaxes(0, 1).reshape(query.shape))


def _gelu(x: Vectors) -> Vectors:
    return np.asarray(0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x))))
