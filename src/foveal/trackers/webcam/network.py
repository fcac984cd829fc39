"""A fitted gaze network, run by onnxruntime."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
import pydantic

from foveal.core.errors import FovealError
from foveal.features.runtime import open_network
from foveal.geometry import Array

VERSION = 1
METADATA_KEY = "foveal-webcam"
FIT_MODULES = ("cv2", "torch", "onnx", "onnxscript", "huggingface_hub", "safetensors")

Kind = Literal["dilated-single", "dilated-multi", "cnn-single", "cnn-multi"]


class About(pydantic.BaseModel):
    """What a weights file says of itself: the `people` and the images (`names`) it learned from."""

    version: int = VERSION
    kind: Kind
    people: list[str]
    names: list[str]


class GazeModel:
    """Weights from `foveal webcam fit` or a calibration. `path` names them in messages."""

    def __init__(self, content: bytes, path: Path = Path("the calibration's network")) -> None:
        self.content = content
        self._session = open_network(path, content)
        about = self._session.get_modelmeta().custom_metadata_map.get(METADATA_KEY, "")
        try:
            self.about = About.model_validate_json(about)
        except pydantic.ValidationError:
            raise FovealError(
                f"{path} is not a webcam network that this Foveal knows. Choose weights from "
                "`foveal webcam fit`, or update Foveal."
            ) from None
        if self.about.version > VERSION:
            raise FovealError(f"{path} was written by a newer Foveal. Update Foveal to use it.")
        self.multi = self.about.kind.endswith("multi")

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path.read_bytes(), path)

    def estimate(self, eyes: Array, context: Array) -> tuple[Array, Array]:
        """Angles (n, 2) in degrees and eye-contact logits (n,), for a batch of `View`s' inputs."""
        angles_deg, logits = self._session.run(None, {"eyes": eyes, "context": context})
        return np.asarray(angles_deg, float), logits
