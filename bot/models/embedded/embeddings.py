"""Gets the embedding model ready, with none of its libraries in this process."""

import subprocess
from importlib.util import find_spec
from pathlib import Path

from bot.home.home import cache_folder
from bot.models.base import ModelError
from bot.support import children
from state import files

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_WEIGHTS = "model.safetensors"
VOCABULARY = "sentencepiece.bpe.model"
MODEL = "model-int8.onnx"
WORDS = "words-int8.npy"


def folder() -> Path:
    return cache_folder() / "models" / "multilingual-minilm"


def is_installed() -> bool:
    return all(map(find_spec, ("onnx", "onnxruntime", "sentencepiece")))


def obtain() -> None:
    """Downloads and converts the model if it is not here. Blocks, with progress on stderr."""
    if not is_installed():
        fix = (
            'install it with `uv tool install ".[embeddings]"` or `uv run --extra embeddings rada`'
        )
        raise ModelError(f"memory.embeddings needs Rada's embeddings extra ({fix})")
    folder().mkdir(parents=True, exist_ok=True)
    with files.locked(folder() / "convert.lock"):
        if not (folder() / MODEL).exists():
            from bot.models.embedded import hub

            for name in (VOCABULARY, _WEIGHTS):
                if not (folder() / name).exists():
                    hub.download(REPOSITORY, name, folder(), shows_bar=True)
            paths = (str(folder() / name) for name in (_WEIGHTS, MODEL, WORDS))
            if subprocess.call(children.command("bot.models.embedded.bert_onnx", *paths)):
                raise ModelError(f"the embedding model could not be converted (delete {folder()})")
            (folder() / _WEIGHTS).unlink()
