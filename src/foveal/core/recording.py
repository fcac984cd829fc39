"""Gaze data from any source, as arrays. Times are seconds from the start, and never decrease."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from foveal.core.gaze import GazeSource
from foveal.core.tick import Event
from foveal.geometry import Array, Gaze


@dataclass(frozen=True, eq=False)
class HeadTrack:
    """Measured head samples, as poses or as velocities.

    `positions` (n, 3) and `orientations` (n, 4) are in an upright tracking space, with
    `continuous` (n,) as in `HeadSample`. A source without poses gives `velocity_dps` (n, 2).
    """

    time_s: Array
    positions: Array | None = None
    orientations: Array | None = None
    continuous: Array | None = None
    velocity_dps: Array | None = None


@dataclass(frozen=True, eq=False)
class GazeTrack:
    """`gaze_deg` is (n, 2). The eyes were there `delay_ms` before `time_s`."""

    time_s: Array
    arrival_s: Array
    gaze_deg: Array
    valid: Array
    delay_ms: float = 0.0


@dataclass(frozen=True, eq=False)
class ObjectTrack:
    """`objects` is (n, 3, 3), each as in `Observation`."""

    time_s: Array
    objects: Array


@dataclass(frozen=True, eq=False)
class SaliencyTrack:
    """`maps` is (n, 24, 24), each as in `Saliency`."""

    time_s: Array
    arrival_s: Array
    maps: Array


@dataclass(frozen=True, eq=False)
class SGazeColumns:
    """What SGaze's files hold beside gaze and velocity: (n, 2) each, a row for each head sample."""

    salient_deg: Array
    acceleration: Array
    mean_acceleration: Array
    velocity_std: Array


@dataclass(frozen=True, eq=False)
class Recording:
    """One person's time in one sitting.

    `name` identifies it within its data set, wherever the files lie. `resting_gaze` is the
    person's own where it was measured and else the headset's; it never comes from `gaze`. `notes`
    tell the user what was found on reading, such as frozen gaze that was marked invalid.
    """

    name: str
    format: str
    participant: str
    scene: str
    duration_s: float
    head: HeadTrack
    gaze: GazeTrack
    resting_gaze: Gaze
    source: GazeSource = GazeSource.PERSON
    objects: ObjectTrack | None = None
    saliency: SaliencyTrack | None = None
    sgaze_columns: SGazeColumns | None = None
    foveated: bool = False
    complete: bool = True
    events: tuple[Event, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
