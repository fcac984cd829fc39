"""Runs something else between the frames of an activity."""

from collections.abc import Callable
from contextlib import closing

from foveal.core.tick import Activity, Result, Tick


def interleaved(
    activity: Activity[Result], each_frame: Callable[[Tick], Activity[None] | None]
) -> Activity[Result]:
    """Run `activity`, and call `each_frame` with each tick before the activity gets it.

    If that returns an activity, it runs to its end, while the first one waits.
    """
    with closing(activity):
        try:
            next(activity)
            while True:
                tick = yield
                yield from each_frame(tick) or ()
                activity.send(tick)
        except StopIteration as finished:
            result: Result = finished.value
            return result
