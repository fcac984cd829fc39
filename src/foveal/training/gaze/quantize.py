"""Large products in 8 bits: a quarter of the size, and of the memory to read for each frame."""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import helper, numpy_helper

from foveal.geometry import Array

# Processors without VNNI add pairs of products in 16 bits, which 7-bit weights cannot overflow.
_WEIGHT_LEVELS = 63


def quantized(graph: bytes, examples: Mapping[str, Array]) -> bytes:
    """The graph with these named matrices in 8 bits.

    `examples` holds typical rows, none negative, that each matrix multiplies. They fix the scales
    once and for all, so that a prediction never depends on what else is in its batch.
    """
    model = onnx.load_from_string(graph)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        name = node.input[1] if node.op_type == "Gemm" else ""
        if name not in examples:
            nodes.append(node)
            continue
        matrix = numpy_helper.to_array(stored[name])
        model.graph.initializer.remove(stored[name])
        steps = np.abs(matrix).max(axis=0).clip(1e-12) / _WEIGHT_LEVELS
        constants = {
            name: np.round(matrix / steps).astype(np.int8),
            f"{name}_steps": steps,
            f"{name}_input_step": np.float32(max(np.quantile(examples[name], 0.99995), 1) / 255),
            f"{name}_zero": np.uint8(0),
        }
        model.graph.initializer.extend(
            numpy_helper.from_array(np.asarray(v), k) for k, v in constants.items()
        )
        _, matrix_steps, input_step, zero = constants
        rows = f"{name}_rows"
        nodes += [
            helper.make_node("QuantizeLinear", [node.input[0], input_step, zero], [rows]),
            helper.make_node(
                "MatMulIntegerToFloat",
                [rows, name, input_step, matrix_steps, zero, "", node.input[2]],
                node.output,
                domain="com.microsoft",
            ),
        ]
    del model.graph.node[:], model.graph.value_info[:]
    model.graph.node.extend(nodes)
    model.opset_import.add(domain="com.microsoft", version=1)
    content: bytes = model.SerializeToString()
    return content
