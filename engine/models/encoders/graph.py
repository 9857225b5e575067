"""A small way to write down an ONNX graph around trained weights."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

_OPSET = 20
_IR_VERSION = 9
# On AVX2, two products of a byte and a weight are summed in 16 bits, which eight-bit weights overflow.
_LARGEST_WEIGHT = 63
_LARGEST_TABLE_VALUE = 127


class Graph:
    """Values are known by name. An argument that is not a name becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._names = (f"value{number}" for number in itertools.count())

    def input(self, name: str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]))
        return name

    def constant(self, values: ArrayLike) -> str:
        array, name = np.asarray(values), next(self._names)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def __call__(self, operator: str, *arguments: ArrayLike, **attributes: Any) -> str:
        inputs = [each if isinstance(each, str) else self.constant(each) for each in arguments]
        name = next(self._names)
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def linear(
        self, value: str, weight: NDArray[np.float32], bias: NDArray[np.float32], *, exact: bool
    ) -> str:
        if exact:
            return self("Add", self("MatMul", value, weight.T), bias)
        steps, scales = _quantised(weight, _LARGEST_WEIGHT)
        zeros = np.zeros(len(scales), np.int8)
        return self(
            "DynamicQuantizeMatMul", value, steps.T, scales[:, 0], zeros, bias, domain="com.microsoft"
        )

    def look_up(self, table: NDArray[np.float32], indices: str) -> str:
        """Rows of a large table, which is kept in a quarter of the space."""
        steps, scales = _quantised(table, _LARGEST_TABLE_VALUE)
        rows = self("Cast", self("Gather", steps, indices), to=TensorProto.FLOAT)
        return self("Mul", rows, self("Gather", scales, indices))

    def save(self, result: str, path: Path) -> None:
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", self._inputs, [output], self._constants)
        operators = [helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)]
        path.write_bytes(
            helper.make_model(graph, opset_imports=operators, ir_version=_IR_VERSION).SerializeToString()
        )


def _quantised(rows: NDArray[np.float32], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-12) / np.float32(largest)
    steps = rows / scales
    return np.rint(steps, out=steps).astype(np.int8), scales
