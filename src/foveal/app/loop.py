"""The frame loop."""

import gc
from contextlib import closing
from functools import partial

from foveal.app.displays.display import Display
from foveal.app.saliency_feed import SaliencyFeed
from foveal.core.tick import Activity, Result
from foveal.render.renderer import Renderer
from foveal.stage.stage import Stage


class App:
    """A display, a renderer and a stage, on which activities run."""

    def __init__(self, display: Display, renderer: Renderer, stage: Stage) -> None:
        self.display = display
        self.renderer = renderer
        self.stage = stage
        self.saliency = SaliencyFeed(renderer, stage)

    def run(self, activity: Activity[Result]) -> Result | None:
        """Show frames until the activity returns its result, or the display closes first."""
        display, stage = self.display, self.stage
        with closing(activity):
            try:
                next(activity)
                gc.freeze()  # so that the collector never walks what has been loaded
                while frame := display.begin_frame():
                    tick = stage.advance(frame)
                    shot = stage.shot(tick)
                    display.end_frame(partial(self.renderer.draw, shot, samples=display.samples))
                    self.saliency.update(tick.frame, shot)
                    activity.send(tick)
            except StopIteration as finished:
                result: Result = finished.value
                return result
            finally:
                gc.unfreeze()
        return None
