"""Pictures of animals on a plain floor, for screenshot tests."""

import numpy as np

from foveal.core.foveation import foveation_preset
from foveal.core.headset import Eye
from foveal.core.scenery import Instances, Lighting, Material, Scenery
from foveal.core.shot import Shot
from foveal.geometry import Fov, Gaze, Pose, look_rotation, rotate
from foveal.render.still import render_stills
from foveal.scenes.shapes import model, quad


def shot(scenery, movers, target, distance_m, size, yaw_deg=0.0):
    """A view of `target` from a little above."""
    turned = Pose.looking((0, 0, 0), yaw_deg, -13)
    place = np.subtract(target, np.multiply(turned.forward(), distance_m))
    eyes = (Eye(Pose(), Fov.symmetric(22, size[0] / size[1]), size),)
    head = turned._replace(position=tuple(place.tolist()))
    return Shot(scenery, movers, 0.0, head, eyes, Gaze(), foveation_preset("off"))


def portraits(species, views, size=(200, 170)):
    """Side by side, a picture for each (pose, yaw in degrees)."""
    radius_m = species.model.radius_m
    lawn = quad((-99, 0, 99), (198, 0, 0), (0, 0, -198), Material(), colors=(0.26, 0.28, 0.21))
    box = tuple(np.outer((-2, 2), (radius_m,) * 3).tolist())
    models = (model("lawn", [lawn]), species.model)
    scenery = Scenery(models, Instances.place(0, (0, 0, 0)), Lighting(haze_m=1e5), box)
    shots = []
    for pose, yaw_deg in views:
        turn = look_rotation(yaw_deg)
        animal = Instances.place(1, (0, 0, 0), turn, joints=pose[None])
        target = rotate(turn, species.model.center) * (1, 0.9, 1)
        shots.append(shot(scenery, animal, target, 3.7 * radius_m, size))
    return np.hstack([eyes[0] for eyes in render_stills(shots)])


def stand_walk_graze(species):
    graze = species.rests[0]
    return [(species.stand, 130), (species.walk[8], 95), (graze[len(graze) // 3], 245)]
