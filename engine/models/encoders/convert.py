"""BERT's and DeBERTa's safetensors to ONNX, for hubs that lack the ready file. This runs in a worker.

Inputs and the result are those of the publishers' own files: logits, or one vector for each token.
"""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from deepthink.engine.files import writing_to
from deepthink.engine.models.encoders.graph import Graph
from deepthink.engine.models.hub.safetensors import Safetensors


def write_onnx(source: Path, target: Path) -> Iterator[float]:
    config = json.loads((source / "config.json").read_bytes())
    kind = _Deberta if config["model_type"] == "deberta-v2" else _Bert
    model, layers = kind(config, Safetensors(source / "model.safetensors")), config["num_hidden_layers"]
    hidden = model.embeddings()
    for number in range(layers):
        hidden = model.layer(hidden, f"encoder.layer.{number}")
        yield number / layers
    with writing_to(target):
        model.graph.save(model.head(hidden), target)
    yield 1


class _Bert:
    _exact = False

    def __init__(self, config: dict[str, Any], tensors: Safetensors) -> None:
        self.graph = graph = Graph()
        self._config, self._tensors = config, tensors
        self._names = {name.removeprefix("bert.").removeprefix("deberta."): name for name in tensors.shapes}
        self._heads: int = config["num_attention_heads"]
        self._head_size: int = config["hidden_size"] // self._heads
        self._tokens = graph.input("input_ids")
        self._positions = graph("Range", 0, graph("Gather", graph("Shape", self._tokens), 1), 1)
        present = graph("Cast", graph.input("attention_mask"), to=TensorProto.FLOAT)
        self._padding = graph("Unsqueeze", graph("Mul", graph("Sub", present, 1.0), 1e9), [1, 2])

    def embeddings(self) -> str:
        graph = self.graph
        places = graph("Gather", self._weight("embeddings.position_embeddings"), self._positions)
        kinds = graph(
            "Gather", self._weight("embeddings.token_type_embeddings"), graph.input("token_type_ids")
        )
        return self._normalised(graph("Add", graph("Add", self._words(), kinds), places), "embeddings")

    def layer(self, hidden: str, name: str) -> str:
        graph = self.graph
        attended = self._linear(
            self._attention(hidden, f"{name}.attention.self"), f"{name}.attention.output.dense"
        )
        hidden = self._normalised(graph("Add", attended, hidden), f"{name}.attention.output")
        widened = graph("Gelu", self._linear(hidden, f"{name}.intermediate.dense"))
        narrowed = self._linear(widened, f"{name}.output.dense")
        return self._normalised(graph("Add", narrowed, hidden), f"{name}.output")

    def head(self, hidden: str) -> str:
        if "classifier.weight" not in self._names:
            return hidden
        first = self.graph("Gather", hidden, 0, axis=1)
        pooled = self.graph(
            self._config.get("pooler_hidden_act", "tanh").title(),
            self._linear(first, "pooler.dense", exact=True),
        )
        return self._linear(pooled, "classifier", exact=True)

    def _attention(self, hidden: str, name: str) -> str:
        query, key, value = (self._by_head(hidden, f"{name}.{part}") for part in ("query", "key", "value"))
        return self._mixed(self._agreement(query, key), math.sqrt(self._head_size), value)

    def _by_head(self, hidden: str, name: str) -> str:
        split = self.graph("Reshape", self._linear(hidden, name), [0, 0, self._heads, self._head_size])
        return self.graph("Transpose", split, perm=[0, 2, 1, 3])

    def _agreement(self, query: str, key: str) -> str:
        return self.graph("MatMul", query, self.graph("Transpose", key, perm=[0, 1, 3, 2]))

    def _mixed(self, scores: str, scale: float, value: str) -> str:
        graph = self.graph
        shares = graph("Softmax", graph("Add", graph("Div", scores, scale), self._padding), axis=-1)
        return graph(
            "Reshape", graph("Transpose", graph("MatMul", shares, value), perm=[0, 2, 1, 3]), [0, 0, -1]
        )

    def _words(self) -> str:
        return self.graph.look_up(self._weight("embeddings.word_embeddings"), self._tokens)

    def _linear(self, value: str, name: str, *, exact: bool = False) -> str:
        return self.graph.linear(value, self._weight(name), self._bias(name), exact=exact or self._exact)

    def _normalised(self, value: str, name: str) -> str:
        scale, shift = self._weight(f"{name}.LayerNorm"), self._bias(f"{name}.LayerNorm")
        return self.graph("LayerNormalization", value, scale, shift, epsilon=self._config["layer_norm_eps"])

    def _weight(self, name: str) -> NDArray[np.float32]:
        return self._tensors[self._names[f"{name}.weight"]]

    def _bias(self, name: str) -> NDArray[np.float32]:
        return self._tensors[self._names[f"{name}.bias"]]


