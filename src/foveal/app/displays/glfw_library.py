"""The copy of GLFW that Dear ImGui is linked to. With another, the panel would crash."""

import imgui_bundle  # noqa: F401  # tells glfw which library to load, so it has to come first

# isort: split
import glfw

__all__ = ["glfw"]
