"""The frame loop."""

import gc
from contextlib import closing
from functools import partial

from foveal.app.displays.display import Display
from foveal.app.saliency_feed import SaliencyFeed
from foveal.core.tick import Activity, Result
from foveal.render.renderer import Renderer
from foveal.stage.stage import Stage


def _rest_collector() -> None:
    """Collect during a scene's loading pause, and spare later collections all that it loaded."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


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
                loaded = object()
                while frame := display.begin_frame():
                    tick = stage.advance(frame)
                    shot = stage.shot(tick)
                    display.end_frame(partial(self.renderer.draw, shot, samples=display.samples))
                    self.saliency.update(tick.frame, shot)
                    if shot.scenery is not loaded:
                        loaded = shot.scenery
                        _rest_collector()
                    activity.send(tick)
            except StopIteration as finished:
                result: Result = finished.value
                return result
            finally:
                gc.unfreeze()
        return None
