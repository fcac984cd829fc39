import csv
import gzip
import json
import re
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from sessions import record

from foveal.app.bench.recording import headset_ticks
from foveal.core.tick import Event
from foveal.features.timeline import Timeline
from foveal.recording.dataframes import read_tables
from foveal.recording.privacy import anonymous
from foveal.recording.reader import in_test_split, read_recording
from foveal.recording.recorder import Recorder
from foveal.simulation.recording import simulate_recording

ODD_NAME = '=HYPERLINK("x"), <b>'


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return record(tmp_path_factory.mktemp("data"), participant=ODD_NAME)


@pytest.fixture(scope="module")
def personal(tmp_path_factory):
    """Sessions with both eyes and controllers, and with paths and dates in their settings."""
    folder = tmp_path_factory.mktemp("alice")
    settings = {"source": "simulated", "calibration": {"created": "2031-05-06", "gain": 1}}
    for participant in ("P-1", "P1", "P1"):
        recorder = Recorder(
            folder, participant, settings | {"tracker": "replay:path=/home/alice/a.csv"}
        )
        for tick in headset_ticks(simulate_recording(1), 1):
            recorder.write(tick)
        recorder.close([Event(1, "condition", {"predictor": r"dgaze:C:\Users\alice b\w.onnx"})])
    return folder


@pytest.mark.parametrize("name", ["folder", "one.csv"])
def test_exported_csv_gives_the_same_observations_and_scores(session, tmp_path, foveal, name):
    foveal("export", session, "--format", "csv", "-o", tmp_path / name)
    before, after = read_recording(session), read_recording(tmp_path / name)
    for field in (
        "participant",
        "scene",
        "source",
        "resting_gaze",
        "foveated",
        "complete",
        "notes",
    ):
        assert getattr(after, field) == getattr(before, field)
    one, other = Timeline.of(before), Timeline.of(after)
    for field in ("velocity_dps", "objects", "gaze_index", "saliency_index"):
        np.testing.assert_allclose(getattr(other, field), getattr(one, field), atol=1e-4)
    np.testing.assert_allclose(other.saliency.maps, one.saliency.maps, atol=1e-6)
    scores = [
        json.loads(foveal("evaluate", path, "--predictor", "sgaze,object", "--json").stdout)
        for path in (session, tmp_path / name)
    ]
    for predictor, score in scores[0]["predictors"].items():
        for key in ("n", "mean_error_deg", "p95_deg", "recall_caps"):
            assert scores[1]["predictors"][predictor][key] == pytest.approx(score[key], abs=1e-5)


def test_sgaze_keeps_its_columns_and_its_split(public_data, tmp_path, foveal):
    path = next(public_data("sgaze").rglob("*14-06-16-873.txt"))
    foveal("export", path, "--format", "csv", "-o", tmp_path / "out")
    before, after = read_recording(path), read_recording(tmp_path / "out" / "gaze.csv")
    np.testing.assert_equal(vars(after.sgaze_columns), vars(before.sgaze_columns))
    assert in_test_split(after)


def test_a_table_on_its_own_keeps_the_mark_and_text_stays_text(session, tmp_path, foveal):
    foveal("export", session, "--format", "csv", "-o", tmp_path / "out")
    assert read_recording(shutil.copy(tmp_path / "out/gaze.csv", tmp_path)).source == "simulated"
    with (tmp_path / "out/recording.csv").open(encoding="utf-8", newline="") as file:
        assert next(csv.DictReader(file))["participant"] == f"'{ODD_NAME}"


def test_an_export_that_is_cut_off_at_a_lines_end_is_noticed(session, tmp_path, foveal):
    foveal("export", session, "--format", "csv", "-o", tmp_path)
    lines = (tmp_path / "head.csv").read_text().splitlines(keepends=True)
    (tmp_path / "head.csv").write_text("".join(lines[:50]))
    assert "cut off" in read_recording(tmp_path).notes[0]


