"""The operator's panel. It and its overlays are drawn in the window only, never in a headset."""

from foveal.app.loop import App


def attach_panel(app: App) -> None:
    """Give the display's window a panel, which lasts until the window closes."""
    if window := getattr(app.display, "window", None):
        from foveal.app.panel.panel import Panel

        window.panel = Panel(app, window).draw
