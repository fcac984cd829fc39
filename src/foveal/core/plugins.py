"""Finds a class by name: built in, installed through an entry point, or in a user's own file."""

import hashlib
import importlib.util
import pkgutil
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from foveal.core.errors import FovealError, unknown

_IN_FILE = re.compile(r"(.+?\.py:\w+)(?::(.*))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Plugins:
    """The classes of one `kind`, such as "tracker".

    `built_in` maps names to `module:Class`, imported only when asked for. Other packages add names
    in the entry-point group `foveal.trackers` or `foveal.predictors`.
    """

    kind: str
    built_in: Mapping[str, str]

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.built_in, *self._installed()]))

    def split(self, spec: str) -> tuple[str, str]:
        """`NAME[:REST]` or `FILE.py:Class[:REST]` as the name and the rest, which may be empty."""
        name, _, rest = spec.strip().partition(":")
        in_file = None if name in self.built_in else _IN_FILE.fullmatch(spec.strip())
        return (in_file[1], in_file[2] or "") if in_file else (name, rest)

    def load(self, name: str) -> Any:
        """The class for a name from `split`; raises `FovealError` where there is none."""
        if name in self.built_in:
            return pkgutil.resolve_name(self.built_in[name])
        if _IN_FILE.fullmatch(name):
            path, _, attribute = name.rpartition(":")
            return self._from_file(Path(path).expanduser(), attribute)
        if name.lower().endswith(".py"):
            raise FovealError(f"Name the {self.kind}'s class too, as in {name}:MyClass.")
        installed = self._installed()
        if name not in installed:
            raise unknown(self.kind, name, self.names())
        try:
            return pkgutil.resolve_name(installed[name])
        except Exception as error:
            raise self._broken(installed[name], error) from error

    def _installed(self) -> dict[str, str]:
        return {point.name: point.value for point in entry_points(group=f"foveal.{self.kind}s")}

    def _from_file(self, path: Path, attribute: str) -> Any:
        if not path.is_file():
            raise FovealError(f"There is no {self.kind} file {path}. Check the path.")
        name = "foveal_plugin_" + hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]
        if name not in sys.modules:
            spec = importlib.util.spec_from_file_location(name, path)
            assert spec and spec.loader
            # Dataclasses look their module up while it runs.
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(module)
            except Exception as error:
                del sys.modules[name]
                raise self._broken(str(path), error) from error
        if not hasattr(sys.modules[name], attribute):
            raise FovealError(f"{path} has no class {attribute}. Check the name after the colon.")
        return getattr(sys.modules[name], attribute)

    def _broken(self, place: str, error: Exception) -> FovealError:
        return FovealError(
            f"The {self.kind} in {place} fails to load: {type(error).__name__}: {error}. "
            "Run it with Python to see where, and mend it."
        )
