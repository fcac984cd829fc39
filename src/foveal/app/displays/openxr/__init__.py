"""The headset, through OpenXR. Only the modules inside import `xr`, which fails on macOS."""

import importlib
import os
import sys
from typing import TYPE_CHECKING

from foveal.core.errors import FovealError

if TYPE_CHECKING:
    from foveal.app.displays.openxr.runtime import Runtime


class NoHeadsetError(FovealError):
    """There is no OpenXR runtime, or it has no headset. Only this lets `auto` take the desktop."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause} {remedy} Without a headset, use --display desktop.")
        self.cause, self.remedy = cause, remedy


def open_runtime() -> "Runtime":
    """Connect to the active runtime and find its headset, or raise `NoHeadsetError`."""
    if sys.platform == "darwin":
        raise NoHeadsetError("macOS has no OpenXR runtime.", "Use Windows or Linux for a headset.")
    # The loader would print a dozen lines of its own where there is no runtime.
    os.environ.setdefault("XR_LOADER_DEBUG", "none")
    try:
        importlib.import_module("xr")
    except (ImportError, OSError, AttributeError) as error:  # PyOpenGL's, when there is no libGL
        raise NoHeadsetError(
            f"OpenXR cannot be loaded: {error}.",
            "It needs an x86-64 machine with an OpenGL driver, and pyopenxr 1.1.5301.",
        ) from None
    from foveal.app.displays.openxr.runtime import Runtime

    return Runtime()
