"""The whole chain, on one real face with painted eyes."""

import itertools
import json
import shutil
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import psutil
import pytest
from click.testing import CliRunner
from portrait import fit_briefly, portrait, write_video
from xvfb import virtual_screen, wait_for

from foveal.app.cli import cli
from foveal.app.displays.display import DisplayOptions
from foveal.app.launch import open_app
from foveal.calibration.profiles import Profile, load_profile, profile_files
from foveal.core.clock import WallClock
from foveal.core.errors import FovealError
from foveal.core.frame import Frame
from foveal.core.gaze import Sight, TrackerContext
from foveal.core.headset import headset_profile
from foveal.core.observation import NO_OBJECTS
from foveal.core.prompt import Prompt
from foveal.geometry import Gaze, Pose, gaze_error_deg
from foveal.predictors.registry import make_predictor
from foveal.predictors.tracker import TrackerPredictor
from foveal.trackers.registry import make_tracker
from foveal.trackers.webcam import blinks, camera, face_models, feeds
from foveal.trackers.webcam.tracker import WebcamTracker
from foveal.trackers.webcam.watcher import UNCALIBRATED, Watcher
from foveal.training.webcam.datasets import read_examples

VIVE = headset_profile("vive")
AT_PX = (320, 350)


def looking(gaze, random):
    """The portrait, looking at a place in a headless picture, from a slightly unsteady head."""
    x_mm, y_mm = np.tan(np.radians(gaze)) / np.tan(np.radians(55)) * 150
    angles_deg = np.degrees(np.arctan2([-x_mm, y_mm], 450))
    return portrait(angles_deg, at=AT_PX + random.normal(0, 2, 2), turn_deg=random.normal(0, 1))


def sight(time_s):
    return Sight(Frame(0, time_s, time_s, Pose(), VIVE.eyes, ()), Prompt(), NO_OBJECTS)


def opened(options, display="desktop"):
    return closing(make_tracker(f"webcam:{options}", TrackerContext(WallClock(), VIVE, display)))


@pytest.fixture(scope="module")
def models(missing):
    try:
        return face_models.face_models()
    except FovealError as error:
        missing(str(error))


@pytest.fixture(scope="module")
def calibrated(models, tmp_path_factory):
    """`foveal calibrate`, with a video in which the painted eyes follow the targets."""
    folder, random, dots = tmp_path_factory.mktemp("webcam"), np.random.default_rng(0), [Gaze()]
    video, poll = write_video(folder / "any.avi", [portrait()], rate_hz=5), WebcamTracker.poll

    def poll_and_look(tracker, sight):
        dots[:] = [dot.at for dot in sight.prompt.dots]
        return poll(tracker, sight)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(WebcamTracker, "poll", poll_and_look)
        patch.setattr(camera.Video, "at", lambda *_: looking(dots[0], random) if dots else None)
        patch.setattr("foveal.calibration.webcam._fit", fit_briefly)
        tracker = f"webcam:video={video},keep={folder / 'kept'}"
        options = ["--participant", "Grace", "--display", "headless", "--json"]
        result = CliRunner().invoke(
            cli, ["calibrate", "--tracker", tracker, *options], catch_exceptions=False
        )
    assert result.exit_code == 0, result.output
    weights = folder / "grace.onnx"
    weights.write_bytes(load_profile("Grace", "webcam", Profile).model)
    return SimpleNamespace(report=json.loads(result.stdout), weights=weights, kept=folder / "kept")


def test_calibration_passes_on_other_targets_and_keeps_crops_only_where_asked(calibrated):
    assert calibrated.report["passed"]
    assert calibrated.report["accuracy_deg"] < 6
    places = [(target["x_deg"], target["y_deg"]) for target in calibrated.report["targets"]]
    assert gaze_error_deg(places, (0, 0)).mean() > WebcamTracker.threshold_deg
    assert [path.name for path in profile_files("Grace")] == ["webcam.json"]
    examples = read_examples(calibrated.kept, multi=False)
    assert set(examples.people) == {"calibration/Grace"}
    assert len(set(examples.photographs)) == 24
    with pytest.raises(FovealError, match="single-eye"):
        read_examples(calibrated.kept, multi=True)


def test_calibration_without_a_face_says_so(foveal, models, tmp_path):
    video = write_video(tmp_path / "wall.avi", [np.full((480, 640, 3), 180, np.uint8)] * 20, 1)
    options = ["--participant", "Nobody", "--display", "headless"]
    result = foveal("calibrate", "--tracker", f"webcam:video={video}", *options, fails=True)
    assert "(No face)" in result.output
    assert profile_files("Nobody") == []


def follow(display, size, options, enough):
    """Each frame's tracker state and fovea, until there are `enough`. The fallback is `center`."""

    def activity(stage):
        frames = []
        while not enough(frames):
            tick = yield
            frames.append((stage.tracker.state, *tick.fovea))
        return frames

    with open_app(DisplayOptions(display, size=size), f"webcam:{options}") as app:
        if display == "desktop":  # without the panel, the picture lies where it was calibrated
            app.display.window.panel, app.display.window.panel_px = None, 0
        app.stage.predictor = TrackerPredictor(make_predictor("center", Gaze()))
        return app.run(activity(app.stage))


