"""Opens the display and the trackers for one participant of a study, and runs it."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass

from foveal.app.displays.display import DisplayOptions
from foveal.app.displays.headless import HeadlessDisplay
from foveal.app.launch import open_app
from foveal.app.loop import App
from foveal.core.gaze import Tracker, TrackerContext
from foveal.core.tick import Activity
from foveal.predictors.registry import describe_predictor
from foveal.recording.sampling import head_path
from foveal.simulation.recording import simulate_recording
from foveal.study.apparatus import Apparatus
from foveal.study.check import duration_s
from foveal.study.enrolment import check_same_setup, earlier_progress, enrol
from foveal.study.progress import Progress, Setup
from foveal.study.runner import Runner
from foveal.study.store import Store
from foveal.study.study import Study
from foveal.trackers.publish import published
from foveal.trackers.registry import make_tracker

MAX_HEAD_PATH_S = 3600


@dataclass(frozen=True)
class Sitting:
    """`progress` follows the answers as `activity` runs."""

    app: App
    activity: Activity[None]
    progress: Progress

    def run(self, publish: bool = False) -> None:
        """Run until the end, a stop or Ctrl-C, or until the display closes."""
        app, design = self.app, self.progress.design
        if isinstance(app.display, HeadlessDisplay):
            span_s = min(2 * duration_s(design), MAX_HEAD_PATH_S)
            head = head_path(
                simulate_recording(span_s, design.seed + self.progress.enrolment.number)
            )
            # Forwards and then backwards, so that it never ends or jumps.
            app.display.head = lambda time_s: head(span_s - abs(time_s % (2 * span_s) - span_s))
        with suppress(KeyboardInterrupt):
            app.run(published(self.activity, app.stage.clock) if publish else self.activity)


@contextmanager
def open_sitting(
    study: Study,
    store: Store,
    participant: str,
    fields: Mapping[str, str],
    options: DisplayOptions,
    *,
    simulated: bool = False,
) -> Iterator[Sitting]:
    """Begin or resume. No one is enrolled unless the display and the trackers open."""
    design = study.design
    specs = {name: study.locate(name) for name in design.trackers}
    if simulated:
        specs = {name: name if name.startswith("simulated") else "simulated" for name in specs}
    with ExitStack() as stack:
        app = stack.enter_context(open_app(options, participant=participant))
        setup = _setup(study, app, simulated)
        progress = earlier_progress(store, study.written, participant)
        if progress:
            check_same_setup(progress, setup)
        display, seed = app.display, design.seed + zlib.crc32(participant.encode())
        context = TrackerContext(
            display.clock, display.headset, display.kind, seed, participant, display.eye_gaze
        )

        def opened(spec: str) -> Tracker:
            return stack.enter_context(closing(make_tracker(spec, context)))

        trackers = {name: opened(spec) for name, spec in specs.items()}
        # The simulated observer has eyes whether or not the study tracks them.
        app.stage.tracker = next(iter(trackers.values()), None) or (
            opened("simulated") if simulated else None
        )
        progress = progress or enrol(store, study.written, setup, participant, fields)
        folder = store.sessions_folder(progress.enrolment.participant)
        apparatus = Apparatus(app.stage, study, trackers, progress, folder)
        yield Sitting(app, Runner(apparatus, design, store, progress).run(), progress)


def _setup(study: Study, app: App, simulated: bool) -> Setup:
    design = study.design
    return Setup(
        simulated,
        app.display.kind,
        app.display.headset.name,
        design.eye_size,
        design.interval_s,
        design.tracker,
        {name: describe_predictor(study.predictor(name)) for name in design.conditions},
    )
