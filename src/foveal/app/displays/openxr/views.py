"""Where the head and eyes will be when a frame is shown, and what the lenses hide."""

import ctypes
import math
from typing import Any

import numpy as np
import xr

from foveal.app.displays.openxr.calls import ORIENTATION_VALID, POSITION_VALID, STEREO, read_pose
from foveal.app.displays.openxr.runtime import MASK
from foveal.app.displays.openxr.session import Session
from foveal.core.headset import STANDING, Eye
from foveal.geometry import Array, Fov, Pose

SAME_WITHIN = 1e-5  # metres, radians or quaternion components


class Views:
    """`head` and `eyes` keep their last values while tracking is lost. `eyes` is empty at first.

    The eyes are located relative to the head and stay the same objects until they really change,
    so that the renderer keeps what it has worked out for them.
    """

    def __init__(self, session: Session, size: tuple[int, int]) -> None:
        self.head = STANDING
        self.eyes: tuple[Eye, ...] = ()
        self._session, self._size = session, size
        self._location = xr.SpaceLocation()
        self._info = xr.ViewLocateInfo(STEREO, 0, session.view)
        self._state, self._count = xr.ViewState(), ctypes.c_uint32()
        self._views = (xr.View * 2)(xr.View(), xr.View())
        floats = np.frombuffer(self._views, np.float32).reshape(2, -1)
        self._optics = floats[:, xr.View.pose.offset // 4 :][:, :11]  # a pose, then four angles
        self.refresh()

    def refresh(self) -> None:
        """Make the eyes anew, with their masks, when they are next located."""
        self._known: Array = np.full_like(self._optics, np.inf)

    def locate(self, xr_ns: int) -> None:
        session, location = self._session, self._location
        session.calls.xrLocateSpace(session.view, session.floor, xr_ns, location)
        if location.location_flags & ORIENTATION_VALID:
            pose = read_pose(location.pose)
            placed = location.location_flags & POSITION_VALID
            self.head = pose if placed else Pose(self.head.position, pose.orientation)
        self._info.display_time = xr_ns
        session.calls.xrLocateViews(
            session.handle, self._info, self._state, 2, self._count, self._views
        )
        valid = self._state.view_state_flags & ORIENTATION_VALID
        if valid and np.abs(self._optics - self._known).max() > SAME_WITHIN:
            self._known = self._optics.copy()
            self.eyes = tuple(self._eye(index, view) for index, view in enumerate(self._views))

    def _eye(self, index: int, view: Any) -> Eye:
        fov = view.fov
        edges = (fov.angle_left, fov.angle_right, fov.angle_down, fov.angle_up)
        return Eye(read_pose(view.pose), Fov(*map(math.tan, edges)), self._size, self._mask(index))

    def _mask(self, index: int) -> Array | None:
        session = self._session
        if MASK not in session.runtime.extensions:
            return None
        hidden = xr.VisibilityMaskTypeKHR.HIDDEN_TRIANGLE_MESH.value
        mask = xr.VisibilityMaskKHR()
        session.calls.xrGetVisibilityMaskKHR(session.handle, STEREO.value, index, hidden, mask)
        if not mask.index_count_output:
            return None
        mask.vertices = vertices = (xr.Vector2f * mask.vertex_count_output)()
        mask.indices = indices = (ctypes.c_uint32 * mask.index_count_output)()
        mask.vertex_capacity_input, mask.index_capacity_input = len(vertices), len(indices)
        session.calls.xrGetVisibilityMaskKHR(session.handle, STEREO.value, index, hidden, mask)
        points = np.frombuffer(vertices, np.float32).reshape(-1, 2)
        return points[np.frombuffer(indices, np.uint32)].reshape(-1, 3, 2)
