"""What a participant has done, and what follows from it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from foveal.study.design import Design
from foveal.study.schedule import Trial
from foveal.study.staircase import next_level


@dataclass(frozen=True, slots=True)
class Interval:
    """How one interval went. `tracker_loss` is the share of its frames without valid gaze."""

    frames: int
    missed: int
    tracker_loss: float | None
    pauses: int
    session: str

    @property
    def missed_share(self) -> float:
        return self.missed / (self.frames + self.missed)


@dataclass(frozen=True, slots=True)
class Attempt:
    """One showing of the trial at index `trial` of the schedule.

    `chosen` is the interval, from 0. `marked` says which limit it was past. A `discarded` attempt
    is one that the operator had repeated. `accuracy_deg` is the tracker's, before and after.
    """

    trial: int
    scene_digest: str
    intervals: tuple[Interval, ...] = ()
    level: float | None = None
    chosen: int | None = None
    response_s: float | None = None
    accuracy_deg: tuple[float | None, float | None] = (None, None)
    marked: str = ""
    discarded: bool = False


@dataclass(frozen=True, slots=True)
class RatingAnswer:
    name: str
    when: str
    after_trials: int
    value: int
    response_s: float


@dataclass(frozen=True)
class Setup:
    """What decides the stimulus besides the study file. Runs that differ in it are never pooled.

    `models` describes each condition's predictor.
    """

    simulated: bool
    display: str
    headset: str
    eye_size: tuple[int, int]
    interval_s: float
    tracker: str | None
    models: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Enrolment:
    """`number` is the participant's place in the counterbalancing, and `consented` a UTC time."""

    participant: str
    number: int
    consented: str
    fields: dict[str, str]
    version: str
    setup: Setup
    trials: list[Trial]


@dataclass
class Progress:
    """`excluded` is the reason, if there is one."""

    design: Design
    enrolment: Enrolment
    attempts: list[Attempt] = field(default_factory=list)
    ratings: list[RatingAnswer] = field(default_factory=list)
    finished: bool = False
    excluded: str = ""

    def queue(self) -> list[int]:
        """The trials to come: those not yet done, and then the marked ones, each once more."""
        kept = [attempt for attempt in self.attempts if not attempt.discarded]
        times = Counter(attempt.trial for attempt in kept)
        fresh = [index for index in range(len(self.enrolment.trials)) if not times[index]]
        return fresh + [a.trial for a in kept if a.marked and times[a.trial] == 1]

    def counts(self) -> tuple[int, int]:
        """How many trials are done and how many there are, without the lead-in."""
        trials = self.enrolment.trials
        done = sum(trials[a.trial].tested for a in self.attempts if not a.discarded)
        return done, done + sum(trials[index].tested for index in self.queue())

    def level(self, trial: Trial) -> float | None:
        """Where the trial's staircase stands. Practice, marked and discarded attempts move none."""
        name = next((name for name in trial.shown if name in self.design.staircases), None)
        if name is None:
            return None
        kept = (a for a in self.attempts if not (a.marked or a.discarded))
        correct = (
            attempt.chosen != done.shown.index(name)
            for attempt in kept
            if (done := self.enrolment.trials[attempt.trial]).tested and name in done.shown
        )
        return next_level(self.design.staircases[name], correct)
