"""BIDS 1.11: head motion, with eye tracking as its physiological recording."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foveal.recording import columns
from foveal.recording.names import safe_name
from foveal.recording.tables import format_rows

TASK = "viewing"
# Each column's component, type and units.
_CHANNELS = {
    "time_s": ("n/a", "LATENCY", "s"),
    **{name: (name[5], "POS", "m") for name in columns.POSITION},
    **{name: (f"quat_{name[-1]}", "ORNT", "n/a") for name in columns.ORIENTATION},
    "head_vx_dps": ("n/a", "MISC", "deg/s"),
    "head_vy_dps": ("n/a", "MISC", "deg/s"),
}
_README = """Head motion and gaze in virtual reality, exported by Foveal.

Gaze is relative to the head, in degrees, +x right and +y up, and stands for the direction
(tan x, tan y, -1). Head poses are right-handed, in metres, with +Y up and -Z forward. head_vx_dps
and head_vy_dps are how fast the head turns right and up. Samples are not evenly spaced: use their
own times. In participants.tsv, `source` says whether gaze is a person's, a mouse's or simulated.
"""


def _json(path: Path, content: Mapping[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False), encoding="utf-8")


def _tsv(path: Path, values: Mapping[str, Any], header: bool = True) -> None:
    with path.open("wb") as raw:
        # Without mtime=0, gzip would store the date.
        file = gzip.GzipFile("", "wb", 3, raw, mtime=0) if path.suffix == ".gz" else raw
        with file:
            file.write(("\t".join(values) + "\n").encode() * header)
            file.writelines(map(str.encode, format_rows(list(values.values()), "\t", "n/a")))


def _rate_hz(time_s: pd.Series) -> float:
    span_s = time_s.iloc[-1] - time_s.iloc[0]
    return round(float((len(time_s) - 1) / span_s), 3) if span_s else 1.0


def _motion(stem: str, head: pd.DataFrame, about: pd.Series) -> None:
    names = [name for name in _CHANNELS if name in head]
    _tsv(Path(f"{stem}_motion.tsv"), {name: head[name].to_numpy() for name in names}, header=False)
    components, kinds, units = zip(*map(_CHANNELS.__getitem__, names), strict=True)
    channels = {
        "name": names,
        "component": components,
        "type": kinds,
        "tracked_point": ["head"] * len(names),
        "units": units,
        "reference_frame": ["room" if kind in ("POS", "ORNT") else None for kind in kinds],
    }
    _tsv(Path(f"{stem}_channels.tsv"), channels)
    room = {
        "Description": "OpenXR's tracking space",
        "SpatialAxes": "RUB",
        "RotationRule": "right-hand",
    }
    _json(Path(f"{stem}_channels.json"), {"reference_frame": {"Levels": {"room": room}}})
    sidecar = {
        "TaskName": TASK,
        "SamplingFrequency": _rate_hz(head["time_s"]),
        "SamplingFrequencyEffective": _rate_hz(head["time_s"]),
        "ManufacturersModelName": about["headset"] or "n/a",
        "MissingValues": "n/a",
        "MotionChannelCount": len(names),
        "TrackedPointsCount": 1,
        **{f"{kind}ChannelCount": count for kind, count in Counter(kinds).items()},
        "Scene": about["scene"],
        "GazeSource": about["source"],
        "Foveated": bool(about["foveated"]),
    }
    _json(Path(f"{stem}_motion.json"), sidecar)


def _eyes(stem: str, gaze: pd.DataFrame, about: pd.Series, start_s: float) -> None:
    """The combined gaze, which is calibrated, and then each eye as the tracker gave it."""
    eyes = [eye for eye in ("gaze", "left", "right") if f"{eye}_x_deg" in gaze]
    for number, eye in enumerate(eyes, 1):
        values = {"timestamp": np.round(gaze["time_s"].to_numpy() * 1000, 6)}
        described: dict[str, Any] = {"timestamp": {"Description": "Time of capture", "Units": "ms"}}
        for axis, way in (("x", "right"), ("y", "up")):
            angles_deg = gaze[f"{eye}_{axis}_deg"].where(gaze["gaze_valid"])
            values[f"{axis}_coordinate"] = angles_deg.to_numpy(np.float32)
            described[f"{axis}_coordinate"] = {
                "Description": f"Gaze, positive {way}",
                "Units": "deg",
            }
        if eye != "gaze":
            values["pupil_size"] = gaze[f"{eye}_pupil_mm"].to_numpy()
            described["pupil_size"] = {"Description": "Pupil diameter", "Units": "mm"}
        _tsv(Path(f"{stem}_recording-eye{number}_physio.tsv.gz"), values, header=False)
        sidecar = {
            "TaskName": TASK,
            "PhysioType": "eyetrack",
            "RecordedEye": "cyclopean" if eye == "gaze" else eye,
            "SampleCoordinateSystem": "eye-in-head",
            "SamplingFrequency": _rate_hz(gaze["time_s"]),
            "StartTime": float(gaze["time_s"].iloc[0] - start_s),
            "Columns": list(values),
            "GazeSource": about["source"],
            "TrackerDelayMs": float(about["gaze_delay_ms"]),
        }
        _json(Path(f"{stem}_recording-eye{number}_physio.json"), sidecar | described)


def _events(stem: str, events: pd.DataFrame, start_s: float) -> None:
    events = events[events["kind"] != "prompt"].sort_values("time_s", kind="stable")
    values = {
        "onset": np.round(events["time_s"].to_numpy() - start_s, 6),
        "duration": np.zeros(len(events)),
        "trial_type": events["kind"].tolist(),
        "details": events["details"].tolist(),
    }
    _tsv(Path(f"{stem}_events.tsv"), values)
    _json(Path(f"{stem}_events.json"), {"details": {"Description": "The event's values, as JSON"}})


def write_bids(folder: Path, recordings: Iterable[Mapping[str, pd.DataFrame]]) -> None:
    """One data set, with a subject for each participant and a run for each of their recordings."""
    labels: dict[tuple[str, str], str] = {}
    runs: Counter[str] = Counter()
    for tables in recordings:
        about = tables["recording"].iloc[0]
        who = (about["participant"], about["source"])
        if who not in labels:
            label = re.sub("[^A-Za-z0-9]", "", safe_name(who[0]))
            while label.lower() in map(str.lower, labels.values()):
                label += "x"
            labels[who] = label
        subject = f"sub-{labels[who]}"
        runs[subject] += 1
        place = folder / subject / "motion"
        place.mkdir(parents=True, exist_ok=True)
        stem = str(place / f"{subject}_task-{TASK}_tracksys-headset_run-{runs[subject]}")
        start_s = tables["head"]["time_s"].iloc[0]
        _motion(stem, tables["head"], about)
        if "gaze" in tables:
            _eyes(stem, tables["gaze"], about, start_s)
        if "events" in tables:
            _events(stem, tables["events"], start_s)
    sources = [source for _, source in labels]
    participants = {
        "participant_id": [f"sub-{label}" for label in labels.values()],
        "source": sources,
    }
    _tsv(folder / "participants.tsv", participants)
    _json(folder / "participants.json", {"source": {"Description": "person, mouse or simulated"}})
    description = {
        "Name": "Head and gaze in VR"
        + (" (holds SIMULATED data)" if "simulated" in sources else ""),
        "BIDSVersion": "1.11.1",
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "Foveal", "Version": metadata.version("foveal")}],
    }
    _json(folder / "dataset_description.json", description)
    (folder / "README").write_text(_README, encoding="utf-8")
