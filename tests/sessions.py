"""Runs a stage without a renderer, to make sessions and to replay them."""

import math

import numpy as np

from foveal.core.clock import SteppedClock
from foveal.core.frame import Button, Controls, Frame, HeadSample
from foveal.core.gaze import TrackerContext
from foveal.core.headset import EYE_HEIGHT_M, HEADSETS
from foveal.core.observation import Saliency
from foveal.geometry import Pose
from foveal.recording.script import read_script
from foveal.scenes.catalog import load_scene
from foveal.stage.playback import Playback
from foveal.stage.stage import Condition, Stage
from foveal.trackers.registry import make_tracker

HEADSET = HEADSETS["vive"].resized((64, 72))


def turning_head(time_s):
    return Pose.looking((0.0, EYE_HEIGHT_M, 0.0), 25 * math.sin(1.3 * time_s), 6 * math.sin(time_s))


class Run:
    """A stage with a head that turns, at 90 frames a second."""

    def __init__(self, tracker=None, predictor="sgaze", scene="forest", paced=False):
        self.clock = SteppedClock()
        self.clock.paced = paced
        context = TrackerContext(self.clock, HEADSET, "headless")
        self.stage = Stage(self.clock, HEADSET, tracker and make_tracker(tracker, context), {})
        self.index = 0
        if scene:
            self.stage.enter(load_scene(scene), seed=3)
        self.stage.use(Condition(predictor))

    def step(self, *pressed: Button, focused=True):
        now_s = self.clock.time_s = self.index / 90
        samples = tuple(HeadSample(t, turning_head(t)) for t in (now_s - 1 / 180, now_s) if t >= 0)
        head, controls = turning_head(now_s + 1 / 90), Controls(pressed=frozenset(pressed))
        frame = Frame(
            self.index,
            now_s,
            now_s + 1 / 90,
            head,
            HEADSET.eyes,
            samples,
            controls,
            focused=focused,
        )
        if self.index % 22 == 0 and self.stage.wants_saliency:
            values = np.random.default_rng(self.index).random((24, 24), np.float32)
            self.stage.arrived_saliency.append(Saliency(now_s, now_s, values))
        self.index += 1
        return self.stage.advance(frame)

    def steps(self, count):
        return [self.step() for _ in range(count)]


def record(folder, frames=300, participant="P01", tracker="simulated", predictor="sgaze"):
    """The path of a session in the forest, with a change of start position halfway."""
    run = Run(tracker, predictor)
    path = run.stage.start_recording(folder, participant).path
    run.steps(frames // 2)
    run.step(Button.TWO)
    run.steps(frames - frames // 2 - 1)
    run.stage.stop_recording()
    return path


def replay(path, paced=False, scene=None, **chosen):
    run = Run(predictor="center", scene=scene, paced=paced)
    return run, Playback(run.stage, read_script(path), chosen)
