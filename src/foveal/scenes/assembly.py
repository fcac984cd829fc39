"""Builds a scene from its settings."""

import importlib
import math
from pathlib import Path

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.scenery import MAX_LAMPS, Instances, Lamp, Lighting, Scenery
from foveal.geometry import Array, Pose, Vector, look_rotation
from foveal.scenes import imported
from foveal.scenes.animals.builtin import make_species
from foveal.scenes.animals.herd import Herd, Herds
from foveal.scenes.animals.species import Species
from foveal.scenes.game import TARGET_RADIUS_M
from foveal.scenes.gltf.rigged import load_species
from foveal.scenes.ground import Ground
from foveal.scenes.layout import Layout
from foveal.scenes.scene import Game, Gear, Scene, Start
from foveal.scenes.settings import (
    GameSettings,
    HerdSettings,
    LightSettings,
    SceneSettings,
    StartSettings,
)
from foveal.scenes.shapes import linear, stack
from foveal.scenes.solids import REACH_M
from foveal.scenes.survey import survey
from foveal.scenes.teleport import ROOM_M
from foveal.scenes.worlds import gear

START_ROOM_M = 1.0
VISTA_M = (0, 3.5, 7)


def assemble(settings: SceneSettings, path: Path, seed: int, digest: str) -> Scene:
    """The scene of the file at `path`; a `FovealError` names that file."""
    try:
        return _assemble(settings, path.parent, seed, digest)
    except FovealError as error:
        if str(path) in str(error):
            raise
        raise FovealError(f"In {path}: {error}") from None


def _assemble(settings: SceneSettings, folder: Path, seed: int, digest: str) -> Scene:
    views = [Pose.looking((s.at[0], 0, s.at[1]), s.yaw_deg) for s in settings.starts]
    vistas = [view.apply((0, 0, -ahead_m))[::2] for view in views for ahead_m in VISTA_M]
    homes = [herd.home for herd in settings.herds if herd.home]
    layout = Layout(np.random.default_rng(seed), np.reshape(vistas + homes, (-1, 2)))
    if settings.environment:
        proposed = imported.build(layout, folder / settings.environment, settings.scale)
        ground, solids = survey(layout)
        starts = settings.starts or proposed or imported.find_starts(ground)
    else:
        importlib.import_module(f"foveal.scenes.worlds.{settings.world}").build(layout)
        ground, solids = survey(layout)
        starts = settings.starts
    spots = np.array([start.at for start in starts])
    _check_starts(starts, ground)
    ground = ground.reachable(spots)
    pasture = ground.without(spots, START_ROOM_M)
    fixed = Instances.join(layout.groups)
    game = _game(settings.game, layout, pasture) if settings.game else None
    if game:
        pasture = pasture.without(game.targets.rows[:, [0, 2]], TARGET_RADIUS_M)
    herds = _herds(settings.herds, folder, layout, starts[0].at)
    Herds(herds, pasture, seed)  # A herd with no room is refused now, and not in mid-study.
    own = Gear(*map(layout.register, (gear.controller(), gear.sword(), gear.bead(), gear.ring())))
    x0, z0, x1, z1 = layout.bounds
    low_m, high_m = float(solids.floor_m.min()), float(solids.floor_m.max())
    box = (x0 - 4, low_m - 1, z0 - 4), (x1 + 4, high_m + REACH_M, z1 + 4)
    scenery = Scenery(tuple(layout.models), fixed, _lighting(settings.light, layout.lamps), box)
    places = tuple(Start(solids.footing(*start.at), start.yaw_deg) for start in starts)
    return Scene(
        "", seed, digest, scenery, places, ground, pasture, solids, herds, own, game, layout.motion
    )


def _check_starts(starts: tuple[StartSettings, ...], ground: Ground) -> None:
    for number, start in enumerate(starts, 1):
        if ground.room_m(*start.at) < ROOM_M:
            spots = ground.open_spots(2 * ROOM_M).tolist()
            remedy = "The scene has none: check its scale, and that its floor faces up."
            if spots:
                x, z = min(spots, key=lambda spot: math.dist(spot, start.at))
                remedy = f"The nearest is at [{x:.1f}, {z:.1f}]."
            raise FovealError(
                f"start {number} at {list(start.at)} is not on walkable ground. {remedy}"
            )


def _species(herd: HerdSettings, folder: Path) -> Species:
    if herd.model is None:
        return make_species(str(herd.species))
    clips = herd.model_dump(
        include={"height_m", "facing", "walk", "idle", "graze"}, exclude_none=True
    )
    return load_species(folder / herd.model, **clips)


def _herds(
    herds: tuple[HerdSettings, ...], folder: Path, layout: Layout, start: tuple[float, float]
) -> tuple[Herd, ...]:
    kinds: dict[str, Species] = {}
    made = []
    for herd in herds:
        kind = herd.model_dump_json(exclude={"count", "home", "range_m", "speed"})
        species = kinds[kind] = kinds.get(kind) or _species(herd, folder)
        index = layout.register(species.model)
        made.append(Herd(species, index, herd.count, herd.home or start, herd.range_m, herd.speed))
    return tuple(made)


def _game(settings: GameSettings, layout: Layout, ground: Ground) -> Game:
    count, rng = settings.chests + settings.boxes, layout.rng
    free, spots = ground.open_spots(2 * TARGET_RADIUS_M), np.zeros((count, 2))
    free = rng.permutation(free)[: 20 * count]
    for target in range(count):
        if not len(free):
            raise FovealError(
                f"there is room for {target} of the {count} chests and boxes. Use fewer."
            )
        spots[target] = free[0]
        free = free[np.hypot(*(free - free[0]).T) > 3 * TARGET_RADIUS_M]
    kinds = [layout.register(gear.chest()), layout.register(gear.crate())]
    x, z = spots.T
    targets = Instances.place(
        np.repeat(kinds, [settings.chests, settings.boxes]),
        stack(x, ground.sample(ground.height_m, x, z) - 0.03, z),
        look_rotation(rng.uniform(0, 360, count)),
        tints=rng.uniform(0.8, 1.1, (count, 1)),
    )
    return Game(settings.seconds, targets)


def _lighting(light: LightSettings, built_in: list[Lamp]) -> Lighting:
    def color(text: str, strength: float = 1.0) -> Vector:
        values: Array = linear(text) * strength
        return tuple(values.tolist())

    added = [Lamp(lamp.at, color(lamp.color, lamp.strength), lamp.range_m) for lamp in light.lamps]
    if len(built_in) + len(added) > MAX_LAMPS:
        room = MAX_LAMPS - len(built_in)
        raise FovealError(
            f"this world has room for {room} more lamps, not {len(added)}. Use fewer."
        )
    return Lighting(
        Pose.looking((0, 0, 0), light.sun_yaw_deg, light.sun_elevation_deg).forward(),
        color(light.sun_color, light.sun_strength),
        ambient_up=color(light.sky_light),
        ambient_down=color(light.ground_light),
        zenith=color(light.zenith),
        horizon=color(light.horizon),
        haze_m=light.haze_m,
        clouds=light.clouds,
        lamps=(*built_in, *added),
    )
