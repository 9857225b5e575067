"""Models with random weights that are made in a moment, and a hub on loopback that serves files."""

import hashlib
import json
import struct

import numpy as np
from tokenizers.pre_tokenizers import ByteLevel

from tests.support.site import Response

TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.content }}<|im_end|>{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>{% endif %}"
)


def safetensors(tensors, kind="F32"):
    header, content = {"__metadata__": {"format": "pt"}}, b""
    for name, values in tensors.items():
        values = values.astype("<f2" if kind == "F16" else "<f4")
        raw = ((values.view("<u4") >> 16).astype("<u2") if kind == "BF16" else values).tobytes()
        offsets = [len(content), len(content) + len(raw)]
        header[name] = {"dtype": kind, "shape": values.shape, "data_offsets": offsets}
        content += raw
    encoded = json.dumps(header).encode()
    return struct.pack("<Q", len(encoded)) + encoded + content


def tiny_llama():
    """The files of a one-layer model in SmolLM2's form. A letter is a token."""
    special = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    tokens, width = [*special, *sorted(ByteLevel.alphabet()), "ĠĠ"], 64
    matrices = [f"self_attn.{part}" for part in "qkvo"] + [f"mlp.{part}" for part in ("gate", "up", "down")]
    shapes = {
        "embed_tokens": (len(tokens), width),
        "norm": (width,),
        **{f"layers.0.{name}_layernorm": (width,) for name in ("input", "post_attention")},
        **{f"layers.0.{name}_proj": (width, width) for name in matrices},
    }
    random = np.random.default_rng(0)
    weights = {f"model.{name}.weight": random.normal(0, 0.1, shape) for name, shape in shapes.items()}
    config = {
        "hidden_size": width,
        "intermediate_size": width,
        "vocab_size": len(tokens),
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "max_position_embeddings": 8192,
        "rope_theta": 10000,
        "rms_norm_eps": 1e-5,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    tokenizer = {
        "model": {"vocab": {token: number for number, token in enumerate(tokens)}, "merges": [["Ġ", "Ġ"]]},
        "added_tokens": [{"content": token, "special": True} for token in special],
    }
    return {
        "model.safetensors": safetensors(weights, "BF16"),
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps({"chat_template": TEMPLATE}).encode(),
    }


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def publish(site, repository, name, content, send=None):
    """Serve a file as Hugging Face does: a redirect that describes it, to storage that can resume.

    `send` makes the body from the bytes that are due.
    """
    storage = f"/storage/{repository}/{name}"
    description = {
        "Location": storage,
        "X-Repo-Commit": "c" * 40,
        "X-Linked-Size": str(len(content)),
        "X-Linked-ETag": f'"{hashlib.sha256(content).hexdigest()}"',
    }

    def stored(request):
        start = int(request.headers.get("range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        due = content[start:]
        headers = {"Content-Length": str(len(due)), "ETag": f'"{"e" * 64}"'}
        return Response(send(due) if send else due, 206 if start else 200, headers)

    site.pages[f"/{repository}/resolve/main/{name}"] = Response(b"", 302, description)
    site.pages[storage] = stored
