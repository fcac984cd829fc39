import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from sessions import record

from foveal.recording.reader import read_recording, read_recordings
from foveal.recording.session import read_session

SMALL = ("run", "--display", "headless", "--size", "32x36")


@pytest.mark.parametrize(("options", "foveated"), [((), False), (("--foveation", "paper"), True)])
def test_recording_a_tracker_turns_foveation_off_unless_asked(foveal, tmp_path, options, foveated):
    result = foveal(*SMALL, "--frames", 4, "--tracker", "simulated", "--record", tmp_path, *options)
    recording = read_recording(tmp_path)
    assert recording.foveated == foveated != ("Foveation is off" in result.stderr)
    assert recording.complete and recording.source == "simulated" and recording.saliency


def test_a_session_replays_to_its_end(foveal, tmp_path):
    first = record(tmp_path, frames=6)
    result = json.loads(foveal(*SMALL, "--replay", first, "--record", tmp_path, "--json").stdout)
    frames = [read_session(Path(path)).streams["frames"] for path in (first, *result["sessions"])]
    assert result["frames"] == 6 and frames[0].tobytes() == frames[1].tobytes()


@pytest.mark.parametrize(
    ("data", "pattern"), [("sgaze", "*873.txt"), ("samples", "user119_playroom.csv")]
)
def test_a_public_recording_moves_the_head(foveal, public_data, tmp_path, data, pattern):
    path = next(public_data(data).rglob(pattern))
    foveal(*SMALL, "--replay", path, "--seconds", 0.1, "--record", tmp_path)
    source, copy = read_recording(path), read_recording(tmp_path)
    assert copy.duration_s == pytest.approx(0.1) and np.ptp(copy.head.orientations, axis=0).any()
    np.testing.assert_equal(copy.gaze.gaze_deg, source.gaze.gaze_deg[: len(copy.gaze.valid)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--predictor", "sgase"), "Did you mean 'sgaze'"),
        (("--predictor", "tracker"), "--tracker"),
        (("--scene", "forrest"), "Did you mean 'forest'"),
        (("--start", 9), "Choose 1 to 4"),
        (("--size", "99999x9"), "past the limit"),
        (("--participant", " "), "participant ID"),
        (("--record", __file__), "Cannot record in"),
        (("--replay", __file__), "not a recording"),
        (("--replay", __file__, "--display", "xr"), "sick"),
        (("--replay", __file__, "--tracker", "mouse"), "its own gaze"),
    ],
)
def test_bad_options_get_one_message(foveal, options, message):
    assert message in foveal(*SMALL, "--frames", 1, *options, fails=True).stderr


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_ends_the_session_complete(tmp_path, name):
    # A shell that starts tests in the background has them ignore Ctrl-C.
    start = "import signal as s; s.signal(2, s.default_int_handler); import foveal.__main__ as m"
    command = [sys.executable, "-c", f"{start}; m.main()", *SMALL, "--record", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if b"Recording to" in line)
        process.send_signal(getattr(signal, name))
        output, errors = process.communicate(timeout=120)
    assert process.returncode == 0 and b"Saved" in output, errors
    assert read_session(next(tmp_path.iterdir())).settings["complete"]


def test_the_video_shows_the_session_with_its_overlays(foveal, tmp_path, missing):
    session, pictures = record(tmp_path, frames=7), []
    for name, options in (("plain", ()), ("marked", ("--overlay", "gaze", "--overlay", "fovea"))):
        path = tmp_path / f"{name}.mp4"
        foveal("export", session, "--format", "video", "-o", path, "--size", "127x144", *options)
        with av.open(path) as video:
            pictures.append([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)])
    plain, marked = np.array(pictures, int)
    assert plain.shape == (5, 144, 128, 3)
    assert np.abs(plain[0] - plain[-1]).mean() > 5  # the change of place
    assert np.abs(plain - marked).max() > 60 and np.abs(plain - marked).mean() < 5
    ffprobe = shutil.which("ffprobe") or missing("needs ffprobe")
    command = [ffprobe, "-v", "error", "-of", "json", "-show_streams", "-show_format", path]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (found["streams"][0]["codec_name"], found["streams"][0]["r_frame_rate"]) == (
        "h264",
        "60/1",
    )
    assert "simulated" in found["format"]["tags"]["comment"]


def test_the_benchmark_runs(foveal):
    figures = json.loads(foveal("bench", "recording", "--quick", "--json").stdout)["recording"]
    assert figures["long"]["minutes"] == pytest.approx(1 / 3, abs=0.01)
    assert figures["long"]["size_mb"] / figures["long"]["minutes"] * 60 < 300


def test_a_session_trains_weights_that_run(foveal, tmp_path):
    for participant in ("P01", "P02"):
        record(tmp_path / "data", 200, participant)
    train = ("train", "mean", tmp_path / "data", "-o", tmp_path / "mine.weights")
    assert "it was foveated" in foveal(*train, fails=True).stderr
    foveal(*train, "--include-foveated")
    spec = f"mean:{tmp_path / 'mine.weights'}"
    foveal(*SMALL, "--frames", 2, "--predictor", spec, "--record", tmp_path / "after")
    session = read_session(next((tmp_path / "after").iterdir()))
    means = [
        r.gaze.gaze_deg[r.gaze.valid].mean(axis=0) for r in read_recordings([tmp_path / "data"])
    ]
    assert session.streams["frames"]["fovea_deg"][-1] == pytest.approx(means[0], abs=0.5)
    assert session.details("condition")[0]["model"]["sha256"]
