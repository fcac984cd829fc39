"""Calibrating a webcam: the gaze network itself is fitted to the person."""

import itertools
import time
from collections.abc import Iterator
from contextlib import closing
from multiprocessing.connection import Connection

import numpy as np

from foveal.calibration.fit import CalibrationError
from foveal.calibration.targets import Look, fixate, instruct, reach_deg
from foveal.calibration.upkeep import ANONYMOUS
from foveal.core.errors import FovealError
from foveal.core.extras import require_extra
from foveal.core.prompt import Prompt
from foveal.core.tick import Activity
from foveal.geometry import Gaze
from foveal.recording.names import safe_name
from foveal.stage.stage import Stage
from foveal.trackers.webcam.child import Child
from foveal.trackers.webcam.examples import KEPT_SUFFIX, Examples, Row
from foveal.trackers.webcam.network import FIT_MODULES, GazeModel, Kind
from foveal.trackers.webcam.tracker import WebcamTracker

GRID = (6, 4)
MAX_MISSED_TARGETS = 6
INSTRUCTION = (
    "Sit as you will afterwards, with your face lit from the front. Full screen (F11) is best. "
    "Look at the middle of each dot, and let your head move a little."
)


def learn_eyes(stage: Stage) -> Activity[bytes]:
    """Collect crops while the person follows targets, and return a network fitted to them."""
    require_extra("webcam", "Calibrating the webcam", *FIT_MODULES)
    tracker = stage.tracker
    assert isinstance(tracker, WebcamTracker)
    tracker.load_model(b"")  # so that the crops are those that the base network takes
    # Another process fits, so that frames go on and torch stays out of this one. It starts first,
    # so that a failed download costs nobody a round of targets.
    with closing(Child(_fit)) as child:
        child.send(tracker.base)
        yield from _answer(stage, child, "Getting ready")
        child.send((yield from _collect(stage, tracker)))
        return (yield from _answer(stage, child, "Learning your eyes, for about a minute"))


def _collect(stage: Stage, tracker: WebcamTracker) -> Activity[Examples]:
    yield from instruct(stage, INSTRUCTION)
    tick = yield
    while not tracker.ready:
        tick = yield
    across, up = np.meshgrid(*(np.linspace(-1, 1, count) for count in GRID))
    targets = np.c_[across.flat, up.flat] * reach_deg(stage, tick.frame)
    person, session = tracker.participant or ANONYMOUS, time.strftime("%Y%m%d-%H%M%S")
    rows: list[Row] = []
    missed = 0
    for number, at in enumerate(np.random.default_rng(0).permutation(targets).tolist(), 1):
        stage.console.status = f"Webcam calibration: target {number} of {len(targets)}"
        look = yield from fixate(stage, Gaze(*at))
        seen = list(_labelled(tracker, look, f"calibration/{person}", f"{session}/{number}"))
        rows += seen
        missed += not seen
        if missed > MAX_MISSED_TARGETS:
            raise CalibrationError(
                f"The webcam saw no open eyes at {missed} targets ({tracker.state}). "
                "Sit alone in front of it, in good light, and try again."
            )
    examples = Examples.of(rows)
    if tracker.keep:
        examples.write(tracker.keep / f"{safe_name(person)}-{session}{KEPT_SUFFIX}")
    return examples


def _labelled(tracker: WebcamTracker, look: Look, person: str, target: str) -> Iterator[Row]:
    """The views taken while the eyes were on a target.

    They count as one photograph, since a split between such near copies would flatter a score.
    """
    photograph = f"{person}/{target}"
    for time_s, reading in tracker.recent:
        if tracker.screen and look.start_s <= time_s <= look.end_s:
            for side, view in enumerate(reading.views):
                label = view.angles_deg(tracker.screen.point_mm(look.target) - view.origin_mm)
                name = f"{photograph}/{time_s:.3f}/{side}"
                yield Row(person, photograph, name, view.eyes, view.context, label)


def _answer(stage: Stage, child: Child, doing: str) -> Activity[bytes]:
    """Show what the fit is doing until it answers."""
    stage.prompt, stage.console.status = Prompt(doing, curtain=True), doing
    while not child.ended.is_set() or child.inbox:
        while child.inbox:
            message = child.inbox.popleft()
            if isinstance(message, FovealError):
                raise message
            if isinstance(message, bytes):
                return message
            stage.console.status = f"{doing}: {message:.0%}"
        if stage.clock.paced:
            yield
        else:  # stepped time stands still, so that a run repeats exactly
            child.ended.wait(0.1)
    raise CalibrationError("The fit stopped early. Close programs to free memory, and try again.")


def _fit(connection: Connection) -> None:
    """Answers the base with nothing, and the examples with the shares done and then the network."""
    from foveal.training.webcam.fit import fit_network, usual_recipe
    from foveal.training.webcam.weights import exported, starting_network

    base = connection.recv()
    start: Kind | GazeModel = GazeModel(base) if base else "dilated-single"
    network = starting_network(start, 0)
    connection.send(b"")
    examples = connection.recv()
    recipe = usual_recipe(examples, start)
    done = (step / recipe.steps for step in itertools.count(1))
    fit_network(network, examples, recipe, 0, lambda: connection.send(next(done)))
    connection.send(exported(network, examples, start))
