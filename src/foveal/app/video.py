"""What a participant saw, drawn again from their session and encoded as H.264."""

import math
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw
from tqdm import trange

from foveal.core.clock import SteppedClock
from foveal.core.errors import FovealError
from foveal.core.extras import require_extra
from foveal.core.foveation import LIMITS
from foveal.core.gaze import GazeSource
from foveal.core.headset import HEADSETS, Eye, check_eye_size
from foveal.core.recording import GazeTrack
from foveal.core.shot import Shot
from foveal.geometry import Array, Gaze, axis_rotation, look_rotation, rotate
from foveal.recording.script import Script, read_script
from foveal.render.context import offscreen_context
from foveal.render.renderer import Renderer
from foveal.render.target import Target
from foveal.stage.playback import Playback
from foveal.stage.stage import Stage

FPS = 60
SUFFIXES = (".mp4", ".mkv", ".mov")
EYES = {"left": (0,), "right": (-1,), "both": (0, -1)}
GAZE_COLOR, FOVEA_COLOR = (255, 130, 30), (60, 220, 240)
GAZE_RADIUS_DEG, FOVEA_MARK_DEG = 1.5, 0.6
MAX_GAZE_AGE_S = 0.1
_BT601 = 6  # the matrix that FFmpeg converts RGB with; players guess another unless told


def _ring(pen: ImageDraw.ImageDraw, eye: Eye, at: Gaze, radius_deg: float, color: Any) -> None:
    """The outline of a cone round a head-relative gaze, as that eye sees it."""
    x, y, z = eye.pose.inverse().rotate(at.direction())
    towards = look_rotation(math.degrees(math.atan2(x, -z)), math.degrees(math.asin(y)))
    spins = axis_rotation((0.0, 0.0, 1.0), np.linspace(0, 360, 65))
    rays = rotate(towards, rotate(spins, Gaze(radius_deg, 0).direction()))
    tangents = rays[:, :2] / np.maximum(-rays[:, 2:], 0.02)
    left, right, down, up = eye.fov
    points = ((tangents - (left, up)) / (right - left, down - up) * eye.size).ravel().tolist()
    width = max(1, eye.size[1] // 300)
    pen.line(points, "black", width + 2, "curve")
    pen.line(points, color, width, "curve")


def _marked(
    pixels: Array, eye: Eye, shot: Shot, gaze: Gaze | None, overlays: Collection[str], label: str
) -> Array:
    if not (overlays or label):
        return pixels
    image = Image.fromarray(pixels)
    pen = ImageDraw.Draw(image)
    if "fovea" in overlays:
        _ring(pen, eye, shot.fovea, FOVEA_MARK_DEG, FOVEA_COLOR)
        if shot.foveation.mode in ("paper", "tracked"):
            _ring(pen, eye, shot.fovea, shot.foveation.fovea_deg, FOVEA_COLOR)
    if gaze and "gaze" in overlays:
        _ring(pen, eye, gaze, GAZE_RADIUS_DEG, GAZE_COLOR)
    pen.text(
        (6, 4), label, font_size=max(10, eye.size[1] // 36), stroke_width=1, stroke_fill="black"
    )
    return np.asarray(image)


def _gaze_at(track: GazeTrack, time_s: float) -> Gaze | None:
    """Where the eyes were at that time, if it is known."""
    reported_s = time_s + track.delay_ms / 1000
    at = np.searchsorted(track.time_s, reported_s + 1e-6) - 1
    known = at >= 0 and track.valid[at] and reported_s - track.time_s[at] < MAX_GAZE_AGE_S
    return Gaze(*track.gaze_deg[at].tolist()) if known else None


def _pictures(
    renderer: Renderer, targets: list[Target], script: Script, eye: str, overlays: Collection[str]
) -> Iterator[Array]:
    """For each 60th of a second, the newest frame of the session."""
    stage = Stage(SteppedClock(), HEADSETS["vive"], None, {})
    playback, recording = Playback(stage, script, {}, as_drawn=True), script.recording
    start_s, size = recording.duration_s - playback.duration_s, targets[0].texture.size
    label = "" if recording.source == GazeSource.PERSON else recording.source.upper()
    for index in trange(int(playback.duration_s * FPS + 1e-6) + 1, unit="frame", disable=None):
        shot = stage.shot(playback.play_to(index / FPS))
        seen = [shot.eyes[at] for at in EYES[eye]]
        eyes = tuple(replace(view, size=size) for view in seen)
        # The border keeps its width in degrees, at whatever size the video has.
        blend_px = min(shot.foveation.blend_px * size[1] / seen[0].size[1], LIMITS["blend_px"][1])
        foveation = replace(shot.foveation, blend_px=blend_px)
        renderer.draw(replace(shot, eyes=eyes, foveation=foveation), targets)
        gaze = _gaze_at(recording.gaze, start_s + index / FPS)
        pairs = zip(targets, eyes, strict=True)
        yield np.hstack([_marked(t.read(), view, shot, gaze, overlays, label) for t, view in pairs])


def write_video(
    session: Path, path: Path, eye: str, size: tuple[int, int] | None, overlays: Collection[str]
) -> None:
    """`size` is an eye's, and by default the recorded one. `overlays` are "gaze" and "fovea"."""
    require_extra("video", "Video export", "av")
    import av

    if path.suffix.lower() not in SUFFIXES:
        raise FovealError(f"Cannot write a video named {path}. End it with {', '.join(SUFFIXES)}.")
    script = read_script(session)
    if not script.exact:
        raise FovealError(
            f"{session} is not a Foveal session, so what was seen is not known. To film its head "
            "moving in one of Foveal's scenes, first record a run with --replay and --record."
        )
    width, height = size or script.tick(0).frame.eyes[0].size
    check_eye_size((width, height))
    size = (width + width % 2, height + height % 2)  # H.264 halves the colour planes
    with ExitStack() as stack:
        renderer = stack.enter_context(closing(Renderer(offscreen_context())))
        targets = [Target.create(renderer.gl, size) for _ in EYES[eye]]
        for target in targets:
            stack.callback(target.release)
        container = stack.enter_context(av.open(stack.enter_context(path.open("xb")), "w"))
        container.metadata["comment"] = f"Gaze source: {script.recording.source}"
        stream = container.add_stream("libx264", FPS, {"crf": "18", "preset": "veryfast"})
        codec = stream.codec_context
        codec.width, codec.height = size[0] * len(targets), size[1]
        codec.pix_fmt, codec.colorspace = "yuv420p", _BT601
        for picture in _pictures(renderer, targets, script, eye, overlays):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
