"""SmolLM2's safetensors to GGUF, for hubs that lack the ready file. This runs in a worker."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from numpy.typing import NDArray

from deepthink.engine.files import writing_to
from deepthink.engine.models.hub.safetensors import Safetensors

# Smaller models lose much at four bits, and are quick enough at eight.
_FOUR_BITS_FROM = 1e9


def write_gguf(source: Path, target: Path) -> Iterator[float]:
    config, tensors = _read(source / "config.json"), Safetensors(source / "model.safetensors")
    counts = {name: math.prod(shape) for name, shape in tensors.shapes.items()}
    done, total = 0, sum(counts.values())
    kinds = {name: _kind(name, shape, total) for name, shape in tensors.shapes.items()}
    writer = gguf.GGUFWriter(target, "llama")
    _describe_model(writer, config)
    _describe_tokenizer(writer, config, source)
    _describe_tensors(writer, config, tensors, kinds)
    with writing_to(target):
        try:
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            for name, kind in kinds.items():
                writer.write_tensor_data(gguf.quantize(_arranged(name, tensors[name], config), kind))
                done += counts[name]
                yield done / total
        finally:
            writer.close()


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _kind(name: str, shape: tuple[int, ...], parameters: int) -> Kind:
    if len(shape) == 1:
        return Kind.F32
    return Kind.Q4_0 if parameters >= _FOUR_BITS_FROM and ".layers." in name else Kind.Q8_0


def _arranged(name: str, weights: NDArray[np.float32], config: dict[str, Any]) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring pairs of a head, where the source rotates its two halves."""
    if not name.endswith(("q_proj.weight", "k_proj.weight")):
        return weights
    heads = config["num_attention_heads" if "q_proj" in name else "num_key_value_heads"]
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], source: Path) -> None:
    tokenizer = _read(source / "tokenizer.json")
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read(source / "tokenizer_config.json")["chat_template"])


def _describe_tensors(
    writer: gguf.GGUFWriter, config: dict[str, Any], tensors: Safetensors, kinds: dict[str, Kind]
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, kind in kinds.items():
        shape = gguf.quant_shape_to_byte_shape(tensors.shapes[name], kind)
        gguf_name = names.get_name(name, try_suffixes=[".weight"]) or name
        writer.add_tensor_info(gguf_name, shape, np.dtype(np.uint8), math.prod(shape), raw_dtype=kind)