def test_a_video_moves_the_fovea_and_each_trouble_hands_it_over(calibrated, tmp_path):
    random, target = np.random.default_rng(1), Gaze(14, -10)
    scenes = {
        "No face": np.full((480, 640, 3), 180, np.uint8),
        "More than one face": np.maximum(portrait(at=(120, 240)), portrait(at=(530, 240))),
        "Too dark": portrait() // 16,
        "Eyes closed": portrait(closed=True),
    }
    pictures = []
    for picture in scenes.values():
        pictures += [looking(target, random) for _ in range(4)] + [picture] * 4
    options = f"video={write_video(tmp_path / 'v.avi', pictures, 5)},weights={calibrated.weights}"
    frames = follow("headless", (64, 64), options, lambda frames: len(frames) > 7.5 * 90)
    ends = [list(run)[-1] for _, run in itertools.groupby(frames, lambda frame: frame[0])]
    troubles = [end for end in ends if end[0] != "Tracking"]
    assert troubles == [(state, 0, 0) for state in (*scenes, "The video has ended")]
    foveae = [end[1:] for end in ends if end[0] == "Tracking"]
    assert len(foveae) == 4
    assert gaze_error_deg(foveae, target).mean() < 7


def follow_on_the_desktop(options):
    def both_ways_or_ended(frames):
        x_deg = [0] + [x for _, x, _ in frames]
        return (min(x_deg) < -8 and max(x_deg) > 8) or (frames and "ended" in frames[-1][0])

    return follow("desktop", (560, 560), options, both_ways_or_ended)


def test_a_video_moves_the_fovea_in_the_desktop_preview(calibrated, missing, tmp_path):
    random = np.random.default_rng(2)
    video = write_video(tmp_path / "v.avi", [looking((x, 0), random) for x in (-16, 16)] * 30, 1)
    with virtual_screen(missing, (800, 600)) as screen:
        options = f"video={video},weights={calibrated.weights},screen_in=20"
        frames, _ = screen.call(follow_on_the_desktop, options)
    assert frames[-1][0] == "Tracking"
    _, x_deg, y_deg = zip(*frames, strict=True)
    assert -24 < min(x_deg) < -8 and 8 < max(x_deg) < 24
    assert np.abs(y_deg).max() < 12


def test_polling_never_waits_for_a_stuck_or_dead_process(models, tmp_path, monkeypatch):
    monkeypatch.setattr(feeds, "SILENCE_S", 0.2)
    with opened(f"video={write_video(tmp_path / 'v.avi', [portrait()] * 60, 1)}") as tracker:
        assert not tracker.poll(sight(0))[0].valid
        assert tracker.state == UNCALIBRATED
        assert tracker.pictures["Webcam crops"].shape == (64, 192, 3)
        process = psutil.Process(tracker._feed._child._process.pid)
        process.suspend()
        tracker.load_model(bytes(10_000_000))  # more than any pipe holds
        wait_for(lambda: tracker.poll(sight(1)) and "stopped" in tracker.state, "the state")
        process.kill()
        assert tracker.poll(sight(2)) == []
        assert tracker.ready


class Plug:
    """Stands in for OpenCV's camera."""

    plugged = False

    def __init__(self, number):
        self.alive = Plug.plugged

    def read(self):
        self.alive &= Plug.plugged
        return self.alive, portrait() if self.alive else None

    set = release = lambda *_: None


def test_a_camera_may_be_absent_unplugged_and_plugged_in_again(monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", Plug)
    monkeypatch.setattr(camera, "RETRY_S", 0)
    with pytest.raises(FovealError, match="Camera 3 gives no picture"):
        camera.Camera(3)
    monkeypatch.setattr(Plug, "plugged", True)
    device, seen = camera.Camera(3), []
    for Plug.plugged in (True, False, False, True, True):
        seen.append(device.read() is not None)
    assert seen == [True, False, False, False, True]


def test_what_cannot_work_is_refused_at_the_start(models, tmp_path, monkeypatch):
    (tmp_path / "notes.mp4").write_text("not a video")
    shutil.copytree(models, tmp_path / "models")
    (tmp_path / "models" / face_models.LANDMARKER).write_bytes(b"another model")
    for options, message in {
        f"video={tmp_path / 'notes.mp4'}": "as a video",
        f"weights={tmp_path / 'notes.mp4'}": "not an ONNX network",
        f"weights={Path(feeds.__file__).parents[2] / 'features/saliency.onnx'}": "not a webcam",
        f"face_models={tmp_path / 'models'}": "not the file that MediaPipe published",
        "distance_cm=0.6": "distance_cm",
    }.items():
        with pytest.raises(FovealError, match=message):
            opened(options)
    with pytest.raises(FovealError, match="inside a headset"):
        opened("", display="xr")
    monkeypatch.setitem(sys.modules, "cv2", None)
    with pytest.raises(FovealError, match=r'pip install "\.\[webcam\]"'):
        opened("")


def test_the_crops_are_the_same_wherever_the_face_is(models):
    watcher = Watcher(models, None)
    upright = watcher.read(portrait()).crops
    for moved in (portrait(turn_deg=20, at=(400, 200)), portrait(turn_deg=-15, scale=0.6)):
        assert np.corrcoef(upright.flat, watcher.read(moved).crops.flat)[0, 1] > 0.85


def test_real_open_eyes_are_seldom_taken_for_closed(public_data):
    paths = sorted(public_data("columbia-eyes").glob("*.jpg"))[::15]
    eyes = (cv2.resize(cv2.imread(str(path), 0), (96, 96))[16:80] for path in paths)
    assert np.mean([blinks.openness(eye) < blinks.CLOSED_BELOW for eye in eyes]) < 0.03


def test_the_benchmark_runs(foveal, models):
    figures = json.loads(foveal("bench", "webcam", "--quick", "--json").stdout)["webcam"]
    assert 0 < figures["face_and_crops_alone"]["picture_ms"] < np.inf
