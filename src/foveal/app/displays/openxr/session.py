"""A session's lifecycle, its spaces and its events."""

from collections.abc import Callable
from typing import Any

import xr

from foveal.app.displays.openxr.calls import LOST, STEREO, XrCallError, fetched, listed
from foveal.app.displays.openxr.runtime import Runtime
from foveal.core.errors import FovealError
from foveal.core.headset import EYE_HEIGHT_M

State, Kind, Reference = xr.SessionState, xr.StructureType, xr.ReferenceSpaceType


class Session:
    """`floor` is the tracking space and `view` the head's. Frames may be made while `running`.

    `on_recentre` is told when the tracking space jumps, and `on_new_mask` when a mask changes.
    """

    def __init__(self, runtime: Runtime, binding: Any, gpu: str) -> None:
        self.runtime, self.calls = runtime, runtime.calls
        instance, system = runtime.instance, runtime.system
        # Runtimes refuse a session unless this has been asked.
        self.calls.xrGetOpenGLGraphicsRequirementsKHR(
            instance, system, xr.GraphicsRequirementsOpenGLKHR()
        )
        info = xr.SessionCreateInfo(system_id=system, next=binding)
        try:
            self.handle = fetched(xr.Session(), self.calls.xrCreateSession, instance, info)
        except XrCallError as error:
            if error.result != "ERROR_GRAPHICS_DEVICE_INVALID":
                raise
            raise FovealError(
                f"{runtime.name} cannot use the GPU that Foveal draws with, {gpu}. Have Python use "
                "the GPU that the headset is plugged into: on Windows, add python.exe in Settings "
                "> Display > Graphics and choose High performance; on Linux, set DRI_PRIME=1, or "
                "__NV_PRIME_RENDER_OFFLOAD=1 and __GLX_VENDOR_LIBRARY_NAME=nvidia."
            ) from None
        self.view = self._space(Reference.VIEW)
        offered = listed(Reference.ctype(), self.calls.xrEnumerateReferenceSpaces, self.handle)
        # With no room set up, the origin is at the head, and the floor is taken to be below it.
        self._floor_kind = Reference.STAGE if Reference.STAGE.value in offered else Reference.LOCAL
        self.floor = self._space(
            self._floor_kind, EYE_HEIGHT_M * (self._floor_kind != Reference.STAGE)
        )
        self.state = State.UNKNOWN
        self.running = False
        self.on_recentre: Callable[[int], None] = lambda _: None
        self.on_new_mask: Callable[[], None] = lambda: None
        self._worn = True
        self._event = xr.EventDataBuffer()

    def _space(self, kind: Any, below_m: float = 0.0) -> Any:
        info = xr.ReferenceSpaceCreateInfo(kind, xr.Posef(position=xr.Vector3f(0, -below_m, 0)))
        return fetched(xr.Space(), self.calls.xrCreateReferenceSpace, self.handle, info)

    @property
    def focused(self) -> bool:
        """Some runtimes keep the focus on a headset that is off, and report only its absence."""
        return bool(self.state == State.FOCUSED and self._worn)

    def poll(self) -> bool:
        """Follow the runtime's events; false once it has ended the session."""
        event = self._event
        while not self.calls.xrPollEvent(self.runtime.instance, event):  # until EVENT_UNAVAILABLE
            match event.type:
                case Kind.EVENT_DATA_SESSION_STATE_CHANGED:
                    self._enter(State(xr.EventDataSessionStateChanged.from_buffer(event).state))
                case Kind.EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING:
                    change = xr.EventDataReferenceSpaceChangePending.from_buffer(event)
                    if change.reference_space_type == self._floor_kind:
                        self.on_recentre(change.change_time)
                case Kind.EVENT_DATA_VISIBILITY_MASK_CHANGED_KHR:
                    self.on_new_mask()
                case Kind.EVENT_DATA_USER_PRESENCE_CHANGED_EXT:
                    self._worn = xr.EventDataUserPresenceChangedEXT.from_buffer(
                        event
                    ).is_user_present
                case Kind.EVENT_DATA_INSTANCE_LOSS_PENDING:
                    raise FovealError(LOST)
            event.type, event.next = Kind.EVENT_DATA_BUFFER, None
        return bool(self.state != State.EXITING)

    def _enter(self, state: Any) -> None:
        self.state = state
        if state == State.READY:
            self.calls.xrBeginSession(self.handle, xr.SessionBeginInfo(STEREO))
            self.running = True
        elif state == State.STOPPING:
            self.running = False
            self.calls.xrEndSession(self.handle)
        elif state == State.LOSS_PENDING:
            raise FovealError(LOST)

    def close(self) -> None:
        """Also destroys the session's spaces and swapchains; it is allowed in any state."""
        self.calls.xrDestroySession(self.handle)
