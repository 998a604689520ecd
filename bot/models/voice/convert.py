"""Turns OpenAI's Whisper checkpoint into CTranslate2's format. Its own converter needs PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec

from bot.models.embedded import safetensors

FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


def convert(source: Path, target: Path) -> None:
    shape, generation, tokenizer = (json.loads((source / name).read_bytes()) for name in FILES[:3])
    sides = ("encoder", "decoder")
    spec = WhisperSpec(*(shape[f"{s}_{n}"] for s in sides for n in ("layers", "attention_heads")))
    _fill(spec, safetensors.load(source / FILES[3]))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    numbers = tokenizer["model"]["vocab"] | {
        t["content"]: t["id"] for t in tokenizer["added_tokens"]
    }
    spec.register_vocabulary(sorted(numbers, key=numbers.get))
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(exist_ok=True)
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _fill(spec: Any, tensors: dict[str, Any]) -> None:
    def put(part: Any, *names: str) -> None:
        """Several names are stacked into one matrix. A key's projection has no bias."""
        weights = [tensors[f"model.{name}.weight"] for name in names]
        biases = [
            tensors.get(f"model.{name}.bias", np.zeros(len(weight), np.float32))
            for name, weight in zip(names, weights, strict=True)
        ]
        fields = ("gamma", "beta") if names[0].endswith("layer_norm") else ("weight", "bias")
        for field, arrays in zip(fields, (weights, biases), strict=True):
            setattr(part, field, np.concatenate(arrays))

    def attention(part: Any, name: str, stacks: tuple[str, ...]) -> None:
        put(part.layer_norm, f"{name}_layer_norm")
        put(part.linear[-1], f"{name}.out_proj")
        for linear, letters in zip(part.linear, stacks, strict=False):
            put(linear, *(f"{name}.{letter}_proj" for letter in letters))

    for side in ("encoder", "decoder"):
        half = getattr(spec, side)
        half.position_encodings.encodings = np.array(
            tensors[f"model.{side}.embed_positions.weight"]
        )
        put(half.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(half.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", ("qkv",))
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ("q", "kv"))
            put(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            put(layer.ffn.linear_0, f"{name}.fc1")
            put(layer.ffn.linear_1, f"{name}.fc2")
    put(spec.encoder.conv1, "encoder.conv1")
    put(spec.encoder.conv2, "encoder.conv2")
    vocabulary = np.array(tensors["model.decoder.embed_tokens.weight"])
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = vocabulary
