"""The webcam tracker at 640×480, on a video made from the portrait that matplotlib ships.

The networks are untrained, which makes them no faster.
"""

import statistics
import tempfile
import time
import timeit
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from foveal.core.clock import WallClock
from foveal.core.extras import require_extra
from foveal.core.frame import Frame
from foveal.core.gaze import Sight, TrackerContext
from foveal.core.headset import headset_profile
from foveal.core.observation import NO_OBJECTS
from foveal.core.prompt import Prompt
from foveal.geometry import Array, Pose
from foveal.trackers.webcam.network import FIT_MODULES, Kind
from foveal.trackers.webcam.tracker import WebcamTracker

CAMERA_HZ = 30
LIVE_S = 5


def measure(recording: Path | None, quick: bool) -> dict[str, Any]:
    require_extra("webcam", "The webcam benchmark", *FIT_MODULES)
    import cv2
    import matplotlib

    from foveal.trackers.webcam.face_models import face_models
    from foveal.trackers.webcam.watcher import Watcher

    portrait = Path(matplotlib.get_data_path(), "sample_data", "grace_hopper.jpg")
    whole = cv2.imdecode(np.fromfile(portrait, np.uint8), cv2.IMREAD_COLOR)
    picture = np.pad(np.asarray(whole)[:480], [(0, 0), (64, 64), (0, 0)], "edge")
    watcher = Watcher(face_models(), None)

    def speed(model: bytes) -> dict[str, float]:
        watcher.load(model)
        times_s = timeit.repeat(lambda: watcher.read(picture), number=1, repeat=3 if quick else 50)
        median_s = statistics.median(times_s)
        return {"picture_ms": 1000 * median_s, "pictures_per_s": 1 / median_s}

    figures: dict[str, Any] = {"input": "a still portrait", "face_and_crops_alone": speed(b"")}
    if not quick:
        single = _untrained("dilated-single")
        figures["one_core_single"] = speed(single)
        figures["one_core_multi"] = speed(_untrained("dilated-multi"))
        figures[f"live_at_{CAMERA_HZ}_hz"] = _live(picture, single)
    return figures


def _untrained(kind: Kind) -> bytes:
    from foveal.training.webcam.networks import GazeNetwork
    from foveal.training.webcam.weights import exported

    return exported(GazeNetwork(kind))


def _live(picture: Array, model: bytes) -> dict[str, float]:
    """What a 90 Hz frame loop gets from the tracker's own process, and pays for it."""
    import cv2

    with tempfile.TemporaryDirectory() as folder:
        video, weights = Path(folder, "face.avi"), Path(folder, "network.onnx")
        weights.write_bytes(model)
        writer = cv2.VideoWriter(str(video), cv2.VideoWriter.fourcc(*"MJPG"), CAMERA_HZ, (640, 480))
        for _ in range((LIVE_S + 1) * CAMERA_HZ):
            writer.write(picture)
        writer.release()
        clock, headset = WallClock(), headset_profile("vive")
        context = TrackerContext(clock, headset, "desktop")
        polls_s, ages_s = [], []
        with closing(WebcamTracker(context, video=video, weights=weights)) as tracker:
            end_s = clock.now_s() + LIVE_S
            while (now_s := clock.now_s()) < end_s:
                sight = Sight(
                    Frame(0, now_s, now_s, Pose(), headset.eyes, ()), Prompt(), NO_OBJECTS
                )
                began_s = time.perf_counter()
                samples = tracker.poll(sight)
                polls_s.append(time.perf_counter() - began_s)
                ages_s += [sample.arrival_s - sample.time_s for sample in samples]
                time.sleep(1 / 90)
    return {
        "samples_per_s": len(ages_s) / LIVE_S,
        "picture_to_frame_loop_ms": 1000 * statistics.median(ages_s),
        "poll_median_us": 1e6 * statistics.median(polls_s),
        "poll_longest_us": 1e6 * max(polls_s),
    }
