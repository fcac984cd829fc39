"""A real OpenXR runtime without a headset: Monado, with a scripted head and controllers.

`.ci/monado` unpacks it. Its libraries are newer than the system's, so it and its clients start
through its own dynamic loader. Its remote driver binds every address, so it has a private network.
"""

import importlib.util
import math
import os
import platform
import re
import socket
import struct
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import platformdirs
from child import call_in_child
from netns import private_network
from xvfb import ending, virtual_screen, wait_for

ROOT = platformdirs.user_cache_path("foveal-tests") / "monado"
LIBRARIES = ROOT / "usr" / "lib" / f"{platform.machine()}-linux-gnu"
LAYERS = Path(importlib.util.find_spec("xr").origin).parent / "api_layer" / "linux"
VALIDATION = "XR_APILAYER_LUNARG_core_validation"
EYE_PX = (480, 540)

# The remote driver's one packet: a header, two views, the head and two controllers.
PACKET_BYTES = 376
VIEWS, HEAD, OWN_VIEWS, HANDS = (8, 56), 104, 132, {"left": 136, "right": 256}


def compositor_eyes(screen):
    """What the headset shows to each eye, as (540, 480, 3) bytes. It is black at first."""
    width, height = EYE_PX
    pixels = screen.picture()[:height]
    return pixels[:, :width], pixels[:, width : 2 * width]


def validation_messages(output):
    """What Khronos' layer or Monado found wrong, in a client's output."""
    assert "Core Validation Layer is initialized" in output
    return re.findall(r".*(?:VALID_(?!DEBUG)|XR_ERROR).*", output)


class Rig:
    """Moves the head and the Index controllers. Monado takes one rig at a time."""

    def __init__(self):
        self._socket = socket.create_connection(("127.0.0.1", 4242))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        with self._socket.makefile("rb") as stream:
            stream.read(PACKET_BYTES)  # the state after a reset comes before the present one
            self._state = bytearray(b"mndrmt3\0" + stream.read(PACKET_BYTES)[8:])

    def head(self, pose):
        self._put("7f", HEAD, *pose.orientation, *pose.position)
        self._send()

    def eyes(self, eyes):
        """Replace Monado's own optics with those of two `Eye`s."""
        for start, eye in zip(VIEWS, eyes, strict=True):
            edges = map(math.atan, (eye.fov.left, eye.fov.right, eye.fov.up, eye.fov.down))
            self._put("11f", start, *edges, *eye.pose.orientation, *eye.pose.position)
        self._put("?", OWN_VIEWS, True)
        self._send()

    def hand(
        self, side, pose=None, *, trigger=False, stick=(0, 0), stick_click=False, a=False, b=False
    ):
        """Set all of a controller's buttons, and move it if a pose is given."""
        start = HANDS[side]
        if pose:
            self._put("7f", start, *pose.orientation, *pose.position)
        self._put("f8x2f", start + 72, trigger, *stick)
        self._put("?2x?x?x?x?", start + 105, True, a, b, trigger, stick_click)
        self._send()

    def close(self):
        self._socket.close()

    def _put(self, layout, start, *values):
        struct.pack_into("<" + layout, self._state, start, *values)

    def _send(self):
        self._socket.sendall(self._state)


class Monado:
    """The running service. Clients have Khronos' validation on, which prints to their output."""

    def __init__(self, screen, inside, folder):
        self.screen = screen
        self._inside = inside
        folders = [LIBRARIES / name for name in ("", "..", "blas", "lapack", "pulseaudio")]
        search = os.pathsep.join(map(str, [*folders, LAYERS]))
        self._loader = (next(LIBRARIES.glob("ld-linux*")), "--library-path", search)
        self.python = (*self._loader, sys.executable)
        self.environment = screen.environment() | {
            "XDG_RUNTIME_DIR": str(folder),
            "XDG_CONFIG_HOME": str(folder),
            "XR_RUNTIME_JSON": str(ROOT / "usr/share/openxr/1/openxr_monado.json"),
            "XR_ENABLE_API_LAYERS": VALIDATION,
            "XR_CORE_VALIDATION_EXPORT_TYPE": "text",
            "VK_DRIVER_FILES": str(next(ROOT.glob("usr/share/vulkan/icd.d/lvp_icd*.json"))),
            "LIBGL_ALWAYS_SOFTWARE": "1",
        }
        self.service = None

    def call(self, function, *args):
        """As `call_in_child`, in a client. There, `Rig()` and `Screen()` reach this Monado."""
        options = {"python": self.python, "env": self.environment}
        return self._inside(call_in_child, function, *args, **options)

    def foveal(self, *arguments):
        """Start the command line, for a `with` block. Its output is piped, as text."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return self._start(sys.executable, "-m", "foveal", *arguments, **pipes)

    def rig(self):
        """A `Rig` in this process, for a `with` block."""
        return closing(self._inside(Rig))

    def _start(self, *command, env=None, **pipes):
        words = [*map(str, (*self._loader, *command))]
        env = self.environment | (env or {})
        return ending(self._inside(subprocess.Popen, words, env=env, **pipes))


@contextmanager
def running_monado(missing):
    """Gives a new `Monado`."""
    if not (ROOT / "ready").exists():
        missing("needs Monado: run .ci/monado")
    with ExitStack() as stack:
        # A socket's path is limited to 108 bytes, which pytest's own folders can exceed.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        screen = stack.enter_context(virtual_screen(missing))
        monado = Monado(screen, stack.enter_context(private_network(missing)), folder)
        log = stack.enter_context((folder / "log").open("w"))
        settings = {
            "P_OVERRIDE_ACTIVE_CONFIG": "remote",
            "U_PACING_APP_USE_MIN_FRAME_PERIOD": "1",  # or a slow client is slowed further
            "XRT_NO_STDIN": "1",
            "XRT_COMPOSITOR_FORCE_XCB": "1",
            "XRT_COMPOSITOR_COMPUTE": "0",
            "XRT_COMPOSITOR_SCALE_PERCENTAGE": "50",
        }
        service = monado._start(
            ROOT / "usr/bin/monado-service", env=settings, stdout=log, stderr=log
        )
        monado.service = stack.enter_context(service)

        def listening():
            assert monado.service.poll() is None, (folder / "log").read_text()
            return (folder / "monado_comp_ipc").exists()

        wait_for(listening, "Monado")
        yield monado
