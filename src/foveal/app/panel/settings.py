"""The panel's controls for the scene, the predictor and the foveation."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from foveal.app.panel.toolkit import choice, reported, slider
from foveal.core.foveation import LIMITS, PRESETS
from foveal.predictors.registry import predictor_names
from foveal.scenes.catalog import load_scene, scene_names
from foveal.scenes.scene import Scene
from foveal.stage.stage import Stage

SLIDERS = {
    "fovea_deg": ("Fovea", "%.1f° radius"),
    "blend_px": ("Border", "%.0f px"),
    "blend_deg": ("Border", "%.1f°"),
    "periphery_scale": ("Periphery", "%.2f × resolution"),
    "outer_deg": ("Outer layer", "beyond %.0f°"),
    "outer_scale": ("Outer scale", "%.2f × resolution"),
}
MAX_LATENCY_MS = 500


class Settings:
    """A scene loads in a thread, so that a wearer's view never freezes."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._loader = ThreadPoolExecutor(1)
        self._loading: Future[Scene] | None = None
        self._scenes, self._predictors = scene_names(), predictor_names()

    def finish_loading(self) -> None:
        """Enter the scene that was picked, once it has loaded."""
        if self._loading and self._loading.done():
            loading, self._loading = self._loading, None
            if not self._stage.console.locked:
                with reported(self._stage.console):
                    self._stage.enter(loading.result(), self._stage.about.get("seed", 0))

    def draw(self) -> None:
        stage, condition = self._stage, self._stage.condition
        scene = stage.world.scene.name if stage.world else ""
        if name := choice(
            "Scene", "Loading…" if self._loading else scene, _with(self._scenes, scene)
        ):
            self._loading = self._loader.submit(load_scene, name, stage.about.get("seed", 0))
        names = _with(self._predictors, condition.predictor)
        changes: dict[str, Any] = {"predictor": choice("Predictor", condition.predictor, names)}
        foveation = condition.foveation
        if mode := choice("Foveation", foveation.mode, PRESETS):
            changes["foveation"] = PRESETS[mode]
        for field in self._fields():
            label, shown = SLIDERS[field]
            value = slider(label, getattr(foveation, field), *LIMITS[field], shown)
            if value is not None:
                changes["foveation"] = replace(foveation, **{field: value})  # type: ignore[arg-type]
        latency_ms = slider("Latency", condition.latency_ms, 0, MAX_LATENCY_MS, "%.0f ms added")
        changes["latency_ms"] = latency_ms
        if changes := {key: value for key, value in changes.items() if value is not None}:
            with reported(stage.console):
                stage.use(replace(condition, **changes))

    def _fields(self) -> Iterator[str]:
        """The settings that matter in the present mode."""
        foveation = self._stage.condition.foveation
        if foveation.mode not in ("off", "quad-views"):
            yield "fovea_deg"
            yield "blend_px" if foveation.blend_deg is None else "blend_deg"
        if foveation.mode != "off":
            yield "periphery_scale"
        if foveation.outer_deg is not None:
            yield from ("outer_deg", "outer_scale")


def _with(names: list[str], current: str) -> list[str]:
    """Adds a user's own file to the list for good, so that they can come back to it."""
    if current and current not in names:
        names.append(current)
    return names
