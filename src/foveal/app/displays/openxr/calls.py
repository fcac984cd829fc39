"""OpenXR's C functions.

pyopenxr's wrappers raise on some success codes, build new structures for each call, and give only
the counts of a visibility mask, so Foveal uses its types and calls the functions directly.
"""

import ctypes
import struct
from typing import Any

import xr

from foveal.core.errors import FovealError
from foveal.geometry import Pose

STEREO = xr.ViewConfigurationType.PRIMARY_STEREO
ORIENTATION_VALID = xr.SpaceLocationFlags.ORIENTATION_VALID_BIT.value
POSITION_VALID = xr.SpaceLocationFlags.POSITION_VALID_BIT.value
TRACKED = ORIENTATION_VALID | xr.SpaceLocationFlags.ORIENTATION_TRACKED_BIT.value
POSE = struct.Struct("7f")

LOST = (
    "The OpenXR runtime has stopped or lost the headset. Anything recorded so far is saved. "
    "Check the headset's cables, start the runtime again, and then Foveal."
)
_NAMES = {result.value: result.name for result in xr.Result}


class XrCallError(FovealError):
    """A call that failed. `result` is its code's name, such as "ERROR_SESSION_LOST"."""

    def __init__(self, call: str, code: int) -> None:
        self.result = _NAMES.get(code, str(code))
        failed = f"{call} failed with XR_{self.result}"
        if self.result in ("ERROR_INSTANCE_LOST", "ERROR_SESSION_LOST"):
            super().__init__(f"{LOST} ({failed}.)")
        else:
            super().__init__(
                f"OpenXR's {failed}. Restart the runtime; if it recurs, run 'foveal doctor'."
            )


class Calls:
    """An instance's functions as attributes. Errors raise `XrCallError`; success codes return."""

    def __init__(self, instance: Any = None) -> None:
        self._instance = instance

    def __getattr__(self, name: str) -> Any:
        def check(code: int, *_: object) -> int:
            if code < 0:
                raise XrCallError(name, code)
            return code

        address = xr.PFN_xrVoidFunction()
        check(xr.raw_functions.xrGetInstanceProcAddr(self._instance, name.encode(), address))
        function = ctypes.cast(address, getattr(xr, f"PFN_{name}"))
        function.errcheck = check
        setattr(self, name, function)
        return function


def fetched(output: Any, call: Any, *arguments: Any) -> Any:
    """`output`, filled in by a call that takes it last."""
    call(*arguments, output)
    return output


def listed(kind: Any, call: Any, *arguments: Any) -> Any:
    """The array of `kind` from a function that is called once for the count and once to fill."""
    count = ctypes.c_uint32()
    call(*arguments, 0, count, None)
    items = (kind * count.value)(*(kind() for _ in range(count.value)))
    call(*arguments, count, count, ctypes.cast(items, call.argtypes[-1]))
    return items


def read_pose(posef: Any) -> Pose:
    x, y, z, w, *position = POSE.unpack_from(posef)
    return Pose((position[0], position[1], position[2]), (x, y, z, w))
