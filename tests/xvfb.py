"""A virtual X screen, with a mouse and a keyboard, for tests of real windows."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
from child import call_in_child
from PIL import ImageGrab

PATIENCE_S = 120
FOVEAL = (sys.executable, "-m", "foveal")


def wait_for(condition, what):
    """The first true value of `condition()`."""
    deadline_s = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


@contextmanager
def ending(process):
    """Gives the process, and makes sure that it does not outlive the block."""
    with process:
        try:
            yield process
        finally:
            process.kill()


class Screen:
    """An X screen by its name; by default that of this process."""

    def __init__(self, name=None):
        self.name = name or os.environ["DISPLAY"]

    def environment(self):
        return os.environ | {"DISPLAY": self.name}

    def start(self, *command):
        """Start a program on this screen, for a `with` block. Its output is piped, as text."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return ending(subprocess.Popen([*map(str, command)], env=self.environment(), **pipes))

    def call(self, function, *args):
        """As `call_in_child`, on this screen."""
        return call_in_child(function, *args, env=self.environment())

    def xdotool(self, *words):
        done = subprocess.run(
            ["xdotool", *map(str, words)], env=self.environment(), capture_output=True, text=True
        )
        return done.stdout

    def window(self, title="Foveal"):
        """Wait for a window, give it the keyboard, and return its id."""
        found = wait_for(lambda: self.xdotool("search", "--onlyvisible", "--name", title), title)
        window = found.split()[0]
        self.xdotool("windowfocus", window)
        return window

    def bounds(self, window):
        """A window's left, top, width and height."""
        lines = self.xdotool("getwindowgeometry", "--shell", window).split()
        values = dict(line.split("=") for line in lines)
        return tuple(int(values[key]) for key in ("X", "Y", "WIDTH", "HEIGHT"))

    def picture(self, window=None):
        """The screen, or a window's part of it, as (h, w, 3) bytes."""
        pixels = np.asarray(ImageGrab.grab(xdisplay=self.name))
        if window is None:
            return pixels
        left, top, width, height = self.bounds(window)
        return pixels[top : top + height, left : left + width]


@contextmanager
def virtual_screen(missing, size=(1280, 800)):
    """Gives a new `Screen`. It has no window manager."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        missing("needs Xvfb and xdotool")
    command = f"Xvfb -displayfd 1 -screen 0 {size[0]}x{size[1]}x24 -nolisten tcp -noreset".split()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            yield Screen(f":{int(server.stdout.readline())}")
        finally:
            server.terminate()
