"""Optional dependencies."""

import importlib.util

from foveal.core.errors import FovealError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise `FovealError` unless the modules of that extra are installed."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise FovealError(
                f"{purpose} needs {module}, which is not installed. "
                f'In Foveal\'s folder, run: pip install ".[{extra}]"'
            )
