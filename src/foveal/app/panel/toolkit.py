"""Dear ImGui in Foveal's window, with its look and the widgets that the sections share."""

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files

import moderngl
from imgui_bundle import ImVec4, imgui

from foveal.app.displays.window import Window
from foveal.core.errors import FovealError
from foveal.geometry import Array
from foveal.stage.console import Console

FONT_PX = 15
LABEL_EM = 6.2

TEXT = ImVec4(0.90, 0.92, 0.94, 1)
DIM = ImVec4(0.58, 0.63, 0.69, 1)
ACCENT = ImVec4(0.30, 0.80, 0.85, 1)  # the fovea and the prediction
GAZE = ImVec4(1.00, 0.62, 0.20, 1)
ALARM = ImVec4(1.00, 0.42, 0.40, 1)

_COLORS = {
    (0.90, 0.92, 0.94): "text",
    (0.085, 0.095, 0.115): "window_bg scrollbar_bg",
    (0.13, 0.145, 0.175): "popup_bg header separator border",
    (0.165, 0.185, 0.22): "frame_bg",
    (0.20, 0.25, 0.30): "button frame_bg_hovered frame_bg_active header_hovered scrollbar_grab",
    (0.17, 0.42, 0.47): "button_hovered button_active header_active slider_grab plot_histogram",
    (0.30, 0.80, 0.85): "check_mark slider_grab_active plot_lines",
}


class Toolkit:
    """Widgets go between `begin` and `end`. Their sizes are in the cursor's units."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._context = imgui.create_context()
        self._scale = 0.0
        io = imgui.get_io()
        io.set_ini_filename("")
        io.config_flags |= imgui.ConfigFlags_.no_mouse_cursor_change
        font = files("imgui_bundle") / "assets" / "fonts" / "Roboto" / "Roboto-Regular.ttf"
        io.fonts.add_font_from_file_ttf(str(font), FONT_PX)
        imgui.backends.glfw_init_for_opengl(ctypes.addressof(window.handle.contents), True)
        imgui.backends.opengl3_init("#version 410")
        window.cleanup.callback(self._close)

    def begin(self) -> None:
        window = self._window
        if (scale := window.scale / window.density) != self._scale:
            self._scale = scale
            _restyle(scale)
        imgui.backends.opengl3_new_frame()
        imgui.backends.glfw_new_frame()
        io = imgui.get_io()
        if window.inputs.captured:  # the hidden cursor would wander over the widgets
            io.clear_events_queue()
            io.clear_input_mouse()
        imgui.new_frame()
        window.inputs.typing = io.want_text_input

    def end(self) -> None:
        imgui.render()
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())

    def _close(self) -> None:
        imgui.backends.opengl3_shutdown()
        imgui.backends.glfw_shutdown()
        imgui.destroy_context(self._context)


def _restyle(scale: float) -> None:
    style = imgui.get_style()
    style.font_scale_dpi = scale
    style.window_border_size = 0
    style.window_padding = imgui.ImVec2(12 * scale, 10 * scale)
    style.frame_padding = imgui.ImVec2(7 * scale, 3 * scale)
    style.item_spacing = imgui.ImVec2(8 * scale, 5 * scale)
    style.frame_rounding = style.grab_rounding = style.popup_rounding = 4 * scale
    style.scrollbar_size = 10 * scale
    for color, names in _COLORS.items():
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), ImVec4(*color, 1))


@contextmanager
def reported(console: Console) -> Iterator[None]:
    """A wish of the operator's that cannot be met becomes a notice, and the run goes on."""
    try:
        yield
    except (FovealError, OSError) as error:
        console.tell(str(error))


def section(title: str, opened: bool = True) -> bool:
    """A heading; true while its part is unfolded."""
    return imgui.collapsing_header(title, imgui.TreeNodeFlags_.default_open if opened else 0)


def note(text: str, color: ImVec4 = DIM) -> None:
    imgui.push_style_color(imgui.Col_.text, color)
    imgui.text_wrapped(text)
    imgui.pop_style_color()


def labelled(label: str) -> str:
    """Begin a row with a label; gives the ID for the widget that fills the rest."""
    imgui.align_text_to_frame_padding()
    imgui.text_colored(DIM, label)
    imgui.same_line(LABEL_EM * imgui.get_font_size())
    imgui.set_next_item_width(-1)
    return f"##{label}"


def fact(label: str, value: str, color: ImVec4 = TEXT) -> None:
    imgui.text_colored(DIM, label)
    imgui.same_line(LABEL_EM * imgui.get_font_size())
    note(value, color)


def choice(label: str, current: str, names: Iterable[str]) -> str | None:
    """The name that was just picked from a list, which is read only while it is open."""
    picked = None
    if imgui.begin_combo(labelled(label), current, imgui.ComboFlags_.height_large):
        for name in names:
            if imgui.selectable(name, name == current)[0]:
                picked = name
        imgui.end_combo()
    return picked


def slider(label: str, value: float, low: float, high: float, shown: str) -> float | None:
    """The new value, while it is being changed."""
    flags = imgui.SliderFlags_.always_clamp
    changed, value = imgui.slider_float(labelled(label), value, low, high, shown, flags)
    return round(value, 3) if changed else None


class Pictures:
    """Keeps a texture for each title, and uploads only a picture that is a new array."""

    def __init__(self, gl: moderngl.Context) -> None:
        self._gl = gl
        self._kept: dict[str, tuple[Array, moderngl.Texture]] = {}

    def show(self, title: str, rgb: Array, width: float) -> None:
        """Draw (h, w, 3) bytes, top row first, that wide."""
        before, texture = self._kept.get(title, (None, None))
        if texture is None or before is not rgb:
            if texture:
                texture.release()
            texture = self._gl.texture(rgb.shape[1::-1], 3, rgb.tobytes())
            texture.repeat_x = texture.repeat_y = False
            texture.build_mipmaps()
            self._kept[title] = rgb, texture
        imgui.image(imgui.ImTextureRef(texture.glo), (width, width * rgb.shape[0] / rgb.shape[1]))
        imgui.set_item_tooltip(title)
