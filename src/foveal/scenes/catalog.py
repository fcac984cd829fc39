"""Finds scenes by name or file, and builds each only once."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from foveal.core.errors import FovealError, unknown
from foveal.core.toml import read_toml
from foveal.scenes import cache
from foveal.scenes.gltf.document import source_files
from foveal.scenes.scene import Scene
from foveal.scenes.settings import SceneSettings

log = logging.getLogger(__name__)

PACKAGE = Path(__file__).parent
FILES = PACKAGE / "files"
GLTF_SUFFIXES = (".glb", ".gltf")


def _digest(files: Iterable[Path], text: str = "") -> str:
    digest = hashlib.sha256(text.encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:24]


# Taken on import, so that it describes the code that is running.
_SHARED = (PACKAGE.parent / "geometry.py", PACKAGE.parent / "core" / "scenery.py")
GENERATOR = _digest([*sorted(PACKAGE.rglob("*.py"), key=Path.as_posix), *_SHARED])


def scene_names() -> list[str]:
    """The built-in scenes."""
    return sorted(path.stem for path in FILES.glob("*.toml"))


def _settings(path: Path) -> SceneSettings:
    """A file's settings, with the starts and light of its built-in world where it gives none."""
    if path.suffix.lower() in GLTF_SUFFIXES:
        return SceneSettings(environment=path.name)
    settings = read_toml(path, SceneSettings)
    if settings.world is None:
        return settings
    base = read_toml(FILES / f"{settings.world}.toml", SceneSettings)
    changed = {key: getattr(settings.light, key) for key in settings.light.model_fields_set}
    light = base.light.model_copy(update=changed)
    return settings.model_copy(update={"starts": settings.starts or base.starts, "light": light})


def _find(name_or_path: str) -> Path:
    if name_or_path in scene_names():
        return FILES / f"{name_or_path}.toml"
    path = Path(name_or_path).expanduser()
    if not path.suffix:
        raise unknown("scene", name_or_path, [*scene_names(), "a .toml, .glb or .gltf file"])
    if path.suffix.lower() not in (".toml", *GLTF_SUFFIXES):
        raise FovealError(f"{path} is not a scene. Give a .toml file, or export as .glb or .gltf.")
    if not path.is_file():
        raise FovealError(f"There is no scene file {path}. Check the path.")
    return path.resolve()


def _models(settings: SceneSettings, path: Path) -> list[Path]:
    """Every glTF file that the scene reads, with its buffers and textures."""
    files = []
    for name in filter(None, [settings.environment, *(herd.model for herd in settings.herds)]):
        if not (path.parent / name).is_file():
            raise FovealError(
                f"{path} names the model '{name}', but there is no {path.parent / name}. "
                "Give its path from the scene file's folder."
            )
        files += source_files(path.parent / name)
    return files


def load_scene(name_or_path: str, seed: int = 0) -> Scene:
    """A built-in scene, a scene file or a bare glTF file. Raises `FovealError` for a bad one."""
    path = _find(name_or_path)
    settings = _settings(path)
    digest = _digest(_models(settings, path), f"{GENERATOR} {seed} {settings.model_dump_json()}")
    scene: Scene | None = cache.fetch(digest)
    if scene is None:
        from foveal.scenes.assembly import assemble

        log.info("Building the scene %s; next time it comes from the cache.", path.stem)
        scene = assemble(settings, path, seed, digest)
        cache.store(digest, scene)
    return replace(scene, name=name_or_path if name_or_path in scene_names() else str(path))
