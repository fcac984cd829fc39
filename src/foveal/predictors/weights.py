"""The file that holds a trained predictor: a ZIP archive of its card and its ONNX graphs."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from foveal.core.errors import FovealError
from foveal.core.folders import data_folder
from foveal.core.gaze import GazeSource
from foveal.core.observation import MAX_HORIZON_MS
from foveal.core.recording import Recording
from foveal.features.runtime import open_network

FORMAT_VERSION = 1
MAX_BYTES = 256 * 2**20
SUFFIX = ".weights"
BUNDLED = Path(__file__).with_name("bundled")
MODELS = ("dgaze", "dgaze-et", "glance", "glance-et", "sgaze", "mean")


class Member(BaseModel, frozen=True):
    """A recording in a split. `digest` is of its first gaze, and so survives renaming."""

    name: str
    participant: str
    scene: str
    digest: str

    @classmethod
    def of(cls, recording: Recording) -> "Member":
        gaze = recording.gaze.gaze_deg[recording.gaze.valid][:200].astype(float).round(1) + 0.0
        return cls(
            name=recording.name,
            participant=recording.participant,
            scene=recording.scene,
            digest=hashlib.sha256(gaze.tobytes()).hexdigest()[:16],
        )


class Card(BaseModel):
    """What a model takes, and where it comes from.

    `relative` models work from the resting gaze, and `blobs` ones see each saliency map as one
    blob. `parameters` are all that `mean` and `sgaze` have.
    """

    model_config = ConfigDict(allow_inf_nan=False)

    format: int = FORMAT_VERSION
    model: str
    inputs: list[Literal["gaze", "head", "objects", "saliency"]] = []
    horizons_ms: list[Annotated[float, Field(ge=0, le=MAX_HORIZON_MS)]] = Field(min_length=1)
    relative: bool = True
    blobs: bool = False
    parameters: list[float] = []
    trained_on: str
    source: GazeSource = GazeSource.PERSON
    split_by: str = ""
    training: list[Member] = []
    validation: list[Member] = []
    recipe: dict[str, Any] = {}
    figures: dict[str, dict[str, Any]] = {}
    limits: list[str] = []


@dataclass(frozen=True, eq=False)
class Weights:
    """`state` holds the first network's tensors as an `.npz` file, for fine-tuning."""

    card: Card
    graphs: Sequence[bytes] = ()
    state: bytes = b""
    path: Path = Path()
    sha256: str = ""

    @cached_property
    def sessions(self) -> list[Any]:
        return [open_network(self.path, graph) for graph in self.graphs]

    def tensors(self) -> dict[str, Any]:
        return dict(np.load(io.BytesIO(self.state)))

    def save(self, path: Path) -> None:
        """The same weights always give the same bytes."""
        members = {
            "card.json": self.card.model_dump_json(indent=1).encode(),
            "state.npz": self.state,
        }
        members |= {f"{index:02}.onnx": graph for index, graph in enumerate(self.graphs)}
        unfinished = path.with_name(path.name + ".part")
        with zipfile.ZipFile(unfinished, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        unfinished.replace(path)


def models_folder() -> Path:
    """Where fetched and imported weights are kept."""
    return data_folder() / "models"


def load_weights(place: str | Path, model: str | None = None) -> Weights:
    """The weights at a path, or under a name in `models_folder()`; they must be `model`'s.

    A file is read once for as long as it is unchanged, so switching predictors takes no time.
    """
    path = Path(place).expanduser()
    if not path.is_file() and (stored := models_folder() / f"{place}{SUFFIX}").is_file():
        path = stored
    if not path.is_file():
        raise FovealError(
            f"There is no weights file {path}. Check the path, or run: foveal models list"
        )
    status = path.stat()
    weights = _read(path.resolve(), status.st_size, status.st_mtime_ns)
    if model and weights.card.model != model:
        raise FovealError(
            f"{path} holds weights for {weights.card.model}, not for {model}. "
            f"Use --predictor {weights.card.model}:{place}, or choose other weights."
        )
    return weights


def bundled_weights(model: str) -> Weights:
    return load_weights(BUNDLED / f"{model}{SUFFIX}", model)


@lru_cache(maxsize=16)
def _read(path: Path, size: int, changed_ns: int) -> Weights:
    try:
        with zipfile.ZipFile(path) as archive:
            if max(size, sum(member.file_size for member in archive.infolist())) > MAX_BYTES:
                raise FovealError(f"{path} is over the 256 MB limit for weights. Check the path.")
            fields = json.loads(archive.read("card.json"))
            if fields["format"] > FORMAT_VERSION:
                raise FovealError(f"{path} was written by a newer Foveal. Upgrade to use it.")
            graphs = [archive.read(n) for n in sorted(archive.namelist()) if n.endswith(".onnx")]
            card, state = Card.model_validate(fields), archive.read("state.npz")
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError) as error:
        raise FovealError(
            f"{path} is not a predictor's weights, or is damaged. Choose a file that foveal train "
            "wrote, or convert a DGaze checkpoint with: foveal models import"
        ) from error
    return Weights(card, graphs, state, path, hashlib.sha256(path.read_bytes()).hexdigest())


def damaged(weights: Weights) -> FovealError:
    return FovealError(
        f"The contents of {weights.path} do not fit a {weights.card.model} model. "
        "Train or import it again."
    )
