"""The connection to an OpenXR runtime, and what its headset can do."""

import sys

import xr

from foveal.app.displays.openxr import NoHeadsetError
from foveal.app.displays.openxr.calls import STEREO, Calls, XrCallError, fetched, listed
from foveal.core.errors import FovealError

OPENGL = "XR_KHR_opengl_enable"
EGL = "XR_MNDX_egl_enable"
CLOCK = (
    "XR_KHR_win32_convert_performance_counter_time"
    if sys.platform == "win32"
    else "XR_KHR_convert_timespec_time"
)
MASK = "XR_KHR_visibility_mask"
EYE_GAZE = "XR_EXT_eye_gaze_interaction"
PRESENCE = "XR_EXT_user_presence"
EXTENSIONS = (OPENGL, CLOCK, EGL, MASK, EYE_GAZE, PRESENCE)

USE_STEAMVR = "Start SteamVR, and in its Settings > OpenXR set it as the runtime."


class Runtime:
    """An instance with a headset. `extensions` are those of `EXTENSIONS` that it has."""

    def __init__(self) -> None:
        self._connect()
        try:
            self._find_headset()
        except FovealError:
            self.close()
            raise

    def _connect(self) -> None:
        loader = Calls()
        try:
            offered = listed(
                xr.ExtensionProperties, loader.xrEnumerateInstanceExtensionProperties, None
            )
            names = {extension.extension_name.decode() for extension in offered}
            self.extensions = [name for name in EXTENSIONS if name in names]
            info = xr.InstanceCreateInfo(
                application_info=xr.ApplicationInfo("Foveal", api_version=xr.XR_API_VERSION_1_0),
                enabled_extension_names=self.extensions,
            )
            self.instance = fetched(xr.Instance(), loader.xrCreateInstance, info)
        except XrCallError as error:
            cause = f"The OpenXR runtime or one of its layers did not start (XR_{error.result})."
            if error.result == "ERROR_RUNTIME_UNAVAILABLE":
                cause = "No OpenXR runtime is installed and running."
            raise NoHeadsetError(cause, USE_STEAMVR) from None
        self.calls = Calls(self.instance)
        about = fetched(xr.InstanceProperties(), self.calls.xrGetInstanceProperties, self.instance)
        self.name: str = about.runtime_name.decode()
        self.version = str(about.runtime_version)

    def _find_headset(self) -> None:
        calls, instance = self.calls, self.instance
        wanted = xr.SystemGetInfo(xr.FormFactor.HEAD_MOUNTED_DISPLAY)
        try:
            self.system = fetched(xr.SystemId(), calls.xrGetSystem, instance, wanted).value
        except XrCallError as error:
            raise NoHeadsetError(
                f"{self.name} finds no headset (XR_{error.result}).",
                "Plug the headset in, switch it on, and wait until the runtime shows it as ready.",
            ) from None
        for name in (OPENGL, CLOCK):
            if name not in self.extensions:
                raise NoHeadsetError(f"{self.name} lacks {name}, which Foveal needs.", USE_STEAMVR)
        # A runtime may list the extension for a headset that has no eye tracker.
        gaze = xr.SystemEyeGazeInteractionPropertiesEXT()
        about = xr.SystemProperties(next=gaze if EYE_GAZE in self.extensions else None)
        calls.xrGetSystemProperties(instance, self.system, about)
        self.system_name: str = about.system_name.decode()
        self.has_eye_gaze = bool(gaze.supports_eye_gaze_interaction)
        view = listed(
            xr.ViewConfigurationView,
            calls.xrEnumerateViewConfigurationViews,
            *(instance, self.system, STEREO.value),
        )[0]
        self.eye_size = (view.recommended_image_rect_width, view.recommended_image_rect_height)
        self.max_eye_size = (view.max_image_rect_width, view.max_image_rect_height)

    def path(self, text: str) -> int:
        return int(
            fetched(xr.Path(), self.calls.xrStringToPath, self.instance, text.encode()).value
        )

    def close(self) -> None:
        # SteamVR on Linux is known to hang in this call; the process's end frees the instance.
        if not (sys.platform == "linux" and "SteamVR" in self.name):
            self.calls.xrDestroyInstance(self.instance)
