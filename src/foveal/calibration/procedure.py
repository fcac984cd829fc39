"""The activities that calibrate, validate and check a tracker."""

import random
import string
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from foveal.calibration.fit import CalibrationError, Correction, fit_correction
from foveal.calibration.fixation import Fixation, find_fixation
from foveal.calibration.plot import plot_calibration
from foveal.calibration.profiles import Profile, load_profile, save_profile
from foveal.calibration.targets import (
    CALIBRATION_PLACES,
    VALIDATION_PLACES,
    ask,
    attended,
    curtained,
    fixate,
    instruct,
    reach_deg,
)
from foveal.calibration.validation import TargetQuality, Validation, measure_target
from foveal.calibration.wording import ENGLISH, Wording, on_desktop
from foveal.core.errors import FovealError
from foveal.core.gaze import GazeSource
from foveal.core.tick import Activity
from foveal.geometry import Gaze
from foveal.stage.stage import Stage

THRESHOLD_DEG = 1.5
POINTS = (5, 9, 13)
ACCEPT, AGAIN, ANYWAY, STOP = "Accept", "Calibrate again", "Use anyway", "Give up"

Places = Mapping[str, tuple[float, float]]
CHECKS: Places = dict(zip(string.ascii_uppercase, VALIDATION_PLACES, strict=False))


@dataclass(frozen=True)
class Plan:
    """With no `threshold_deg`, the pass mark is the tracker's own, or else 1.5°."""

    points: int = 9
    threshold_deg: float | None = None
    wording: Wording = ENGLISH

    def __post_init__(self) -> None:
        if self.points not in POINTS:
            raise FovealError(f"A calibration cannot have {self.points} points. Choose 5, 9 or 13.")


USUAL = Plan()


@dataclass(frozen=True)
class Outcome:
    """`reason` says why it failed. `missed` are the labels of `points` that the fit left out."""

    reason: str = ""
    validation: Validation | None = None
    profile: Profile | None = None
    points: tuple[TargetQuality, ...] = ()
    missed: tuple[str, ...] = ()
    repeats: int = 0

    @property
    def passed(self) -> bool:
        return not self.reason

    def summary(self) -> dict[str, Any]:
        """For JSON. A failure before validation has no figures."""
        blank = {
            "passed": False,
            "reason": self.reason,
            "accuracy_deg": None,
            "precision_deg": None,
        }
        return (self.validation.summary() if self.validation else blank) | {
            "missed_points": list(self.missed),
            "repeats": self.repeats,
            "findings": self.profile.correction.findings() if self.profile else [],
        }


def can_calibrate(stage: Stage) -> bool:
    return stage.tracker is not None and not getattr(stage.tracker, "calibrated", False)


def profile_in_use(stage: Stage) -> Profile | None:
    profile, tracker = stage.correct, stage.tracker
    fits = isinstance(profile, Profile) and tracker and profile.tracker == tracker.name
    return cast(Profile, profile) if fits else None


def validate(stage: Stage, plan: Plan = USUAL) -> Activity[Validation]:
    """Measure the gaze, as it is calibrated now, at eight targets."""
    return (yield from _check(stage, plan, profile_in_use(stage), "validation", CHECKS))


def check_drift(stage: Stage, plan: Plan = USUAL) -> Activity[Validation]:
    """Measure the gaze at one central target. It corrects nothing."""
    return (yield from _check(stage, plan, profile_in_use(stage), "drift-check", {"A": (0, 0)}))


def ensure_calibrated(
    stage: Stage, participant: str | None, plan: Plan = USUAL
) -> Activity[Outcome | None]:
    """Validate the profile in use or the stored one, and calibrate if there is none or it fails.

    Returns `None` where there is nothing to calibrate. Raises `CalibrationError` if it ends with no
    calibration in use. With no `participant`, nothing is stored.
    """
    tracker = stage.tracker
    if tracker is None or not can_calibrate(stage):
        return None
    profile = profile_in_use(stage)
    if profile is None and participant:
        profile = load_profile(participant, tracker.name, Profile)
    if profile:
        if tracker.source == GazeSource.PERSON:
            tracker.delay_ms = tracker.delay_ms or profile.delay_ms
        validation = yield from _check(stage, plan, profile, "validation", CHECKS)
        if validation.passed:
            use_profile(stage, profile.model_copy(update={"delay_ms": tracker.delay_ms}))
            return Outcome("", validation, profile)
    calibration = Calibration(stage, participant, plan)
    if not (yield from calibration.run()):
        raise CalibrationError(f"The calibration failed. {calibration.outcome.reason}")
    return calibration.outcome


