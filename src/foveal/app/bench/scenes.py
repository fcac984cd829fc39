"""Loading scenes, stepping their animals, how many are in view, and changing between them."""

import math
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import psutil

from foveal.core.foveation import Foveation
from foveal.core.frame import Controls
from foveal.core.headset import EYE_HEIGHT_M, HEADSETS
from foveal.core.shot import Shot
from foveal.core.tick import Event
from foveal.geometry import Gaze, Pose
from foveal.render.context import offscreen_context
from foveal.render.renderer import Renderer
from foveal.render.target import Target
from foveal.scenes.catalog import load_scene, scene_names
from foveal.scenes.scene import Scene
from foveal.scenes.world import World

TABLE_1 = (0.051, 0.371, 0.254, 0.324)
VIVE = HEADSETS["vive"]
HEAD_M = (0.0, EYE_HEIGHT_M, 0.0)


def _load_s(name: str) -> dict[str, float]:
    times_s = {}
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, FOVEAL_HOME=home):
        for state in ("uncached", "cached"):
            began_s = time.perf_counter()
            load_scene(name)
            times_s[state] = time.perf_counter() - began_s
    return times_s


def _frame_ms(scene: Scene, animals: int, frames: int) -> dict[str, float]:
    """Stepping, posing and finding the nearest three at 100 Hz, in frames at 90 Hz."""
    herd = replace(scene.herds[0], count=animals, center=(0.0, 0.0), range_m=45.0)
    world, controls = World(replace(scene, herds=(herd,)), seed=0), Controls()
    times_ms = []
    for frame in range(frames):
        time_s = frame / 90
        head = Pose.looking((0.1 * math.sin(time_s), EYE_HEIGHT_M, 0.0), 40 * time_s, -5)
        began_s = time.perf_counter()
        for step in range(frame * 10 // 9, (frame + 1) * 10 // 9):
            world.nearest(step / 100, head, VIVE.eyes)
        world.movers(time_s + 0.02, head, controls)
        times_ms.append((time.perf_counter() - began_s) * 1000)
    return {"mean": float(np.mean(times_ms)), "p99": float(np.percentile(times_ms, 99))}


def shares_in_view(scene: Scene, looks: int, seed: int = 0) -> list[float]:
    """How often a simulated visitor sees 0, 1, 2 and 3 or more animals in three minutes.

    The visitor stands within 10 m of a start. Half of the looks are at the nearest animal that can
    be seen by turning round, and the others are in a random direction.
    """
    rng, world, counts = np.random.default_rng(seed), World(scene, seed), np.zeros(4)
    spots = scene.ground.open_spots(0.6)
    near = [spots[np.hypot(*(spots - start.position[::2]).T) < 10] for start in scene.starts]
    for look, time_s in enumerate(np.linspace(0, 180, looks).tolist()):
        origin = rng.choice(near[rng.integers(len(near))]).tolist()
        world.apply(Event(time_s, "teleport", {"origin": origin, "yaw_deg": 0.0}))
        yaw_deg = rng.uniform(0, 360)
        if look % 2:
            ways = {
                way: world.nearest(time_s, Pose.looking(HEAD_M, way), VIVE.eyes)[0]
                for way in (0, 90, 180, 270)
            }
            seen = [
                (distance_m, way + x_deg)
                for way, (x_deg, _, distance_m) in ways.items()
                if distance_m
            ]
            yaw_deg = min(seen, default=(0, yaw_deg))[1]
        objects = world.nearest(time_s, Pose.looking(HEAD_M, yaw_deg, -5), VIVE.eyes)
        counts[np.count_nonzero(objects[:, 2])] += 1
    return list(counts / looks)


def _changes(names: Sequence[str], rounds: int) -> dict[str, list[float]]:
    """Memory and the number of OpenGL objects after each round of the scenes."""
    gl, eyes = offscreen_context(), VIVE.resized((108, 120)).eyes[:1]
    figures: dict[str, list[float]] = {"memory_mb": [], "gl_objects": []}
    target = Target.create(gl, eyes[0].size)
    with closing(Renderer(gl)) as renderer:
        for _ in range(rounds):
            for name in names:
                world, head = World(load_scene(name), 0), Pose(HEAD_M)
                view = (world.rig(0, head) @ head, eyes, Gaze(), Foveation())
                renderer.draw(
                    Shot(world.scene.scenery, world.movers(0, head, Controls()), 0, *view), [target]
                )
                gl.finish()
            figures["memory_mb"].append(round(psutil.Process().memory_info().rss / 1e6))
            figures["gl_objects"].append(count_gl_objects())
    target.release()
    return figures


def count_gl_objects() -> int:
    """The buffers, textures, vertex arrays, framebuffers and programs that the driver holds."""
    from OpenGL import GL

    kinds = (GL.glIsBuffer, GL.glIsTexture, GL.glIsVertexArray, GL.glIsFramebuffer, GL.glIsProgram)
    return sum(bool(exists(name)) for exists in kinds for name in range(1, 4000))


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    names = ["warehouse"] if quick else scene_names()
    worlds = [name for name in names if name != "game"]
    crowded = load_scene("warehouse" if quick else "forest")
    shares = {name: shares_in_view(load_scene(name), 20 if quick else 1000) for name in worlds}
    shares |= {"all": list(np.mean(list(shares.values()), 0)), "paper": list(TABLE_1)}
    return {
        "load_s": {name: _load_s(name) for name in names},
        "frame_ms": {
            f"{count}_animals": _frame_ms(crowded, count, 30 if quick else 2700)
            for count in ((3, 30) if quick else (30, 300))
        },
        "simulated_visitor_sees_0_1_2_3_percent": {
            name: [round(100 * share) for share in row] for name, row in shares.items()
        },
        "after_each_round_of_scenes": _changes(worlds, 2 if quick else 4),
    }
