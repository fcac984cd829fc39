"""Compiles the GLSL files, once for each set of switches."""

import re
from importlib.resources import files
from typing import Any

import moderngl

from foveal.render.context import GL_VERSION

VIEW_BLOCK, LIGHT_BLOCK = 0, 1
UNITS = {
    "albedo_map": 0,
    "detail_map": 1,
    "noise_map": 2,
    "fixed_shadows": 3,
    "mover_shadows": 4,
    "palette": 5,
    "layer": 6,
    "lettering": 6,
}


def _source(name: str) -> str:
    text = files("foveal").joinpath("shaders", name).read_text(encoding="utf-8")
    return re.sub(r'#include "(.+)"', lambda match: _source(match[1]), text)


def _with_switches(name: str, switches: dict[str, int]) -> str:
    text = _source(name)
    # Strict compilers refuse an undefined name in #if.
    values = dict.fromkeys(re.findall(r"#if !?(\w+)", text), 0) | switches
    defines = "".join(f"#define {switch} {int(value)}\n" for switch, value in values.items())
    return f"#version {GL_VERSION} core\n{defines}{text}"


class _Unused:
    value: Any = None


def uniform(program: moderngl.Program, name: str) -> Any:
    """A uniform to set by `.value`, even if the compiler has dropped it."""
    return program.get(name, _Unused())


class Programs:
    """The programs of one context, with their samplers and blocks bound."""

    def __init__(self, gl: moderngl.Context) -> None:
        self.gl = gl
        self._compiled: dict[Any, moderngl.Program] = {}
        self._bare: dict[moderngl.Program, moderngl.VertexArray] = {}

    def get(self, vertex: str, fragment: str, **switches: int) -> moderngl.Program:
        key = (vertex, fragment, *switches.items())
        if key not in self._compiled:
            program = self._compiled[key] = self.gl.program(
                _with_switches(f"{vertex}.vert", switches),
                _with_switches(f"{fragment}.frag", switches),
            )
            for name, unit in UNITS.items():
                uniform(program, name).value = unit
            uniform(program, "View").binding = VIEW_BLOCK
            uniform(program, "Light").binding = LIGHT_BLOCK
        return self._compiled[key]

    def bare(self, program: moderngl.Program) -> moderngl.VertexArray:
        """A vertex array for a program that makes its own vertices."""
        if program not in self._bare:
            self._bare[program] = self.gl.vertex_array(program, [])
        return self._bare[program]

    def release(self) -> None:
        for array in self._bare.values():
            array.release()
        for program in self._compiled.values():
            program.release()
