"""OpenGL contexts without a window, and what a context runs on."""

import functools
import sys
from typing import Any

import moderngl

from foveal.core.errors import FovealError

GL_VERSION = 410
SAMPLES = 4
_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "basic render", "software")


def no_opengl(cause: object) -> FovealError:
    """The error for a machine on which no context can be made."""
    remedy = "Install the GPU maker's driver"
    if sys.platform == "linux":
        remedy += ", or Mesa (on Debian and Ubuntu: apt install libegl1 libgl1 libgl1-mesa-dri)"
    return FovealError(f"OpenGL 4.1 is not available: {cause}. {remedy}.")


@functools.cache
def _offscreen() -> moderngl.Context:
    # EGL needs no X server. The versioned names are there without the -dev packages.
    egl: dict[str, Any] = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
    try:
        return moderngl.create_context(
            GL_VERSION, standalone=True, **(egl if sys.platform == "linux" else {})
        )
    except Exception as error:  # glcontext raises nothing more specific
        raise no_opengl(error) from None


def offscreen_context() -> moderngl.Context:
    """The process's windowless context, made current."""
    gl = _offscreen()
    gl.__enter__()
    return gl


def is_software(gl: moderngl.Context) -> bool:
    """Whether the CPU does the drawing."""
    return any(name in gl.info["GL_RENDERER"].lower() for name in _SOFTWARE)


def describe_gpu(gl: moderngl.Context) -> dict[str, Any]:
    return {"gpu": gl.info["GL_RENDERER"], "opengl": gl.info["GL_VERSION"]}
