import json

import pytest
from PIL import Image

from foveal.calibration.profiles import profile_path

FAULTY = "simulated:offset_deg=3,gain=0.9,flip=y,noise_deg=0.3,blinks_per_min=20"
HEADLESS = ("calibrate", "--display", "headless")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("FOVEAL_HOME", str(tmp_path / "home"))


def test_the_simulated_tracker_passes(foveal):
    assert foveal(*HEADLESS, "--tracker", "simulated").stdout.endswith("Passed (simulated)\n")


@pytest.mark.parametrize("points", [5, 9, 13])
def test_offset_gain_a_flipped_axis_noise_and_blinks_are_undone(foveal, tmp_path, points):
    options = ("--tracker", FAULTY, "--points", points, "--seed", points, "--out", tmp_path)
    report = json.loads(foveal(*HEADLESS, *options, "--participant", "P01", "--json").stdout)
    assert report["passed"]
    assert report["accuracy_deg"] < 0.5
    assert report["precision_deg"] == pytest.approx(2 * 0.3 / 0.9, abs=0.06)
    assert report["findings"] == ["The tracker's vertical axis is flipped."]
    assert (report["source"], len(report["targets"])) == ("simulated", 8)
    assert json.loads((tmp_path / "P01-simulated-1.json").read_text()) == {"version": 1} | report
    with Image.open(tmp_path / "P01-simulated-1.png") as plot:
        assert plot.size == (640, 560)


def test_bad_eyes_fail_with_the_reason_and_leave_the_profile(foveal, tmp_path):
    common = (*HEADLESS, "--participant", "P01", "--json", "--out", tmp_path / "out", "--tracker")
    foveal(*common, "simulated")
    earlier = profile_path("P01", "simulated").read_bytes()
    for options, reason in {
        "attentive=no": "did not follow the targets",
        "freeze_s=0": "frozen",
        "gain=0": "frozen",
        "blinks_per_min=350": "closed",
        "noise_deg=3": "scatters",
    }.items():
        result = foveal(*common, f"simulated:{options}", fails=True)
        report = json.loads(result.stdout)
        assert not report["passed"]
        assert reason in report["reason"]
        assert result.stderr.count(reason) == 1
        assert profile_path("P01", "simulated").read_bytes() == earlier
    assert len(list((tmp_path / "out").glob("*.json"))) == 6


@pytest.mark.parametrize(
    "options, words",
    [
        (("--tracker", "none"), "needs a person"),
        (("--tracker", "openxr"), "needs a headset"),
        (("--tracker", "simulated", "--points", 7), "'7' is not one of"),
        (("--tracker", "simulated", "--participant", " "), "cannot be used"),
    ],
)
def test_bad_input(foveal, options, words):
    assert words in foveal(*HEADLESS, *options, fails=True).stderr


def test_the_benchmark_loses_nothing_and_uses_each_saccade_at_once(foveal):
    figures = json.loads(foveal("bench", "trackers", "--quick", "--json").stdout)["trackers"]
    for stream in (figures["in_memory"], figures["lsl"].get("one_ray", figures["in_memory"])):
        assert stream["samples"] > 100
        assert stream["samples_lost"] == 0
        assert stream["saccades"] == stream["saccades_in_that_frames_fovea"]
