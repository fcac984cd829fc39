"""Whole frames of both eyes in each foveation mode, interleaved, waiting for the GPU."""

import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from typing import Any

from foveal.app.bench._tour import SCENES, Tour, geometric_mean
from foveal.app.displays.headless import STEP_S, HeadlessDisplay
from foveal.core.foveation import PRESETS
from foveal.core.headset import HEADSETS, Headset
from foveal.render.renderer import Renderer

RUNS = {"vive": (("off", "quad-views", "paper"), 8), "hires": (("off", "paper", "tracked"), 4)}
"""The modes for each headset, and the number of moments in each scene."""
_FRAMES = 3


def compare(
    headset: Headset, modes: tuple[str, ...], scene: str, tour: Tour, moments: int, frames: int
) -> dict[str, dict[str, float]]:
    """Each mode's time and scene samples for a frame.

    At each moment, from the four start positions in turn, one frame counts the samples, and the
    median of the next `frames` is the time. Both are averaged over the moments.
    """
    times_ms: dict[str, list[float]] = {mode: [] for mode in modes}
    samples: dict[str, list[int]] = {mode: [] for mode in modes}
    with closing(HeadlessDisplay(headset)) as display, closing(Renderer(display.gl)) as renderer:
        meters = renderer.meters
        for index, moment_s in enumerate(tour.moments_s(moments)):
            steps_s = [moment_s + step * STEP_S for step in range(frames + 1)]
            counted, *timed = tour.shots(scene, headset, steps_s, start=index % 4)
            meters.enabled = True
            for mode in modes:
                renderer.draw(replace(counted, foveation=PRESETS[mode]), display.targets)
                meters.wait()
                samples[mode].append(meters.scene_samples())
            meters.enabled = False
            spent_ms: dict[str, list[float]] = {mode: [] for mode in modes}
            for shot in timed:
                for mode in modes:
                    began = time.perf_counter()
                    renderer.draw(replace(shot, foveation=PRESETS[mode]), display.targets)
                    display.gl.finish()
                    spent_ms[mode].append((time.perf_counter() - began) * 1000)
            for mode in modes:
                times_ms[mode].append(median(spent_ms[mode] or [float("nan")]))
    return {
        "frame_ms": {mode: mean(times_ms[mode]) for mode in modes},
        "samples": {mode: round(mean(samples[mode])) for mode in modes},
    }


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    tour = Tour(recording)
    with closing(HeadlessDisplay(HEADSETS["vive"].resized((16, 16)))) as display:
        result: dict[str, Any] = {**display.about(), "head_and_gaze": tour.source}
    for name, (modes, moments) in RUNS.items():
        headset = HEADSETS[name].resized((108, 120) if quick else None)
        scenes = {
            scene: compare(headset, modes, scene, tour, *((1, 1) if quick else (moments, _FRAMES)))
            for scene in (SCENES[:1] if quick else SCENES)
        }
        result[name] = {"scenes": scenes}
        pairs = [(mode, "off") for mode in modes[1:]] + [(modes[2], modes[1])]
        for mode, baseline in pairs:
            result[name][f"{mode} against {baseline}"] = {
                label: geometric_mean(
                    s[figure][baseline] / s[figure][mode] for s in scenes.values()
                )
                for label, figure in (("times_faster", "frame_ms"), ("times_fewer", "samples"))
            }
    return result
