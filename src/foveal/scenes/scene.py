"""A scene, ready to be entered: everything about it that does not change with time."""

from dataclasses import dataclass

from foveal.core.scenery import Instances, Scenery
from foveal.geometry import Vector
from foveal.scenes.animals.herd import Herd
from foveal.scenes.gltf.environment import Motion
from foveal.scenes.ground import Ground
from foveal.scenes.solids import Solids


@dataclass(frozen=True)
class Start:
    """A place on the ground, and how far right of -Z one faces there."""

    position: Vector
    yaw_deg: float


@dataclass(frozen=True)
class Gear:
    """Which of the scenery's models are the participant's own things."""

    controller: int
    sword: int
    bead: int
    ring: int


@dataclass(frozen=True, eq=False)
class Game:
    """`targets` are the chests and boxes; the animals count too."""

    seconds: float
    targets: Instances


@dataclass(frozen=True, eq=False)
class Scene:
    """`name` and `seed` load it again. `digest` changes with its files, seed or generator.

    People can stand on `ground`. Animals keep to `pasture`, which leaves out starts and targets.
    `motion` is the animated part of a glTF environment, and its place.
    """

    name: str
    seed: int
    digest: str
    scenery: Scenery
    starts: tuple[Start, ...]
    ground: Ground
    pasture: Ground
    solids: Solids
    herds: tuple[Herd, ...]
    gear: Gear
    game: Game | None
    motion: tuple[Motion, Instances] | None
