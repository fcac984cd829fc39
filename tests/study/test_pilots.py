"""Whole studies through the command line, with the simulated observer."""

import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

from studies import write_study

from foveal.recording.reader import read_recordings
from foveal.render.renderer import Renderer
from foveal.study.schedule import schedule
from foveal.study.store import Store

PILOT = ("--observer", "simulated", "--display", "headless", "--size", "16x16")


def run(study, participant, out):
    return ("study", "run", study, "--participant", participant, "--out", out)


def stop_drawing(monkeypatch):
    """Pictures take most of a pilot's time, and the simulated observer needs none."""
    for method in ("draw", "draw_again"):
        monkeypatch.setattr(Renderer, method, lambda *_, **__: None)


def test_fifteen_participants_run_the_papers_study(foveal, tmp_path, monkeypatch):
    for number in range(1, 16):
        foveal(*run("paper", f"P{number:02}", tmp_path), *PILOT, "--interval-seconds", 0.02)
        stop_drawing(monkeypatch)
    page = tmp_path / "report.html"
    report = json.loads(foveal("study", "report", tmp_path, "--json", "-o", page).stdout)
    (found,) = report["comparisons"]
    assert [found[key] for key in ("a", "b", "n", "simulated")] == ["dgaze", "sgaze", 45, True]
    assert Counter(part["n"] for part in found["scenes"].values()) == {9: 5}
    assert {found["order"][order]["n"] for order in ("a_first", "a_second")} == {22, 23}
    text = page.read_text(encoding="utf-8")
    assert all(words in text for words in ("are simulated", "conceptual replication", "SGaze data"))
    session = json.loads(foveal("inspect", tmp_path / "sessions" / "P07", "--json").stdout)
    assert (session["trials_completed"], session["complete"]) == (3, True)
    assert "already finished" in foveal(*run("paper", "P07", tmp_path), *PILOT, fails=True).stderr


def test_the_dataset_study_feeds_training(foveal, tmp_path, monkeypatch):
    stop_drawing(monkeypatch)
    out, weights = tmp_path / "data", tmp_path / "mine.weights"
    foveal(*run("dataset", "P01", out), *PILOT, "--interval-seconds", 1.5)
    sessions = list(read_recordings([out]))
    assert len({session.scene for session in sessions}) == len(sessions) == 2
    for session in sessions:
        assert (session.foveated, session.source) == (False, "simulated")
        assert [event.kind for event in session.events].count("validation") == 2
    assert all(max(a.accuracy_deg) < 0.5 for a in Store(out).find("P01").attempts[1:])
    foveal("train", "mean", out, "-o", weights)
    assert weights.exists()

    store = Store(out)
    progress = store.find("P01")
    store.add(progress, replace(progress.attempts[1], marked="failed validation"))
    assert [session.name for session in read_recordings([out])] == [sessions[1].name]
    foveal("study", "exclude", out, "--participant", "P01", "--reason", "Felt sick")
    assert "Felt sick" in foveal("train", "mean", out, "-o", tmp_path / "b", fails=True).stderr
    foveal("inspect", next(out.rglob("*.sqlite")))
    foveal("study", "exclude", out, "--participant", "P01", "--undo")
    assert len(list(read_recordings([out]))) == 1


def test_sigkill_loses_no_answer_and_keeps_the_schedule(foveal, tmp_path, monkeypatch):
    stop_drawing(monkeypatch)
    path, rng = write_study(tmp_path, repeats=30), random.Random(0)
    arguments = [*map(str, (*run(path, "P01", tmp_path), *PILOT, "--interval-seconds", 0.01))]
    kept = []
    for _ in range(3):
        command = [sys.executable, "-m", "foveal", *arguments]
        with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
            said = next(line for line in process.stderr if "is saved" in line)
            time.sleep(rng.uniform(0, 0.2))
            process.kill()
            said += process.stderr.read()
        attempts = Store(tmp_path).find("P01").attempts
        assert len(attempts) >= int(re.findall(r"Trial (\d+)", said)[-1])
        assert attempts[: len(kept)] == kept
        kept = attempts
    assert "Resuming P01" in foveal(*arguments).stderr
    progress = Store(tmp_path).find("P01")
    assert progress.attempts[: len(kept)] == kept
    assert [attempt.trial for attempt in progress.attempts] == list(range(30))
    assert progress.enrolment.trials == schedule(progress.design, 1)


def test_no_one_is_enrolled_without_consent_or_a_headset(foveal, tmp_path, monkeypatch):
    monkeypatch.setenv("XR_RUNTIME_JSON", str(tmp_path / "absent.json"))
    command = run(write_study(tmp_path, '[fields]\nage = "Age"'), "P01", tmp_path)
    assert "--consent --field age=" in foveal(*command, input="n\n", fails=True).stderr
    assert "OpenXR" in foveal(*command, input="y\n23\n", fails=True).stderr
    assert "--observer" in foveal(*command, "--display", "headless", fails=True).stderr
    assert Store(tmp_path).everyone() == []


def test_the_benchmark_runs(foveal):
    figures = json.loads(foveal("bench", "study", "--quick", "--json").stdout)["study"]
    assert figures["interval_frames"]["intervals"] == 2
    assert figures["report"]["participants"] == 10
