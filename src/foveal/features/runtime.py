"""Runs exported networks, without torch."""

from pathlib import Path
from typing import Any

from foveal.core.errors import FovealError


def open_network(path: Path, content: bytes | None = None) -> Any:
    """An onnxruntime session that works on the calling thread alone, and so never spins.

    What the export stored is in its `get_modelmeta().custom_metadata_map`. `content` is the file's,
    where it is in memory already.
    """
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    if content is None:
        content = path.read_bytes()
    try:
        return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no other base
        raise FovealError(
            f"{path} is not an ONNX network, or is damaged. Choose weights that Foveal wrote."
        ) from error
