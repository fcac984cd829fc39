"""Opens the display that was asked for. Each one's libraries load only when it is opened."""

import logging

from foveal.app.displays.display import Display, DisplayOptions
from foveal.app.displays.headless import HeadlessDisplay
from foveal.core.errors import FovealError
from foveal.core.headset import headset_profile

log = logging.getLogger(__name__)


class NoHeadsetError(FovealError):
    """There is no OpenXR runtime, or it has no headset. Only this lets `auto` take the desktop."""


def open_display(options: DisplayOptions) -> Display:
    """The display of `options.kind`; "auto" takes the headset if there is one, and says so."""
    headset = headset_profile(options.headset).resized(options.size)
    if options.kind == "headless":
        return HeadlessDisplay(headset)
    raise FovealError(f"The {options.kind} display is not built yet. Use --display headless.")
