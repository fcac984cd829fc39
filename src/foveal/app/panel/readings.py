"""The panel's measurements: frame times, the tracker, the error and the saliency map."""

from imgui_bundle import ImVec4, imgui

from foveal.app.displays.window import Window
from foveal.app.loop import App
from foveal.app.panel.history import History, Trace
from foveal.app.panel.toolkit import ACCENT, ALARM, GAZE, TEXT, Pictures, fact, note, section
from foveal.core.observation import SALIENCY_FIELD_DEG
from foveal.render.context import SAMPLES
from foveal.stage.stage import Stage

ERROR_TOP_DEG = 30.0


def _plot(name: str, trace: Trace, top: float, unit: str, color: ImVec4) -> None:
    imgui.push_style_color(imgui.Col_.plot_lines, color)
    em = imgui.get_font_size()
    values = trace.values[: max(1, trace.count)]
    imgui.plot_lines(f"##{name}", values, trace.start % len(values), None, 0, top, (-1, 2.8 * em))
    imgui.pop_style_color()
    corner, faint = imgui.get_item_rect_min(), imgui.get_color_u32(imgui.Col_.text, 0.45)
    imgui.get_window_draw_list().add_text((corner.x + em / 3, corner.y), faint, f"{top:.0f}{unit}")


def frames(app: App, history: History, window: Window) -> None:
    """Asks the GPU for its times only while they are shown."""
    if not section("Frames"):
        return
    frame_ms = history.frame_ms.lately()
    fact("Frame time", f"{frame_ms:.1f} ms, {1000 / frame_ms if frame_ms else 0:.0f} a second")
    _plot("frames", history.frame_ms, 10 * (frame_ms // 4 + 1), " ms", ACCENT)
    fact("Missed", f"{window.missed} at {app.display.headset.refresh_hz:.0f} Hz")
    width, height = window.frames[-1].eyes[0].size
    lowered = app.display.samples < SAMPLES
    quality = "lowered for speed" if lowered else f"{SAMPLES}× antialiasing"
    fact("Eye", f"{width}×{height}, {quality}", GAZE if lowered else TEXT)
    meters = app.renderer.meters
    meters.enabled = imgui.tree_node("GPU time")
    if meters.enabled:
        for name, time_ms in meters.gpu_ms.items():
            fact(f"{time_ms:.2f} ms", name)
        imgui.tree_pop()


def tracker(stage: Stage, history: History, pictures: Pictures) -> None:
    """How the source of gaze is doing. It says nothing of the condition."""
    if source := stage.tracker:
        fact("Tracker", ": ".join(filter(None, (source.name, getattr(source, "state", "")))))
    if rates := history.gaze_rates():
        fact("Samples", f"{rates[0]:.0f} Hz, {rates[1]:.0%} valid")
    elif source:
        fact("Samples", "none are arriving", ALARM)
    crops = getattr(source, "pictures", {})
    room, gap = imgui.get_content_region_avail().x, imgui.get_style().item_spacing.x
    for index, (title, crop) in enumerate(crops.items()):
        if index:
            imgui.same_line()
        pictures.show(title, crop, (room + gap) / len(crops) - gap)


def gaze(stage: Stage, history: History, pictures: Pictures) -> None:
    if not (stage.tracker or history.error_deg.count) or not section("Gaze"):
        return
    tracker(stage, history, pictures)
    if state := getattr(stage.predictor, "gaze_state", ""):
        fact("Fovea", state, ALARM if state == "lost" else TEXT)
    if history.error_deg.count:
        fact("Error", f"{history.error_deg.mean():.1f}° from fovea to gaze")
        _plot("error", history.error_deg, ERROR_TOP_DEG, "°", GAZE)


def saliency(stage: Stage, history: History, pictures: Pictures) -> None:
    if history.saliency is None or not (stage.wants_saliency or stage.playback):
        return
    if section("Saliency"):
        pictures.show("Saliency", history.saliency, 7 * imgui.get_font_size())
        imgui.same_line()
        note(f"The central ±{SALIENCY_FIELD_DEG:.0f}°, as predictors and recordings get it.")
