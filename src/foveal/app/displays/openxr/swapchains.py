"""The runtime's images, as render targets, and the layer that hands them back."""

import ctypes
import math
from collections.abc import Iterable, Sequence

import moderngl
import xr

from foveal.app.displays.openxr.calls import POSE, fetched, listed
from foveal.app.displays.openxr.session import Session
from foveal.core.errors import FovealError
from foveal.core.headset import Eye
from foveal.geometry import Pose
from foveal.render.target import Target

# Best first. A runtime reads every format but the first as linear light, which bands in 8 bits.
FORMATS = {
    0x8C43: "GL_SRGB8_ALPHA8",
    0x881A: "GL_RGBA16F",
    0x805B: "GL_RGBA16",
    0x8059: "GL_RGB10_A2",
    0x8058: "GL_RGBA8",
}


def choose_format(offered: Iterable[int]) -> int:
    """The best of the runtime's formats."""
    available = set(offered)
    for code in FORMATS:
        if code in available:
            return code
    raise FovealError(
        f"The OpenXR runtime offers none of the formats {', '.join(FORMATS.values())}. "
        "Update the runtime and the GPU's driver."
    )


class Swapchains:
    """One for each eye. `layers` points to the projection layer, ready for `xrEndFrame`."""

    def __init__(self, session: Session, gl: moderngl.Context, size: tuple[int, int]) -> None:
        self._calls = calls = session.calls
        code = choose_format(
            listed(ctypes.c_int64, calls.xrEnumerateSwapchainFormats, session.handle)
        )
        self.format = FORMATS[code]
        usage = xr.SwapchainUsageFlags
        info = xr.SwapchainCreateInfo(
            usage_flags=usage.COLOR_ATTACHMENT_BIT | usage.SAMPLED_BIT | usage.TRANSFER_SRC_BIT,
            format=code,
            sample_count=1,
            width=size[0],
            height=size[1],
            face_count=1,
            array_size=1,
            mip_count=1,
        )
        self._chains = [
            fetched(xr.Swapchain(), calls.xrCreateSwapchain, session.handle, info) for _ in range(2)
        ]
        self._names = [
            [
                image.image
                for image in listed(
                    xr.SwapchainImageOpenGLKHR, calls.xrEnumerateSwapchainImages, chain
                )
            ]
            for chain in self._chains
        ]
        self._gl, self._size = gl, size
        self._targets: dict[int, Target] = {}
        whole = xr.Rect2Di(extent=xr.Extent2Di(*size))
        self._layer = xr.CompositionLayerProjection(
            space=session.floor,
            views=[
                xr.CompositionLayerProjectionView(sub_image=xr.SwapchainSubImage(chain, whole))
                for chain in self._chains
            ],
        )
        self.layers = [ctypes.pointer(self._layer)]
        self._views = list(self._layer.views)
        self._acquire, self._index = xr.SwapchainImageAcquireInfo(), ctypes.c_uint32()
        self._wait = xr.SwapchainImageWaitInfo(xr.INFINITE_DURATION)
        self._release = xr.SwapchainImageReleaseInfo()

    def acquire(self) -> list[int]:
        """Take this frame's textures from the runtime, and give their names."""
        names = []
        for chain, images in zip(self._chains, self._names, strict=True):
            self._calls.xrAcquireSwapchainImage(chain, self._acquire, self._index)
            self._calls.xrWaitSwapchainImage(chain, self._wait)
            names.append(images[self._index.value])
        return names

    def target(self, name: int) -> Target:
        """Made on first use, because an image may be touched only while it is acquired."""
        if name not in self._targets:
            texture = self._gl.external_texture(name, self._size, 4, 0, "f1")
            linear = "SRGB" not in self.format
            self._targets[name] = Target(texture, self._gl.framebuffer([texture]), linear)
        return self._targets[name]

    def release(self, head: Pose, eyes: Sequence[Eye]) -> None:
        """Give the textures back, with the very poses and fields that they were drawn from."""
        for chain, view, eye in zip(self._chains, self._views, eyes, strict=True):
            self._calls.xrReleaseSwapchainImage(chain, self._release)
            pose, fov = head @ eye.pose, view.fov
            POSE.pack_into(view.pose, 0, *pose.orientation, *pose.position)
            fov.angle_left, fov.angle_right, fov.angle_down, fov.angle_up = map(math.atan, eye.fov)
