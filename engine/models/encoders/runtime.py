"""One encoder, loaded into onnxruntime. This runs in the worker."""

import threading
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from deepthink.engine.models.catalog import Machine
from deepthink.engine.text import storable

_TEXT_TOKENS = 128
_PAIR_TOKENS = 256
_BATCH_TOKENS = 512
_MOST_THREADS = 4
_REMEMBERED = 20_000
# Far more than the tokens that are kept; tokenizing a whole book first would take seconds.
_CHARACTERS = 4000


class Encoder:
    def __init__(self, weights: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(Machine.find().cores, _MOST_THREADS)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(weights.with_name("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizing = threading.Lock()
        self._vectors: dict[str, NDArray[np.float32]] = {}

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Vectors are remembered, since a site's pages repeat their links and headings."""
        if len(self._vectors) > _REMEMBERED:
            self._vectors = {}
        # Held by name, because another thread may start the memory afresh meanwhile.
        vectors, texts = self._vectors, [_clean(text) for text in texts]
        new = [text for text in dict.fromkeys(texts) if text not in vectors]
        for indices, tokens, mask in self._run(new, _TEXT_TOKENS):
            sums = np.einsum("btd,bt->bd", tokens, mask.astype(np.float32))
            for index, row in zip(indices, sums, strict=True):
                vectors[new[index]] = row / np.linalg.norm(row)
        return np.stack([vectors[text] for text in texts])

    def classify(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        rows: dict[int, NDArray[np.float32]] = {}
        for indices, logits, _ in self._run(
            [(_clean(one), _clean(other)) for one, other in pairs], _PAIR_TOKENS
        ):
            rows.update(zip(indices, logits, strict=True))
        return np.stack([rows[index] for index in range(len(pairs))])

    def _run(
        self, items: list[str] | list[tuple[str, str]], limit: int
    ) -> Iterator[tuple[list[int], NDArray[np.float32], NDArray[np.int64]]]:
        with self._tokenizing:
            self._tokenizer.enable_truncation(limit)
            encodings = self._tokenizer.encode_batch(items)
        for indices in _batches([len(each) for each in encodings]):
            feed = _padded([encodings[index] for index in indices])
            result = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
            yield indices, result, feed["attention_mask"]


@cache
def loaded(weights: Path) -> Encoder:
    return Encoder(weights)


def _clean(text: str) -> str:
    """The tokenizer refuses half a surrogate pair, which pages do contain."""
    return storable(text[:_CHARACTERS])


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Indices grouped by length, so that little time goes into padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _padded(encodings: list[Encoding]) -> dict[str, NDArray[np.int64]]:
    for each in encodings:
        each.pad(len(encodings[-1]))
    return {
        "input_ids": np.array([each.ids for each in encodings], np.int64),
        "token_type_ids": np.array([each.type_ids for each in encodings], np.int64),
        "attention_mask": np.array([each.attention_mask for each in encodings], np.int64),
    }
