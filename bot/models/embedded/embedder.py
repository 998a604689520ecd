"""Sentence vectors from a small multilingual BERT, in 8 bits. Only a child process loads it."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from bot.models.embedded.embeddings import MODEL, VOCABULARY, WORDS, folder

_MAX_TOKENS = 128
_START = 0
_END = 2
_UNKNOWN = 3


class Embedder:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        onnxruntime.disable_telemetry_events()
        self._model = onnxruntime.InferenceSession(folder() / MODEL, options)
        self._pieces = SentencePieceProcessor(model_file=str(folder() / VOCABULARY))
        # Mapped, since one language uses few of its 250,000 rows.
        self._words = np.load(folder() / WORDS, mmap_mode="r")

    def __call__(self, text: str) -> NDArray[np.float32]:
        """Returns the text's vector, which has the length 1."""
        pieces = self._pieces.encode(text[:2000].encode(errors="ignore"))[: _MAX_TOKENS - 2]
        # The model's rows are SentencePiece's, moved up by one for a padding token.
        rows = self._words[[_START, *(n + 1 if n else _UNKNOWN for n in pieces), _END]]
        words = rows["values"] * rows["scale"]
        (states,) = self._model.run(None, {"words": words[None], "places": np.arange(len(rows))})
        mean = states[0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))
