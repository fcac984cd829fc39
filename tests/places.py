"""Small scenes whose geometry the tests know."""

import numpy as np
from gltf_files import Gltf

from foveal.core.frame import Controls, Hand
from foveal.core.headset import EYE_HEIGHT_M
from foveal.core.scenery import Material
from foveal.geometry import Pose
from foveal.scenes.shapes import box, merge, moved

STANDING = Pose((0.0, EYE_HEIGHT_M, 0.0))
FLOOR = ((0, -0.2, 0), (30, 0.2, 30))
WALL = ((0, 0, -5), (8, 3, 0.02))
STARTS = "starts = [{at = [0, 0]}, {at = [10, 4], yaw_deg = 90}]"


def save_blocks(path, *blocks, yaw_deg=0):
    """A glTF file of closed boxes, each given by the point that it stands on and its size."""
    plain = Material()
    (mesh,) = merge(moved(box(*b, plain, underside=True), (0, 0, 0), yaw_deg) for b in blocks)
    return Gltf(mesh.positions[mesh.triangles].reshape(-1, 3)).save(path)


def yard(folder, settings=STARTS, blocks=(FLOOR, WALL), yaw_deg=0):
    """The path of a scene file for a 30 m floor, with a thin wall 5 m in front of its middle."""
    save_blocks(folder / "yard.glb", *blocks, yaw_deg=yaw_deg)
    path = folder / "yard.toml"
    path.write_text(f'environment = "yard.glb"\n{settings}', encoding="utf-8")
    return str(path)


def holding(pose, *buttons, side="right"):
    held = frozenset(buttons)
    return Controls(held=held, hands=(Hand(side, pose, pose, held),))


def clicking(button, pointer=None, held=False):
    return Controls(frozenset([button] * held), frozenset([button]), pointer=pointer)


def head_in(world, time_s=0.0, head=STANDING):
    return np.array((world.rig(time_s, head) @ head).position)
