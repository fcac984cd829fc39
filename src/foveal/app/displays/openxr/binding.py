"""Hands the window's OpenGL context to the runtime: WGL on Windows, GLX or EGL on Linux."""

import ctypes
import os
import sys
from typing import Any

import xr

from foveal.app.displays.openxr.runtime import EGL, Runtime
from foveal.core.errors import FovealError


def wants_egl(runtime: Runtime) -> bool:
    """GLX is the default, because every Linux runtime takes it."""
    wanted = os.environ.get("FOVEAL_EGL") == "1"
    if wanted and EGL not in runtime.extensions:
        raise FovealError(f"FOVEAL_EGL is set, but {runtime.name} lacks {EGL}. Unset it.")
    return wanted


def graphics_binding(egl: bool) -> Any:
    """The binding of the context that is current."""
    if egl:
        return _egl_binding()
    if sys.platform == "win32":
        from OpenGL import WGL

        return xr.GraphicsBindingOpenGLWin32KHR(WGL.wglGetCurrentDC(), WGL.wglGetCurrentContext())
    from OpenGL import GLX

    return xr.GraphicsBindingOpenGLXlibKHR(
        x_display=GLX.glXGetCurrentDisplay(),
        glx_drawable=GLX.glXGetCurrentDrawable(),
        glx_context=GLX.glXGetCurrentContext(),
    )


def _egl_binding() -> Any:
    from OpenGL import EGL

    display, context = EGL.eglGetCurrentDisplay(), EGL.eglGetCurrentContext()
    config_id, configs = EGL.EGLint(), (EGL.EGLConfig * 1)()
    EGL.eglQueryContext(display, context, EGL.EGL_CONFIG_ID, config_id)
    wanted = [EGL.EGL_CONFIG_ID, config_id.value, EGL.EGL_NONE]
    EGL.eglChooseConfig(display, wanted, configs, 1, EGL.EGLint())
    load = ctypes.cast(ctypes.CDLL("libEGL.so.1").eglGetProcAddress, xr.PFN_xrEglGetProcAddressMNDX)
    return xr.GraphicsBindingEGLMNDX(load, display, configs[0], context)
