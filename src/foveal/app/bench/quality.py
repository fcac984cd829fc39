"""How visible foveation is: FovVideoVDP's score, and flicker in the periphery."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter

from foveal.app.bench._tour import SCENES, Tour
from foveal.app.displays.headless import STEP_S
from foveal.core.extras import require_extra
from foveal.core.foveation import PRESETS
from foveal.core.headset import HEADSETS, STANDING, Eye, Headset
from foveal.core.shot import Shot
from foveal.geometry import Array, Gaze, Pose
from foveal.render.layout import pixel_size
from foveal.render.still import render_stills

JUDGED = {"vive": ("paper", "quad-views"), "hires": ("tracked",)}
TURN_DEG = 0.06
FLICKER_FRAMES = 54
"""Long enough for the coarse layers' grid to catch up with the head once."""


def _one_eye(name: str, quick: bool) -> Headset:
    headset = HEADSETS[name].resized((216, 240) if quick else None)
    return replace(headset, eyes=(replace(headset.eyes[0], hidden=None),))


def _pictures(shots: Sequence[Shot], mode: str) -> list[Array]:
    drawn = render_stills([replace(shot, foveation=PRESETS[mode]) for shot in shots])
    return [picture for (picture,) in drawn]


def _pixel(eye: Eye, gaze: Gaze) -> Array:
    x, y, z = gaze.direction()
    width, height = pixel_size(eye)
    return np.array([(x / -z - eye.fov.left) / width, (eye.fov.up - y / -z) / height])


def jod(shots: Sequence[Shot], tests: Sequence[Array], references: Sequence[Array]) -> float:
    """The score of a picture or a clip against its reference; 10 is no visible difference."""
    import pyfvvdp

    eye = shots[0].eyes[0]
    geometry = pyfvvdp.fvvdp_display_geometry(
        eye.size, fov_vertical=2 * math.degrees(math.atan(eye.fov.up))
    )
    with warnings.catch_warnings(action="ignore"):
        metric = pyfvvdp.fvvdp("htc_vive_pro", display_geometry=geometry, foveated=True, quiet=True)
        score, _ = metric.predict(
            np.stack(tests),
            np.stack(references),
            dim_order="FHWC",
            frames_per_second=1 / STEP_S if len(shots) > 1 else 0,
            fixation_point=np.array([_pixel(eye, shot.fovea) for shot in shots], np.float32),
        )
    return float(score)


def flicker(pictures: Sequence[Array], eye: Eye) -> float:
    """The RMS second difference over time of grey levels blurred by 2 px, beyond 35°."""
    (width, height), fov = eye.size, eye.fov
    x, y = np.linspace(fov.left, fov.right, width), np.linspace(fov.up, fov.down, height)
    beyond = np.hypot(x, y[:, None]) > math.tan(math.radians(35))
    luma = np.array([0.2126, 0.7152, 0.0722], np.float32)
    grey = np.stack([gaussian_filter(picture @ luma, 2)[beyond] for picture in pictures])
    return float(np.sqrt(np.mean(np.diff(grey, 2, axis=0) ** 2)))


def turning(shot: Shot, frames: int) -> list[Shot]:
    """The shot's scene held still, while the head turns slowly with the gaze straight ahead."""
    turns = (Pose.looking((0.0, 0.0, 0.0), TURN_DEG * frame) for frame in range(frames))
    return [replace(shot, head=shot.head @ turn, fovea=Gaze()) for turn in turns]


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    require_extra("bench", "Judging the picture", "pyfvvdp")
    tour, scenes = Tour(recording), SCENES[: 1 if quick else None]
    figures: dict[str, dict[str, float]] = {}
    for scene in scenes:
        for name, modes in JUDGED.items():
            headset = _one_eye(name, quick)
            moments = enumerate(tour.moments_s(1 if quick else 4))
            stills = [tour.shots(scene, headset, [at_s], start)[0] for start, at_s in moments]
            steps_s = [stills[-1].time_s + n * STEP_S for n in range(3 if quick else 24)]
            clip = tour.shots(scene, headset, steps_s)
            off_stills, off_clip = _pictures(stills, "off"), _pictures(clip, "off")
            for mode in modes:
                pairs = zip(stills, _pictures(stills, mode), off_stills, strict=True)
                still_jod = mean(jod([shot], [test], [off]) for shot, test, off in pairs)
                figures.setdefault(f"still_jod, {mode} on {name}", {})[scene] = still_jod
                clip_jod = jod(clip, _pictures(clip, mode), off_clip)
                figures.setdefault(f"clip_jod, {mode} on {name}", {})[scene] = clip_jod
    tour.head = lambda _: STANDING
    headset = _one_eye("vive", quick)
    for scene in scenes:
        shots = turning(tour.shots(scene, headset, [0.0])[0], 4 if quick else FLICKER_FRAMES)
        off, paper = (flicker(_pictures(shots, mode), headset.eyes[0]) for mode in ("off", "paper"))
        figures.setdefault("flicker, paper against off on vive", {})[scene] = paper / off
    means = {name: {"mean": mean(values.values()), **values} for name, values in figures.items()}
    return {"head_and_gaze": tour.source, **means}