class Calibration:
    """Targets, a fit, validation on other targets, and the operator's review.

    A pass is stored and put to use at once; a failure changes neither. `outcome` is the latest
    attempt's, and `stored` the latest that passed.
    """

    def __init__(self, stage: Stage, participant: str | None, plan: Plan = USUAL) -> None:
        assert stage.tracker
        self.outcome = Outcome("It was stopped before the end. Start it again.")
        self.stored: Outcome | None = None
        self._stage, self._tracker = stage, stage.tracker
        self._participant, self._plan = participant, plan
        self._learns = hasattr(stage.tracker, "load_model")
        places = () if self._learns else CALIBRATION_PLACES[: plan.points]
        self._places = {str(number): place for number, place in enumerate(places, 1)}
        self._points: dict[str, Fixation] = {}
        self._checks: dict[str, Fixation] = {}
        self._correction, self._model = Correction(), b""
        self._missed: list[str] = []
        self._repeats = 0

    def run(self) -> Activity[bool]:
        """Returns whether its result is now in use."""
        stage, choice = self._stage, AGAIN
        with curtained(stage):
            while choice not in (ACCEPT, ANYWAY, STOP):
                try:
                    yield from self._attempt(choice.removeprefix("Repeat "))
                    self._judge()
                except CalibrationError as error:
                    self._checks = {}
                    self.outcome = self._outcome(Outcome(str(error)), Correction())
                self._announce()
                choice = yield from self._review()
            if choice == ANYWAY and self.outcome.profile:
                use_profile(stage, self.outcome.profile)
            elif choice == STOP:
                yield from _load_model(stage, profile_in_use(stage))
        _hide_plot_from_study(stage)
        return choice != STOP

    def _attempt(self, label: str) -> Activity[None]:
        """Everything, or one target again. A new fit needs a whole new validation."""
        stage = self._stage
        if label == AGAIN:
            self._repeats, self._missed = 0, []
            yield from (self._learn() if self._learns else self._follow_points())
        else:
            self._repeats += 1
            yield from _instruct(stage, self._plan)
            if label in CHECKS:
                self._checks |= yield from _collect(stage, "Validating", {label: CHECKS[label]})
                return
            self._points |= yield from _collect(stage, "Calibrating", {label: self._places[label]})
            self._correction, self._missed = fit_correction(self._points)
        self._checks = yield from _collect(stage, "Validating", CHECKS)

    def _follow_points(self) -> Activity[None]:
        yield from _instruct(self._stage, self._plan)
        self._points = yield from _collect(self._stage, "Calibrating", self._places)
        self._correction, self._missed = fit_correction(self._points)
        if self._missed:
            # Five points show that one is wrong, but not which.
            labels = self._missed if len(self._places) > 5 else self._places
            again = {label: self._places[label] for label in labels}
            self._points |= yield from _collect(self._stage, "Repeating", again)
            self._correction, self._missed = fit_correction(self._points)

    def _learn(self) -> Activity[None]:
        from foveal.calibration.webcam import learn_eyes

        self._model = yield from learn_eyes(self._stage)
        yield from _load_model(self._stage, self._profile({}))
        yield from _instruct(self._stage, self._plan)

    def _profile(self, validation: dict[str, Any]) -> Profile:
        return Profile(
            tracker=self._tracker.name,
            source=self._tracker.source,
            delay_ms=self._tracker.delay_ms,
            correction=self._correction,
            validation=validation,
            model=self._model,
        )

    def _outcome(self, verdict: Outcome, correction: Correction) -> Outcome:
        points = tuple(measure_target(*item, correction) for item in self._points.items())
        return replace(verdict, points=points, missed=tuple(self._missed), repeats=self._repeats)

    def _judge(self) -> None:
        validation = _validation(self._stage, self._plan, self._checks, self._correction)
        profile = self._profile(validation.summary() | {"repeats": self._repeats})
        verdict = Outcome(validation.reason, validation, profile)
        self.outcome = self._outcome(verdict, self._correction)
        if validation.passed:
            if self._participant:
                save_profile(self._participant, self._tracker.name, profile)
            use_profile(self._stage, profile)
            self.stored = self.outcome

    def _announce(self) -> None:
        outcome, console = self.outcome, self._stage.console
        summary = outcome.summary()
        self._stage.mark("calibration-attempt", **summary)
        for finding in summary["findings"]:
            console.tell(f"{finding} The calibration corrects that.")
        verdict = (
            outcome.validation.headline() if outcome.validation else f"failed. {outcome.reason}"
        )
        console.status = f"Calibration {verdict}"
        if attended(self._stage) or outcome.passed:  # an unattended failure is the caller's to tell
            console.tell(console.status)
        console.pictures["Calibration"] = plot_calibration(
            outcome.points, outcome.validation, self._tracker.source
        )

    def _review(self) -> Activity[str]:
        stage, outcome = self._stage, self.outcome
        if not attended(stage):
            return ACCEPT if outcome.passed else STOP
        repeats = [f"Repeat {label}" for label in (*self._places, *sorted(self._checks))]
        if outcome.passed:
            text, buttons = self._plan.wording.passed, [ACCEPT, AGAIN]
        else:
            text = self._plan.wording.failed
            buttons = [AGAIN, ANYWAY, STOP] if outcome.profile else [AGAIN, STOP]
        return (yield from ask(stage, text, (*buttons, *repeats)))


