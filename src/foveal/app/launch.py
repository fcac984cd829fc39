"""Puts the app together, and takes it apart again however the run ends."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from foveal.app.displays.choose import open_display
from foveal.app.displays.display import Display, DisplayOptions
from foveal.app.loop import App
from foveal.app.panel import attach_panel
from foveal.core.gaze import TrackerContext
from foveal.render.renderer import Renderer
from foveal.stage.stage import Stage
from foveal.trackers.registry import make_tracker


@contextmanager
def open_app(
    options: DisplayOptions | Display,
    tracker: str | None = None,
    *,
    seed: int = 0,
    participant: str | None = None,
) -> Iterator[App]:
    """The app on the chosen display, or on a given one. `tracker` is as `--tracker` takes it."""
    with ExitStack() as stack:
        display = open_display(options) if isinstance(options, DisplayOptions) else options
        stack.callback(display.close)
        renderer = stack.enter_context(closing(Renderer(display.gl)))
        source = None
        if tracker:
            context = TrackerContext(
                display.clock, display.headset, display.kind, seed, participant, display.eye_gaze
            )
            source = stack.enter_context(closing(make_tracker(tracker, context)))
        about = {"display": display.kind, **display.about()}
        app = App(display, renderer, Stage(display.clock, display.headset, source, about))
        stack.callback(app.saliency.close)
        stack.callback(app.stage.stop_recording)
        attach_panel(app)
        yield app
