"""A study that is ready to run: its design, and the files and settings that it names."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from foveal.core.errors import FovealError
from foveal.core.headset import check_eye_size
from foveal.core.observation import Predictor
from foveal.core.toml import read_toml
from foveal.geometry import Gaze
from foveal.predictors.registry import make_predictor
from foveal.stage.stage import Condition
from foveal.study.design import Design

DESIGNS = Path(__file__).with_name("designs")
BUILT_IN = ("paper", "dataset")


@dataclass(frozen=True)
class Study:
    """`written` is the design as in the file, and `design` has the command line's changes."""

    written: Design
    design: Design
    path: Path

    def locate(self, spec: str) -> str:
        """A scene, predictor or tracker, with the files that it names found beside the study."""

        def beside(name: str) -> str:
            path = self.path.parent / name
            return str(path.resolve()) if path.suffix and path.is_file() else name

        if (whole := beside(spec)) != spec:
            return whole
        # The parts between separators, but not what follows the colon of a Windows drive.
        return re.sub(r"(?:^|(?<=[:=]))[^:=,/\\][^:=,]*", lambda part: beside(part[0]), spec)

    def predictor(self, condition: str) -> Predictor:
        return make_predictor(self.locate(self.design.conditions[condition].predictor), Gaze())

    def condition(self, name: str, level: float | None = None) -> Condition:
        """A condition's settings, or a staircase's at `level`."""
        stairs = self.design.staircases.get(name)
        name = stairs.condition if stairs else name
        keys, foveation = self.design.conditions[name], self.design.foveation_of(name)
        base = Condition(self.locate(keys.predictor), foveation, keys.horizon_ms, keys.latency_ms)
        if stairs is None:
            return base
        change: dict[str, Any] = {stairs.parameter: level}
        if stairs.parameter == "latency_ms":
            return replace(base, **change)
        return replace(base, foveation=replace(foveation, **change))

    def tracker(self, name: str) -> str | None:
        """The tracker that a condition or a staircase names for itself."""
        stairs = self.design.staircases.get(name)
        return self.design.conditions[stairs.condition if stairs else name].tracker


def load_study(
    name: str,
    *,
    interval_s: float | None = None,
    eye_size: tuple[int, int] | None = None,
    tracker: str | None = None,
) -> Study:
    """A built-in study or a file. A shorter `interval_s` also shortens the time around trials."""
    path = DESIGNS / f"{name}.toml" if name in BUILT_IN else Path(name)
    if not path.is_file():
        raise FovealError(
            f"There is no study file {name}. Give a TOML file, paper or dataset; "
            "`foveal study new` writes a file to start from."
        )
    written = read_toml(path, Design)
    changes: dict[str, Any] = {"tracker": tracker or written.tracker}
    if eye_size:
        check_eye_size(eye_size)
        changes["eye_size"] = eye_size
    if interval_s and interval_s != written.interval_s:
        changes["interval_s"] = interval_s
        if interval_s < written.interval_s:
            changes["gap_s"] = min(written.gap_s, interval_s)
            changes["familiarise_s"] = min(written.familiarise_s, interval_s)
    return Study(written, written.model_copy(update=changes), path)
