"""What is kept about a person's eyes: a folder a participant, and a JSON file a device."""

import hashlib
import json
import os
import shutil
from pathlib import Path
from typing import Any, TypeVar

import pydantic

from foveal.calibration.fit import Correction
from foveal.core.errors import FovealError
from foveal.core.folders import data_folder
from foveal.core.gaze import GazeSample, GazeSource
from foveal.core.toml import Table
from foveal.geometry import Gaze
from foveal.recording.names import safe_name

VERSION = 1


class Stored(Table):
    model_config = pydantic.ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    version: int = VERSION


class Profile(Stored):
    """A calibration. Called with a sample, it corrects it. `model` is a webcam's fitted network."""

    tracker: str
    source: GazeSource
    delay_ms: float = pydantic.Field(ge=0)
    correction: Correction
    validation: dict[str, Any]
    model: bytes = pydantic.Field(b"", repr=False)

    def __call__(self, sample: GazeSample) -> GazeSample:
        return self.correction.apply(sample)

    def summary(self) -> dict[str, Any]:
        """The copy for sessions and reports, with a hash in place of the network."""
        digest = {"model_sha256": hashlib.sha256(self.model).hexdigest()} if self.model else {}
        return self.model_dump(mode="json", exclude={"model"}) | digest


class RestingGaze(Stored):
    gaze: Gaze


Kind = TypeVar("Kind", bound=Stored)


def _folder(participant: str) -> Path:
    return data_folder() / "profiles" / safe_name(participant)


def profile_path(participant: str, device: str) -> Path:
    return _folder(participant) / f"{safe_name(device)}.json"


def save_profile(participant: str, device: str, profile: Stored) -> Path:
    """Replace the earlier one in one step, so that a crash leaves one or the other."""
    path = profile_path(participant, device)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}.part")
    with unfinished.open("w", encoding="utf-8") as file:
        file.write(profile.model_dump_json(indent=2))
        file.flush()
        os.fsync(file.fileno())
    return unfinished.replace(path)


def load_profile(participant: str, device: str, kind: type[Kind]) -> Kind | None:
    """The stored one, or `None`; raises `FovealError` for one that is damaged or too new."""
    path = profile_path(participant, device)
    if not path.exists():
        return None
    try:
        text = path.read_text(encoding="utf-8-sig")
        if (version := json.loads(text)["version"]) > VERSION:
            raise FovealError(
                f"{path} has format version {version}, and this Foveal reads up to {VERSION}. "
                "Upgrade Foveal, or run 'foveal calibrate' to replace it."
            )
        return kind.model_validate_json(text)
    except (ValueError, KeyError, TypeError):
        raise FovealError(f"{path} is damaged. Run 'foveal calibrate' to replace it.") from None


def profile_files(participant: str) -> list[Path]:
    return sorted(_folder(participant).glob("*"))


def delete_profiles(participant: str) -> list[Path]:
    """Delete all that is kept here about a person, and return the files."""
    files = profile_files(participant)
    if _folder(participant).exists():
        shutil.rmtree(_folder(participant))
    return files
