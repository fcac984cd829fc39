import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest
from child import call_in_child

from foveal.app.bench.recording import headset_ticks
from foveal.core.errors import FovealError
from foveal.core.prompt import Prompt
from foveal.core.tick import Event
from foveal.recording.names import safe_name
from foveal.recording.reader import read_recording
from foveal.recording.recorder import Recorder
from foveal.recording.script import read_script
from foveal.recording.session import read_session
from foveal.recording.summary import summarise
from foveal.simulation.recording import simulate_recording

RECORD_FOREVER = """
import sys, time
from pathlib import Path
from foveal.core.foveation import Foveation
from foveal.core.frame import Frame, HeadSample
from foveal.core.tick import Tick
from foveal.geometry import Gaze, Pose
from foveal.recording.recorder import Recorder

recorder = Recorder(Path(sys.argv[1]), "P01", {})
for index in range(10**6):
    print(index - recorder.waiting_frames, flush=True)
    frame = Frame(index, index / 90, index / 90, Pose(), (), (HeadSample(index / 90, Pose()),))
    recorder.write(Tick(frame, 0, (), (), (), Gaze(), 0, Gaze(), Foveation(), ()))
    time.sleep(1 / 90)
"""


def make_ticks(seconds):
    return list(headset_ticks(simulate_recording(seconds), seconds))


def written(folder, ticks, participant="P01", **settings):
    recorder = Recorder(folder, participant, settings)
    for tick in ticks:
        recorder.write(tick)
    recorder.close([Event(1.0, "trial-completed")])
    return recorder.path


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise TimeoutError


@pytest.fixture(scope="module")
def ticks():
    return make_ticks(1)


def test_a_session_gives_back_what_each_frame_held(tmp_path, ticks):
    script = read_script(written(tmp_path, ticks, source="simulated"))
    assert [file.name for file in tmp_path.iterdir()] == ["P01_001.sqlite"]
    assert script.recording.complete and script.recording.source == "simulated"
    for index, tick in enumerate(ticks):
        read = script.tick(index)
        assert read.frame.head_samples == tick.frame.head_samples
        assert read.foveation == tick.foveation and read.fovea == pytest.approx(tick.fovea)
        assert [hand.side for hand in read.frame.controls.hands] == ["left", "right"]
        assert read.frame.eyes[1].fov == pytest.approx(tick.frame.eyes[1].fov)
        for got, given in zip(read.gaze_samples, tick.gaze_samples, strict=True):
            plain = {"raw": None, "left": None, "right": None}
            assert replace(got, **plain) == replace(given, **plain)
            assert got.right.pupil_mm == pytest.approx(given.right.pupil_mm)
        np.testing.assert_equal([s.map for s in read.saliency], [s.map for s in tick.saliency])
        for seen in tick.observations:
            np.testing.assert_equal(script.objects_at(seen.time_s), seen.objects)


def test_inspect_reports_rates_and_trials(tmp_path, ticks, foveal):
    summary = json.loads(foveal("inspect", written(tmp_path, ticks), "--json").stdout)
    expected = {"frames": 90, "head_rate_hz": 200, "gaze_rate_hz": 120, "trials_completed": 1}
    assert {key: summary[key] for key in expected} == pytest.approx(expected)
    assert "100.0% valid gaze, complete" in foveal("inspect", tmp_path).stdout


def test_gaze_at_a_curtain_is_no_ground_truth_and_no_foveated_viewing(tmp_path, ticks):
    blurred = replace(ticks[0].foveation, mode="paper")
    hidden = [replace(t, prompt=Prompt(curtain=True), foveation=blurred) for t in ticks[:45]]
    path = written(tmp_path, hidden + ticks[45:])
    recording = read_recording(path)
    assert recording.gaze.valid.mean() == pytest.approx(0.5, abs=0.02) and not recording.foveated
    assert summarise(path)["gaze_valid_fraction"] == 1
    assert read_recording(written(tmp_path, [replace(ticks[0], foveation=blurred)])).foveated


