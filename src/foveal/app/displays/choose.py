"""Opens the display that was asked for. Each one's libraries load only when it is opened."""

import logging

from foveal.app.displays.display import Display, DisplayOptions
from foveal.app.displays.headless import HeadlessDisplay
from foveal.app.displays.openxr import NoHeadsetError, open_runtime
from foveal.core.headset import Headset, headset_profile

log = logging.getLogger(__name__)


def open_display(options: DisplayOptions) -> Display:
    """The display of `options.kind`; "auto" takes the headset if there is one, and says so."""
    profile = headset_profile(options.headset).resized(options.size)
    if options.kind == "headless":
        return HeadlessDisplay(profile)
    if options.kind == "desktop":
        return _desktop(profile, options)
    try:
        runtime = open_runtime()
    except NoHeadsetError as absence:
        if options.kind == "xr":
            raise
        display = _desktop(profile, options)
        log.info(
            "Using the desktop. %s 'foveal doctor' says how to set up a headset.", absence.cause
        )
        return display
    from foveal.app.displays.openxr.display import XrDisplay

    log.info("Using the headset: %s, found through %s.", runtime.system_name, runtime.name)
    return XrDisplay(runtime, profile, options)


def _desktop(profile: Headset, options: DisplayOptions) -> Display:
    from foveal.app.displays.desktop import DesktopDisplay

    return DesktopDisplay(profile, options)
