"""An OpenXR API layer that gives a runtime the eye tracker that it lacks."""

import ctypes
import math
import os
import random
import time

import xr

from foveal.geometry import Gaze, look_rotation

NAME = "XR_APILAYER_FOVEAL_test_gaze"
GAZE_PATH = b"/user/eyes_ext/input/gaze_ext/pose"
HOOKED = {
    "xrGetSystemProperties": "_system_properties",
    "xrSuggestInteractionProfileBindings": "_suggest_bindings",
    "xrCreateActionSpace": "_create_action_space",
    "xrCreateReferenceSpace": "_create_reference_space",
    "xrLocateSpace": "_locate_space",
}


def _address(handle):
    return ctypes.cast(handle, ctypes.c_void_p).value


def _chained(pointer, kind):
    """The structure of that class in an output structure's chain, or `None`."""
    link = ctypes.cast(pointer, ctypes.POINTER(ctypes.c_void_p))
    while link[1]:  # every structure begins with its type and a pointer to the next
        if ctypes.c_int.from_address(link[1]).value == int(kind().type):
            return kind.from_address(link[1])
        link = ctypes.cast(link[1], ctypes.POINTER(ctypes.c_void_p))
    return None


class GazeLayer(xr.DynamicApiLayerBase):
    """Make it before the instance. Set `gaze`, or `None` for closed eyes.

    It measures `rate_hz` times a second, with `noise_deg`, and stamps a sample `age_ms` before the
    time that is asked for. It answers only for an action bound to the gaze, located in VIEW space.
    """

    def __init__(self, rate_hz=60, noise_deg=0.2, age_ms=8):
        super().__init__(NAME)
        self.gaze, self.noise_deg = Gaze(), noise_deg
        self._rate_hz, self._age_ns = rate_hz, age_ms * 1_000_000
        self._sample = (-1, None)
        self._noise = random.Random(0)
        self._actions, self._gaze_spaces, self._view_spaces = set(), set(), set()
        self._hooks = {n: getattr(xr, f"PFN_{n}")(getattr(self, m)) for n, m in HOOKED.items()}
        self._entries = (
            xr.PFN_xrGetInstanceProcAddr(self._find_function),
            xr.PFN_xrCreateApiLayerInstance(self._create_instance),
        )
        os.environ["XR_ENABLE_API_LAYERS"] += os.pathsep + NAME

    def negotiate_loader_api_layer_interface(self, loader_info, layer_name, request):
        request.layer_interface_version, request.layer_api_version = 1, xr.XR_CURRENT_API_VERSION
        request.get_instance_proc_addr, request.create_api_layer_instance = self._entries
        return xr.Result.SUCCESS

    def _create_instance(self, info, layers, instance):
        below = layers.contents.next_info.contents
        self._find_below = xr.PFN_xrGetInstanceProcAddr(_address(below.next_get_instance_proc_addr))
        remaining = xr.ApiLayerCreateInfo.from_buffer_copy(layers.contents)
        remaining.next_info = below.next
        result = below.next_create_api_layer_instance(info, ctypes.byref(remaining), instance)
        handle = xr.Instance.from_buffer_copy(ctypes.string_at(instance, 8))
        self._below = {name: self._function(handle, name) for name in (*HOOKED, "xrStringToPath")}
        return result

    def _function(self, instance, name):
        found = xr.PFN_xrVoidFunction()
        self._find_below(instance, name.encode(), ctypes.byref(found))
        return ctypes.cast(found, getattr(xr, f"PFN_{name}"))

    def _find_function(self, instance, name, found):
        if hook := self._hooks.get(name.decode()):
            ctypes.cast(found, ctypes.POINTER(ctypes.c_void_p))[0] = _address(hook)
            return 0
        return self._find_below(instance, name, found)

    def _system_properties(self, instance, system, properties):
        result = self._below["xrGetSystemProperties"](instance, system, properties)
        if eyes := _chained(properties, xr.SystemEyeGazeInteractionPropertiesEXT):
            eyes.supports_eye_gaze_interaction = True
        return result

    def _suggest_bindings(self, instance, suggested):
        path = xr.Path()
        self._below["xrStringToPath"](instance, GAZE_PATH, ctypes.byref(path))
        bindings = suggested.contents.suggested_bindings
        self._actions |= {_address(b.action) for b in bindings if b.binding == path.value}
        return self._below["xrSuggestInteractionProfileBindings"](instance, suggested)

    def _create_action_space(self, session, info, space):
        result = self._below["xrCreateActionSpace"](session, info, space)
        if _address(info.contents.action) in self._actions:
            self._gaze_spaces.add(_address(space.contents))
        return result

    def _create_reference_space(self, session, info, space):
        result = self._below["xrCreateReferenceSpace"](session, info, space)
        if int(info.contents.reference_space_type) == xr.ReferenceSpaceType.VIEW.value:
            self._view_spaces.add(_address(space.contents))
        return result

    def _locate_space(self, space, base, asked_ns, location):
        result = self._below["xrLocateSpace"](space, base, asked_ns, location)
        if _address(space) in self._gaze_spaces and _address(base) in self._view_spaces:
            orientation = self._measured()
            location.contents.location_flags = xr.SpaceLocationFlags(0b1111 if orientation else 0)
            location.contents.pose.orientation = xr.Quaternionf(*orientation or (0, 0, 0, 1))
            if stamp := _chained(location, xr.EyeGazeSampleTimeEXT):
                stamp.time = asked_ns - self._age_ns if self._age_ns else 0
        return result

    def _measured(self):
        count, gaze = int(time.perf_counter() * self._rate_hz), self.gaze
        if count != self._sample[0]:
            orientation = None
            if gaze is not None:
                x_deg, y_deg = (self._noise.gauss(angle, self.noise_deg) for angle in gaze)
                pitch = math.atan(math.tan(math.radians(y_deg)) * math.cos(math.radians(x_deg)))
                orientation = look_rotation(x_deg, math.degrees(pitch)).tolist()
            self._sample = (count, orientation)
        return self._sample[1]
