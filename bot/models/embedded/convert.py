"""Turns a SmolLM checkpoint (safetensors, Llama layout) into a GGUF file, without PyTorch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from bot.models.embedded import safetensors

_EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0
_FOUR_BITS = gguf.GGMLQuantizationType.Q4_0
_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, config["model_type"], use_temp_file=True)
    _describe_shape(writer, config)
    _describe_vocabulary(writer, folder, config)
    layers = config["num_hidden_layers"]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, weights in _tensors(folder):
        if name.endswith("q_proj.weight"):
            weights = _interleave(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weights = _interleave(weights, config["num_key_value_heads"])
        renamed = names.get_name(name, try_suffixes=(".weight",))
        if renamed is None:
            raise ValueError(f"{name} is not a Llama tensor")
        if weights.ndim == 1:
            writer.add_tensor(renamed, weights)
        else:
            # The smaller models lose too much at four bits, and the larger is too slow at eight.
            is_coarse = config["model_type"] == "smollm3" and renamed.startswith("blk.")
            bits = _FOUR_BITS if is_coarse else _EIGHT_BITS
            writer.add_tensor(renamed, gguf.quantize(weights, bits), raw_dtype=bits)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_vocabulary(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    merges = tokenizer["model"]["merges"]
    added = {
        token["content"]: gguf.TokenType.CONTROL
        if token["special"]
        else gguf.TokenType.USER_DEFINED
        for token in tokenizer["added_tokens"]
    }
    vocabulary |= {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([added.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    writer.add_chat_template(
        settings.get("chat_template") or (folder / "chat_template.jinja").read_text("utf-8")
    )


def _tensors(folder: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    shards = sorted(folder.glob("*.safetensors"))
    tensors = [tensor for shard in shards for tensor in safetensors.load(shard).items()]
    for name, halves in tqdm(tensors, desc="Converting", leave=False, disable=None):
        if halves.dtype != np.uint16:
            raise ValueError(f"{name} is not bfloat16")
        # bfloat16 is the upper half of a float32.
        yield name, (halves.astype(np.uint32) << 16).view(np.float32)


def _interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring rows of a head, where the checkpoint pairs its two halves."""
    rows, columns = weights.shape
    by_half = weights.reshape(heads, 2, rows // heads // 2, columns)
    return by_half.swapaxes(1, 2).reshape(rows, columns)
