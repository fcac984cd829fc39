"""The stage as a study uses it: scenes, trackers, conditions and sessions."""

from collections.abc import Mapping
from pathlib import Path

from foveal.calibration.procedure import (
    Plan,
    can_calibrate,
    ensure_calibrated,
    profile_in_use,
    use_profile,
    validate,
)
from foveal.calibration.profiles import Profile
from foveal.calibration.resting import measure_resting_gaze, restore_resting_gaze
from foveal.calibration.validation import Validation
from foveal.core.errors import FovealError
from foveal.core.foveation import PRESETS
from foveal.core.gaze import Sight, Tracker
from foveal.core.observation import NO_OBJECTS
from foveal.core.tick import Activity, Result
from foveal.geometry import Gaze
from foveal.scenes.catalog import load_scene
from foveal.stage.stage import Condition, Stage
from foveal.study.progress import Progress
from foveal.study.schedule import Trial
from foveal.study.study import Study


class Apparatus:
    """Loads the participant's scenes at once. `trackers` are open, by the study's names."""

    def __init__(
        self,
        stage: Stage,
        study: Study,
        trackers: Mapping[str, Tracker],
        progress: Progress,
        folder: Path,
    ) -> None:
        self.stage = stage
        self.enrolment = progress.enrolment
        self._study, self._trackers, self._folder = study, trackers, folder
        self.tracked = bool(trackers)
        self._in_use = next(iter(trackers), None)
        self._profiles: dict[str, Profile | None] = {}
        self._plan = Plan(wording=study.design.text.calibration)
        names = dict.fromkeys(trial.scene for trial in self.enrolment.trials)
        self.scenes = {name: load_scene(study.locate(name)) for name in names}
        for attempt in progress.attempts:
            name = self.enrolment.trials[attempt.trial].scene
            if attempt.scene_digest != self.scenes[name].digest:
                raise FovealError(
                    f"The scene {name} has changed since {self.enrolment.participant} saw it. "
                    "Put the earlier file or version of Foveal back, or use a new ID."
                )

    def prepare_eyes(self, resumed: bool) -> Activity[None]:
        """Calibrate each tracker or, without one, measure the resting gaze."""
        participant = self.enrolment.participant
        if self._trackers:
            yield from self.calibrate()
        elif not self.enrolment.setup.simulated and not (
            resumed and restore_resting_gaze(self.stage, participant)
        ):
            yield from measure_resting_gaze(self.stage, participant, self._plan.wording)

    def calibrate(self) -> Activity[float | None]:
        """Validate or calibrate each tracker. Returns the accuracy of the one in use."""
        stage, setup = self.stage, self.enrolment.setup
        in_use, recording, outcome = self._in_use, stage.recorder is not None, None
        for name in sorted(self._trackers, key=lambda name: name == in_use):
            self._follow(name)
            participant = None if setup.simulated else self.enrolment.participant
            outcome = yield from self._without_scene(
                ensure_calibrated(stage, participant, self._plan)
            )
            self._profiles[name] = profile_in_use(stage)
        if recording:
            self.record()
        return outcome.validation.accuracy_deg if outcome and outcome.validation else None

    def validate(self) -> Activity[Validation | None]:
        if not (self.tracked and can_calibrate(self.stage)):
            return None
        return (yield from self._without_scene(validate(self.stage, self._plan)))

    def enter(self, trial: Trial) -> None:
        """Go to the trial's start, with the animals at the beginning of their paths."""
        self.stage.enter(self.scenes[trial.scene], trial.seed, trial.start)
        self.recentre()

    def recentre(self) -> None:
        """Put the head at the start, facing its way, however the person has walked or turned."""
        stage = self.stage
        assert stage.world
        stage.mark_action(stage.world.recentre(stage.world_time_s, stage.ticks[-1].frame.head))

    def use(self, name: str | None, level: float | None = None) -> None:
        """Switch to a condition or a staircase's level; with no `name`, to no foveation."""
        if name is None:
            self.stage.use(Condition(foveation=PRESETS["off"]))
            return
        if self._trackers:
            self._follow(self._study.tracker(name) or next(iter(self._trackers)))
        self.stage.use(self._study.condition(name, level), fresh=True)

    def record(self) -> str:
        """Make sure that a session is being recorded, and return its file's name."""
        enrolment = self.enrolment
        recorder = self.stage.recorder or self.stage.start_recording(
            self._folder,
            enrolment.participant,
            study=self._study.design.model_dump(mode="json"),
            participant_number=enrolment.number,
            observer="simulated" if enrolment.setup.simulated else "person",
        )
        return recorder.path.name

    def true_gaze(self) -> Gaze | None:
        """Where the simulated observer is looking."""
        simulated = self.enrolment.setup.simulated
        return getattr(self.stage.tracker, "true_gaze", None) if simulated else None

    def _without_scene(self, activity: Activity[Result]) -> Activity[Result]:
        """Spare the work of drawing a scene behind the targets."""
        world, self.stage.world = self.stage.world, None
        result = yield from activity
        self.stage.world = world
        return result

    def _follow(self, name: str) -> None:
        """A session holds the gaze of one tracker, so a change of tracker ends it."""
        if name == self._in_use:
            return
        stage, tracker = self.stage, self._trackers[name]
        stage.stop_recording()
        tracker.poll(Sight(stage.ticks[-1].frame, stage.prompt, NO_OBJECTS))  # drops its backlog
        self._in_use, stage.tracker, stage.correct = name, tracker, None
        if profile := self._profiles.get(name):
            use_profile(stage, profile)
        stage.forget()
