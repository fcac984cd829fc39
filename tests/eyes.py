"""Runs a stage and its activities with no display, on a clock that steps."""

from contextlib import closing

from foveal.app.displays.headless import STEP_S
from foveal.core.clock import SteppedClock
from foveal.core.frame import Controls, Frame, HeadSample
from foveal.core.gaze import GazeSource, Sight, TrackerContext
from foveal.core.headset import HEADSETS, STANDING
from foveal.core.observation import NO_OBJECTS
from foveal.core.prompt import Prompt
from foveal.stage.stage import Stage
from foveal.trackers.registry import make_tracker

VIVE = HEADSETS["vive"]
NO_PROMPT = Prompt()
NO_CONTROLS = Controls()


def context(display="headless", seed=0, clock=None, eye_gaze=None):
    return TrackerContext(clock or SteppedClock(), VIVE, display, seed, eye_gaze=eye_gaze)


def frame_at(time_s, head=STANDING, controls=NO_CONTROLS, focused=True):
    heads = (HeadSample(time_s, head),)
    index = round(time_s / STEP_S)
    return Frame(index, time_s, time_s + STEP_S, head, VIVE.eyes, heads, controls, focused=focused)


def sight_at(time_s, prompt=NO_PROMPT, objects=NO_OBJECTS, **frame):
    return Sight(frame_at(time_s, **frame), prompt, objects)


def stage_with(spec, seed=0, person=False):
    """With `person`, the simulated eye passes for a real one, so activities wait for buttons."""
    made = context(seed=seed)
    tracker = make_tracker(spec, made) if spec else None
    made.clock.paced = person
    if tracker and person:
        tracker.source = GazeSource.PERSON
    return Stage(made.clock, VIVE, tracker, {"display": "xr"})


def idle(frames):
    for _ in range(frames):
        yield
    return "done"


def play(stage, activity, script=lambda: None, limit_s=300):
    """Returns the activity's result and the events. `script()` may give `frame_at`'s keywords."""
    events, end_s = [], stage.clock.time_s + limit_s
    with closing(activity):
        try:
            next(activity)
            while stage.clock.time_s < end_s:
                stage.clock.time_s += STEP_S
                tick = stage.advance(frame_at(stage.clock.time_s, **script() or {}))
                events += tick.events
                activity.send(tick)
        except StopIteration as finished:
            stage.clock.time_s += STEP_S
            return finished.value, [*events, *stage.advance(frame_at(stage.clock.time_s)).events]
    raise AssertionError(f"still at: {stage.console.status}")