def _instruct(stage: Stage, plan: Plan) -> Activity[None]:
    return instruct(stage, plan.wording.follow, plan.wording)


def _collect(stage: Stage, doing: str, places: Places) -> Activity[dict[str, Fixation]]:
    """Show the targets in random order, and once more those that got too little gaze."""
    frame = (yield).frame
    x_deg, y_deg = reach_deg(stage, frame)
    labels = random.Random(frame.index).sample(list(places), len(places))
    fixations: dict[str, Fixation] = {}
    for _ in range(2):
        for count, label in enumerate(labels, 1):
            stage.console.status = f"{doing}: target {label}, {count} of {len(labels)}"
            at = Gaze(places[label][0] * x_deg, places[label][1] * y_deg)
            fixations[label] = find_fixation((yield from fixate(stage, at)))
        labels = [label for label in labels if not fixations[label].usable]
        if len(labels) > 2:  # more than bad luck with a blink
            break
    return {label: fixations[label] for label in places}


def _validation(
    stage: Stage, plan: Plan, fixations: Mapping[str, Fixation], correction: Correction
) -> Validation:
    own_deg: float = getattr(stage.tracker, "threshold_deg", THRESHOLD_DEG)
    state = getattr(stage.tracker, "state", "")
    return Validation.of(fixations, correction, plan.threshold_deg or own_deg, state)


def _check(
    stage: Stage, plan: Plan, profile: Profile | None, kind: str, places: Places
) -> Activity[Validation]:
    assert stage.tracker
    with curtained(stage):
        if profile is not profile_in_use(stage):
            yield from _load_model(stage, profile)
        yield from _instruct(stage, plan)
        fixations = yield from _collect(stage, "Validating", places)
    validation = _validation(
        stage, plan, fixations, profile.correction if profile else Correction()
    )
    stage.mark(kind, **validation.summary())
    stage.console.tell(f"{kind.replace('-', ' ').capitalize()} {validation.headline()}")
    stage.console.pictures["Calibration"] = plot_calibration((), validation, stage.tracker.source)
    _hide_plot_from_study(stage)
    return validation


def _hide_plot_from_study(stage: Stage) -> None:
    """On the desktop, the participant would see it beside the stimulus."""
    if stage.console.locked and on_desktop(stage):
        del stage.console.pictures["Calibration"]


def _load_model(stage: Stage, profile: Profile | None) -> Activity[None]:
    """Give a tracker that learns the profile's network, or take the person's network away."""
    if load := getattr(stage.tracker, "load_model", None):
        load(profile.model if profile else b"")
        while not getattr(stage.tracker, "ready", True):
            yield


def use_profile(stage: Stage, profile: Profile) -> None:
    """Correct the gaze with it from now on, and copy it into this and every later session."""
    stage.correct = profile
    stage.about["calibration"] = summary = profile.summary()
    stage.mark("calibration", **summary)
