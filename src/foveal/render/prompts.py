"""Draws text and fixation dots over the finished picture, at full resolution."""

import math
from collections import OrderedDict

import moderngl
import numpy as np

from foveal.core.headset import Eye
from foveal.core.prompt import Prompt
from foveal.render.lettering import letter
from foveal.render.programs import UNITS, Programs
from foveal.render.target import Target
from foveal.render.textures import upload_texture

DISTANCE_M = 2.0
NEUTRAL_SRGB, NEUTRAL_LINEAR = 0.4614, 0.18
_LINE_PX, _LETTER_PX, _MARGIN_PX = 1024, 48, 24
_TANGENT_PER_PX = 0.92 / _LINE_PX
"""Makes a full line 49° wide and letters 2.5° high: 18 pixels of a Vive."""
_CAPTION_TANGENT = -0.4


def show_neutral(target: Target) -> None:
    """Fill the target with 18% grey."""
    grey = NEUTRAL_LINEAR if target.linear else NEUTRAL_SRGB
    target.framebuffer.clear(grey, grey, grey, 1.0)


class PromptPass:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._cards: OrderedDict[str, moderngl.Texture] = OrderedDict()

    def draw(self, prompt: Prompt, eye: Eye, target: Target) -> None:
        if prompt.curtain:
            show_neutral(target)
        if not (prompt.text or prompt.caption or prompt.dots):
            return
        gl = self._programs.gl
        gl.enable_only(gl.BLEND)
        target.framebuffer.use()
        head_to_clip = (eye.fov.projection(0.1, 10) @ eye.pose.inverse().matrix()).T.ravel()

        def show(program: moderngl.Program, *placement: float) -> None:
            program["head_to_clip"] = head_to_clip.tolist()
            program["placement"] = [value * DISTANCE_M for value in placement]
            self._programs.bare(program).render(moderngl.TRIANGLE_STRIP, 4)

        room_x, room_y = min(-eye.fov.left, eye.fov.right), min(-eye.fov.down, eye.fov.up)
        for text, height in ((prompt.text, 0.0), (prompt.caption, _CAPTION_TANGENT)):
            if text.strip():
                card = self._card(text)
                card.use(UNITS["lettering"])
                half_x, half_y = (side * _TANGENT_PER_PX / 2 for side in card.size)
                fit = min(1.0, 0.95 * room_x / half_x, 0.95 * room_y / half_y)
                height = max(height, half_y * fit - 0.95 * room_y)
                program = self._programs.get("prompt", "prompt", TEXT=1, LINEAR=target.linear)
                show(program, half_x * fit, 0, 0, 0, half_y * fit, 0, 0, height, -1)
        for dot in prompt.dots:
            program = self._programs.get("prompt", "prompt", LINEAR=target.linear)
            program["dot_style"] = (*dot.color, float(dot.ring))
            # Square to the line of sight, so that the dot is as large wherever it is.
            x, y, z = dot.at.direction()
            half = 2 * math.tan(math.radians(dot.radius_deg)) / math.hypot(x, z)
            right, up = (-z, 0, x), (-x * y, x * x + z * z, -y * z)
            show(program, *(half * value for value in (*right, *up)), x, y, z)

    def release(self) -> None:
        while self._cards:
            self._cards.popitem()[1].release()

    def _card(self, text: str) -> moderngl.Texture:
        if text not in self._cards:
            if len(self._cards) >= 8:
                self._cards.popitem(last=False)[1].release()
            ink = letter(text, _LINE_PX, _LETTER_PX)
            inked = ink.max(axis=0) > 0
            blank = int(min(inked.argmax(), inked[::-1].argmax()))
            card = np.pad(ink[:, blank : _LINE_PX - blank], _MARGIN_PX)
            self._cards[text] = upload_texture(self._programs.gl, card, "clamp")
        self._cards.move_to_end(text)
        return self._cards[text]
