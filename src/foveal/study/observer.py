"""The simulated observer, who answers from where the fovea really was."""

import math
import random
from collections.abc import Callable

from foveal.core.tick import Tick
from foveal.geometry import Gaze
from foveal.study.design import Design
from foveal.study.progress import Attempt, Enrolment, Interval, Progress, Setup
from foveal.study.schedule import Trial, schedule

SHARP_VISION_DEG = 15.0
"""The radius round the gaze in which lost resolution is seen; the DGaze paper's ground truth."""
NOISE_DEG = 1.0


def blur_seen_deg(tick: Tick, gaze: Gaze) -> float:
    """How far sharp vision reaches out of the fovea, times the share of resolution lost there."""
    foveation = tick.foveation
    misplaced_deg = math.degrees(math.dist(gaze.direction(), tick.fovea.direction()))
    overhang_deg = max(0.0, misplaced_deg + SHARP_VISION_DEG - foveation.fovea_deg)
    return overhang_deg * (1 - foveation.periphery_scale)


def simulated_choice(blur_deg: list[float], seed: str) -> int:
    """The interval that seemed less blurred, through Gaussian noise."""
    rng = random.Random(seed)
    seemed = [blur + rng.gauss(0, NOISE_DEG) for blur in blur_deg]
    return seemed.index(min(seemed))


def answers_alone(
    design: Design, number: int, choose: Callable[[Trial, float | None], int]
) -> Progress:
    """A simulated participant who sees nothing: `choose` picks an interval by trial and level."""
    setup = Setup(True, "headless", "none", design.eye_size, design.interval_s, None, {})
    trials = schedule(design, number)
    progress = Progress(design, Enrolment(f"S{number:04}", number, "", {}, "", setup, trials))
    intervals = (Interval(1, 0, None, 0, ""),) * 2
    for index, trial in enumerate(trials):
        level = progress.level(trial)
        chosen = choose(trial, level) if len(trial.shown) == 2 else None
        progress.attempts.append(Attempt(index, "", intervals, level, chosen))
    progress.finished = True
    return progress