def test_nothing_is_overwritten(session, foveal):
    before = session.read_bytes()
    for output in (session, session.parent):
        assert (
            "exists"
            in foveal("export", session, "--format", "csv", "-o", output, fails=True).stderr
        )
    assert session.read_bytes() == before


def test_the_python_function_gives_every_table(personal):
    tables = read_tables(personal / "P1_001.sqlite")
    assert {"recording", "head", "gaze", "objects", "saliency", "frames", "hands"} < set(tables)
    assert tables["gaze"]["left_pupil_mm"].between(3, 4).all()
    assert len(tables["hands"]) == 2 * len(tables["frames"]) == 180


@pytest.mark.parametrize("kind", ["csv", "bids", "dgaze"])
def test_exports_carry_no_names_paths_or_dates(personal, tmp_path, foveal, kind):
    foveal("export", personal, "--format", kind, "-o", tmp_path)
    files = [file for file in tmp_path.rglob("*") if file.is_file() and file.suffix != ".npy"]
    texts = [
        gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files
    ]
    assert b"simulated" in b"".join(texts)
    assert not re.search(rb"alice|Users|20\d\d-\d\d-\d\d", b"".join(texts))
    assert all(file.read_bytes()[4:8] == bytes(4) for file in files if file.suffix == ".gz")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("/home/al/scenes/barn.toml", "barn.toml"),
        ("../al/barn.toml", "barn.toml"),
        (r"dgaze:C:\Users\Al B, Jr\w.onnx", "dgaze:w.onnx"),
        (r"\\server\al\x", "x"),
        ("Al B/my.py:Mine", "my.py:Mine"),
        ("the recording 2018-10-09 14-06-16-873", "the recording (date)"),
        ("GeForce RTX 2080/PCIe/SSE2", "GeForce RTX 2080/PCIe/SSE2"),
    ],
)
def test_folders_and_dates_are_taken_out_of_text(text, kept):
    assert anonymous({"a": [text], "started": 1}) == {"a": [kept]}


def test_bids_is_valid_and_pymovements_reads_its_gaze(personal, tmp_path, foveal, missing):
    foveal("export", personal, "--format", "bids", "-o", tmp_path)
    assert len(list(tmp_path.glob("sub-*"))) == 2
    validator = shutil.which("bids-validator-deno", path=Path(sys.executable).parent)
    done = subprocess.run(
        [validator or missing("needs bids-validator-deno"), tmp_path, "--ignoreWarnings"],
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout
    (path,) = tmp_path.glob("sub-P1x/motion/*run-1_recording-eye1_physio.tsv.gz")
    names = json.loads(path.with_suffix("").with_suffix(".json").read_text())["Columns"]
    with warnings.catch_warnings(action="ignore"):
        import pymovements

        gaze = pymovements.gaze.from_csv(
            path,
            time_column="timestamp",
            time_unit="ms",
            position_columns=["x_coordinate", "y_coordinate"],
            read_csv_kwargs={"separator": "\t", "has_header": False, "new_columns": names},
        )
    expected = read_recording(personal / "P1_001.sqlite").gaze.gaze_deg
    np.testing.assert_allclose(gaze.samples["position"].to_list(), expected, atol=1e-5)


@pytest.mark.parametrize(("options", "width"), [((), 1702), (("--with-gaze",), 1802)])
def test_dgaze_arrays_have_the_authors_layout(session, tmp_path, foveal, options, width):
    foveal("export", session, "--format", "dgaze", "-o", tmp_path, "--horizon-ms", 100, *options)
    x, y = np.load(tmp_path / "trainingX.npy"), np.load(tmp_path / "trainingY.npy")
    timeline = Timeline.of(read_recording(session))
    assert x.shape == (len(y), width) and len(np.load(tmp_path / "testX.npy")) > 0
    newest = x[0, : width - 1152][-11:]
    np.testing.assert_allclose(
        newest, [*timeline.velocity_dps[49], *timeline.objects[49].flat], 1e-5
    )
    np.testing.assert_allclose(y[0], timeline.true_gaze()[59], 1e-5)
