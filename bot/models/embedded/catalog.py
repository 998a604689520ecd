"""The embedded models, and getting one onto this machine."""

import os
import shutil
import sys
from pathlib import Path

from msgspec import Struct

from bot.home.home import cache_folder
from bot.models.base import ModelError
from state import files


class Embedded(Struct, frozen=True):
    name: str
    repository: str = ""
    gguf: str = ""
    """This is the publisher's own GGUF file. Without one, the checkpoint is converted here."""
    download_gb: float = 0
    memory_gb: float = 0
    context: int = 8192
    is_weak: bool = True
    is_cued: bool = False
    """It cannot choose among tools."""
    shards: int = 1

    @property
    def path(self) -> Path:
        if not self.repository:
            return Path(self.name).expanduser()
        return cache_folder() / "models" / f"{self.name}.gguf"

    @property
    def files(self) -> list[str]:
        """The weights come last."""
        if self.gguf:
            return [self.gguf]
        described = ["config.json", "tokenizer.json", "tokenizer_config.json"]
        if self.shards == 1:
            return [*described, "model.safetensors"]
        shards = (f"model-{n + 1:05}-of-{self.shards:05}.safetensors" for n in range(self.shards))
        return [*described, "chat_template.jinja", *shards]


BEST_FIRST = (
    Embedded("qwen3-4b", "Qwen/Qwen3-4B-GGUF", "Qwen3-4B-Q4_K_M.gguf", 2.5, 7, 16384, False),
    Embedded("qwen3-1.7b", "Qwen/Qwen3-1.7B-GGUF", "Qwen3-1.7B-Q8_0.gguf", 1.8, 3.5),
    Embedded("smollm2-1.7b", "HuggingFaceTB/SmolLM2-1.7B-Instruct", "", 3.4, 5, is_cued=True),
    Embedded("smollm2-360m", "HuggingFaceTB/SmolLM2-360M-Instruct", "", 0.7, is_cued=True),
)
_BY_NAME_ONLY = (
    Embedded("smollm3-3b", "HuggingFaceTB/SmolLM3-3B", "", 6.2, 5, 16384, is_cued=True, shards=2),
    Embedded("smollm2-135m", "HuggingFaceTB/SmolLM2-135M-Instruct", "", 0.3, is_cued=True),
)


def memory_bytes() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def candidates(name: str) -> list[Embedded]:
    """Lists what `model.name` allows, in the order to try. One that is already here comes alone."""
    if name.lower().endswith(".gguf"):
        return [Embedded(name, is_weak=False)]
    if name.lower() in ("", "auto"):
        fitting = [model for model in BEST_FIRST if model.memory_gb <= memory_bytes() / 1e9]
        return [model for model in fitting if model.path.exists()][:1] or fitting
    known = {model.name: model for model in (*BEST_FIRST, *_BY_NAME_ONLY)}
    if name.lower() not in known:
        fix = f"set model.name to auto, a .gguf file, or one of {', '.join(known)}"
        raise ModelError(f'"{name}" is not an embedded model ({fix})')
    return [known[name.lower()]]


def obtain(name: str) -> Embedded:
    """Returns the first candidate that is here or can be downloaded.

    It blocks, and shows progress.
    """
    for model in candidates(name):
        if model.path.exists():
            return model
        if not model.repository:
            raise ModelError(f"there is no model file {model.path} (correct model.name)")
        model.path.parent.mkdir(parents=True, exist_ok=True)
        with files.locked(model.path.with_suffix(".lock")):
            if model.path.exists() or _download(model):
                return model
    raise ModelError("no embedded model could be downloaded (set another model in rada.yaml)")


def _download(model: Embedded) -> bool:
    """Returns False if the hub lacks the model or the disk lacks room. A passing failure raises."""
    from bot.models.embedded import hub

    folder = model.path.with_suffix(".download")
    if not hub.offers(model.repository, model.files[-1]):
        _say(f"{model.name} is not available from the model hub.")
        return False
    # A conversion holds the checkpoint, a temporary copy and the result at once.
    needed_gb = model.download_gb * (1.1 if model.gguf else 2.2)
    if not folder.exists() and shutil.disk_usage(folder.parent).free < needed_gb * 1e9:
        _say(f"{model.name} needs {needed_gb:.1f} GB free in {folder.parent}.")
        return False
    _say(f"Downloading {model.name} ({model.download_gb} GB) to {folder.parent}, once.")
    for name in model.files:
        hub.download(model.repository, name, folder, shows_bar=name.endswith(("gguf", "tensors")))
    ready = folder / (model.gguf or "converted.gguf")
    if not model.gguf:
        from bot.models.embedded.convert import convert

        _say("Converting it for this machine.")
        convert(folder, ready)
    ready.replace(model.path)
    shutil.rmtree(folder)
    return True


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
