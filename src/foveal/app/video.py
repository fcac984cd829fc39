"""What a participant saw, drawn again from their session and encoded as H.264."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from foveal.core.clock import SteppedClock
from foveal.core.errors import FovealError
from foveal.core.extras import require_extra
from foveal.core.foveation import LIMITS
from foveal.core.gaze import GazeSource
from foveal.core.headset import HEADSETS, Eye, check_eye_size
from foveal.core.prompt import Dot
from foveal.core.shot import Shot
from foveal.geometry import Array, Gaze
from foveal.recording.script import Script, read_script
from foveal.render.context import offscreen_context
from foveal.render.renderer import Renderer
from foveal.render.target import Target
from foveal.stage.playback import Playback
from foveal.stage.stage import Stage

FPS = 60
SUFFIXES = (".mp4", ".mkv", ".mov")
EYES = {"left": slice(1), "right": slice(-1, None), "both": slice(None)}
GAZE_COLOR, FOVEA_COLOR = (1.0, 0.2, 0.1), (1.0, 0.85, 0.1)
_BT601 = 6  # the matrix that FFmpeg converts RGB with; players guess another unless told


def _shots(script: Script, count: int, overlays: Collection[str]) -> Iterator[Shot]:
    """For each picture of the video, the newest frame of the session."""
    stage = Stage(SteppedClock(), HEADSETS["vive"], None, {})
    playback = Playback(stage, script, {}, as_drawn=True)
    recording, gaze = script.recording, script.recording.gaze
    start_s = recording.duration_s - playback.duration_s
    for index in range(count):
        shot = stage.shot(playback.play_to(index / FPS))
        dots, caption = shot.prompt.dots, shot.prompt.caption
        if "fovea" in overlays:
            dots += (Dot(shot.fovea, shot.foveation.fovea_deg, FOVEA_COLOR, ring=True),)
        wanted_s = start_s + index / FPS + gaze.delay_ms / 1000
        at = np.searchsorted(gaze.time_s, wanted_s + 1e-6) - 1
        if "gaze" in overlays and at >= 0 and gaze.valid[at] and wanted_s - gaze.time_s[at] < 0.1:
            dots += (Dot(Gaze(*gaze.gaze_deg[at].tolist()), 1.2, GAZE_COLOR),)
        if recording.source != GazeSource.PERSON:
            caption = f"{caption}  [{recording.source}]".strip()
        yield replace(shot, prompt=replace(shot.prompt, dots=dots, caption=caption))


def _pictures(shots: Iterator[Shot], eye: str, size: tuple[int, int]) -> Iterator[Array]:
    gl = offscreen_context()
    with ExitStack() as stack:
        renderer = stack.enter_context(closing(Renderer(gl)))
        targets = [Target.create(gl, size) for _ in range(2 if eye == "both" else 1)]
        for target in targets:
            stack.callback(target.release)
        for shot in shots:
            seen = (shot.eyes * len(targets))[EYES[eye]][: len(targets)]
            # The border keeps its width in degrees, at whatever size the video has.
            blend_px = min(
                shot.foveation.blend_px * size[1] / seen[0].size[1], LIMITS["blend_px"][1]
            )
            eyes = tuple(Eye(view.pose, view.fov, size) for view in seen)
            foveation = replace(shot.foveation, blend_px=blend_px)
            renderer.draw(replace(shot, eyes=eyes, foveation=foveation), targets)
            yield np.hstack([target.read() for target in targets])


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
    count = int((script.times_s[-1] - script.times_s[0]) * FPS + 1e-6) + 1
    with path.open("xb") as file, av.open(file, "w") as container:
        container.metadata["comment"] = f"Gaze source: {script.recording.source}"
        stream = container.add_stream("libx264", FPS, {"crf": "18", "preset": "veryfast"})
        codec = stream.codec_context
        codec.width, codec.height = size[0] * (2 if eye == "both" else 1), size[1]
        codec.pix_fmt, codec.colorspace = "yuv420p", _BT601
        pictures = _pictures(_shots(script, count, overlays), eye, size)
        for picture in tqdm(pictures, total=count, unit="frame", disable=None):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
