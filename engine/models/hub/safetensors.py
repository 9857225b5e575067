"""Reading a safetensors file one tensor at a time."""

import json
import math
import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deepthink.engine.errors import ModelError

_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Safetensors:
    """The floating-point tensors of a file. `shapes` has their names."""

    def __init__(self, path: Path) -> None:
        self._path = path
        size = path.stat().st_size
        try:
            with path.open("rb") as file:
                (length,) = struct.unpack("<Q", file.read(8))
                header = json.loads(file.read(min(length, size)))
            self._start = 8 + length
            self._fields = {name: each for name, each in header.items() if each.get("dtype") in _TYPES}
            self.shapes: dict[str, tuple[int, ...]] = {
                name: tuple(each["shape"]) for name, each in self._fields.items()
            }
            whole = self._start + max(each["data_offsets"][1] for each in self._fields.values()) <= size
        except (struct.error, ValueError, LookupError, AttributeError, TypeError):
            whole = False
        if not whole:
            raise ModelError(f"{path} is not a whole safetensors file; remove the model and fetch it again.")

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        fields, shape = self._fields[name], self.shapes[name]
        offset = self._start + fields["data_offsets"][0]
        values = np.fromfile(self._path, _TYPES[fields["dtype"]], math.prod(shape), offset=offset)
        if fields["dtype"] == "BF16":
            values = np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
        return values.astype(np.float32, copy=False).reshape(shape)
