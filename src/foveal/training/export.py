"""From a torch module to the ONNX file that the app runs."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch


def network_bytes(
    module: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    free_axes: Mapping[str, Sequence[int]],
    metadata: Mapping[str, str] | None = None,
    fold: bool = True,
) -> bytes:
    """What `export_network` writes, with the free axes given for each input."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter warns about its own internals
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=[dict.fromkeys(free_axes[n], torch.export.Dim.DYNAMIC) for n in inputs],
            optimize=fold,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes stack traces, which hold the paths of the machine that trained.
    values = (*graph.input, *graph.output, *graph.value_info, *graph.initializer)
    for part in (graph, *graph.node, *values):
        part.ClearField("metadata_props")
    for key, value in (metadata or {}).items():
        model.metadata_props.add(key=key, value=value)
    content: bytes = model.SerializeToString()
    return content


def export_network(
    module: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    path: Path,
    metadata: Mapping[str, str],
    free_axes: Sequence[int] = (0,),
    fold: bool = True,
) -> None:
    """Write the module, in evaluation mode, as one file that holds `metadata` too.

    `inputs` are examples, named and ordered as the module takes them. `free_axes` of each may have
    any size later, and must be longer than 1 in the examples. Without `fold`, the file holds the
    module's tensors unchanged and by name, so that training can go on from it.
    """
    content = network_bytes(
        module, inputs, outputs, dict.fromkeys(inputs, free_axes), metadata, fold
    )
    unfinished = path.with_name(path.name + ".part")
    unfinished.write_bytes(content)
    unfinished.replace(path)