def test_no_name_overwrites_a_session_or_leaves_the_folder(tmp_path, ticks):
    names = ["P01", "P01", "p01", "../P01", "..", "/etc/x", "C:\\x", "NUL", "con.txt", "a b", "a_b"]
    names += ["李", "王", "x" * 200, "'; DROP TABLE settings; --", "-rf", "a?b#c%41"]
    paths = [written(tmp_path / "out", ticks[:2], name) for name in names]
    assert sorted(tmp_path.rglob("*.*")) == sorted(paths)
    assert len({path.name.lower() for path in paths}) == len(names)
    assert [read_recording(path).participant for path in paths] == names
    assert safe_name("NUL").upper() != "NUL" and safe_name("a b") != safe_name("a_b")


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "x" * 201])
def test_an_unusable_id_is_refused(tmp_path, name):
    with pytest.raises(FovealError, match="participant ID"):
        Recorder(tmp_path, name, {})


def test_frames_reach_the_disk_unasked_and_can_be_read_meanwhile(tmp_path, ticks):
    recorder = Recorder(tmp_path, "P01", {})
    for tick in ticks:
        recorder.write(tick)
    wait_until(lambda: not recorder.waiting_frames)
    summary = summarise(recorder.path)
    assert (summary["frames"], summary["complete"]) == (90, False)
    assert recorder.rates() == pytest.approx({"frames": 90, "head": 200, "gaze": 120}, abs=2)
    recorder.close()
    assert recorder.failure is None and summarise(recorder.path)["complete"]


def test_a_killed_session_opens_incomplete_with_all_that_was_committed(tmp_path):
    rng = random.Random(0)
    for batch in range(4):
        with ExitStack() as stack:
            children = []
            for number in range(5):
                folder = tmp_path / f"{batch}-{number}"
                command = [sys.executable, "-c", RECORD_FOREVER, folder]
                child = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
                stack.callback(child.kill)
                children.append((folder, child))
            for folder, child in children:
                committed = [int(child.stdout.readline()) for _ in range(rng.randint(1, 70))]
                child.kill()
                committed += map(int, child.stdout.read().split())
                child.wait()
                summary = summarise(folder)
                assert not summary["complete"] and "incomplete" in summary["notes"][0]
                assert summary["frames"] >= max(committed)
                (path,) = folder.glob("*.sqlite")
                assert len(read_session(path).streams["head"]) == summary["frames"]
                assert not path.with_name(path.name + "-wal").exists()


def fill_the_disk(folder, recovers):
    import resource

    ticks, recorder = make_ticks(6), Recorder(folder, "P01", {})
    for tick in ticks[:90]:
        recorder.write(tick)
    wait_until(lambda: not recorder.waiting_frames)
    free = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, free[1]))
    for tick in ticks[90:]:
        recorder.write(tick)
    wait_until(lambda: recorder.failure)
    failure = recorder.failure
    if recovers:
        resource.setrlimit(resource.RLIMIT_FSIZE, free)
    recorder.close()
    return failure, recorder.failure


@pytest.mark.skipif(os.name == "nt", reason="limits a process's file size")
@pytest.mark.parametrize("recovers", [False, True])
def test_a_full_disk_is_reported_and_harms_nothing(tmp_path, recovers):
    (during, after), _ = call_in_child(fill_the_disk, tmp_path, recovers)
    summary = summarise(tmp_path)
    assert "Free space" in during and (after is None) == recovers == summary["complete"]
    assert summary["frames"] == 540 if recovers else 90 <= summary["frames"] < 540


def test_a_cut_off_newer_or_empty_session_is_refused(tmp_path, ticks):
    path = written(tmp_path, ticks)
    (tmp_path / "cut.sqlite").write_bytes(path.read_bytes()[:-20_000])
    with pytest.raises(FovealError, match="cut off"):
        read_recording(tmp_path / "cut.sqlite")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(FovealError, match="Upgrade"):
        read_recording(path)
    path.unlink()
    with pytest.raises(FovealError, match="before its first frame"):
        read_recording(written(tmp_path, []))