class _Deberta(_Bert):
    """Knows no absolute positions: attention also weighs each token against its distance from the other."""

    # Eight bits moved some probabilities by a quarter, and saved only a quarter of the time.
    _exact = True

    def __init__(self, config: dict[str, Any], tensors: Safetensors) -> None:
        super().__init__(config, tensors)
        graph, longest = self.graph, config["max_position_embeddings"]
        offsets = graph("Sub", graph("Unsqueeze", self._positions, [1]), self._positions)
        buckets = graph(
            "Gather", _buckets(config["position_buckets"], longest), graph("Add", offsets, longest)
        )
        # Short texts use few of the distances, and the rest need not be computed.
        nearest = graph("ReduceMin", buckets, keepdims=0)
        self._used = graph("Range", nearest, graph("Add", graph("ReduceMax", buckets, keepdims=0), 1), 1)
        self._buckets = graph("Sub", buckets, nearest)
        table = self._weight("encoder.rel_embeddings")
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(
            table.var(1, keepdims=True) + config["layer_norm_eps"]
        )
        self._distances = table * self._weight("encoder.LayerNorm") + self._bias("encoder.LayerNorm")

    def embeddings(self) -> str:
        return self._normalised(self._words(), "embeddings")

    def _attention(self, hidden: str, name: str) -> str:
        graph = self.graph
        query, key, value = (
            self._by_head(hidden, f"{name}.{part}_proj") for part in ("query", "key", "value")
        )
        scores = self._agreement(query, key)
        buckets = graph("Expand", self._buckets, graph("Shape", scores))
        to_distance = graph(
            "GatherElements", self._against_distances(query, f"{name}.key_proj"), buckets, axis=3
        )
        from_distance = graph(
            "Transpose", self._against_distances(key, f"{name}.query_proj"), perm=[0, 1, 3, 2]
        )
        scores = graph("Sum", scores, to_distance, graph("GatherElements", from_distance, buckets, axis=2))
        return self._mixed(scores, math.sqrt(3 * self._head_size), value)

    def _against_distances(self, content: str, name: str) -> str:
        projected = self._distances @ self._weight(name).T + self._bias(name)
        by_head = projected.reshape(-1, self._heads, self._head_size).swapaxes(0, 1)[None]
        return self._agreement(content, self.graph("Gather", by_head, self._used, axis=2))


def _buckets(count: int, longest: int) -> NDArray[np.int64]:
    """The row of the distance table for each offset from -longest on: exact nearby, logarithmic beyond."""
    offsets, near = np.arange(-longest, longest + 1), count // 2
    far = (
        np.ceil(np.log(np.maximum(abs(offsets), near) / near) / np.log((longest - 1) / near) * (near - 1))
        + near
    )
    rows = np.where(abs(offsets) <= near, offsets, far * np.sign(offsets)) + count
    return np.asarray(np.clip(rows, 0, 2 * count - 1), np.int64)
