import json
from dataclasses import replace

import numpy as np
import pytest
from places import STANDING, clicking, head_in, holding, yard

from foveal.core.frame import Button, Controls
from foveal.core.headset import HEADSETS
from foveal.core.tick import Event
from foveal.geometry import Gaze, Pose
from foveal.scenes.catalog import load_scene
from foveal.scenes.world import ALLOWED, REFUSED, World

OFF_CENTRE = Pose((0.7, 1.65, -1.1))
DOWN_45 = Gaze(0, -45)


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return load_scene(yard(tmp_path_factory.mktemp("yard")))


@pytest.fixture
def world(scene):
    return World(scene, 0)


def test_keys_and_the_button_put_the_head_on_a_start_wherever_it_is_in_the_room(world):
    visited = []
    for time_s, button in enumerate([Button.TWO, Button.NEXT_START, Button.NEXT_START, Button.ONE]):
        (action,) = world.control(time_s, OFF_CENTRE, clicking(button))
        visited.append((action.details["start"], *head_in(world, time_s, OFF_CENTRE)))
    np.testing.assert_allclose(visited, [(1, 10, 1.65, 4), (0, 0, 1.65, 0)] * 2, atol=1e-5)
    np.testing.assert_allclose(world.rig(0.5, STANDING).forward(), (1, 0, 0), atol=1e-9)
    assert not world.control(9, STANDING, clicking(Button.FOUR))


def test_recentring_restores_the_starts_place_and_heading(scene):
    world, head = World(scene, 0, start=1), Pose.looking((2, 1.65, 1), 140)
    assert world.recentre(1, head).kind == "start"
    np.testing.assert_allclose(head_in(world, 1, head), (10, 1.65, 4), atol=1e-5)
    np.testing.assert_allclose((world.rig(1, head) @ head).forward(), (1, 0, 0), atol=1e-9)


def test_the_arc_is_drawn_while_held_and_teleports_on_release(world):
    hand, gear = Pose.looking((0, 1.2, 0), 90), world.scene.gear
    assert not world.control(0, OFF_CENTRE, holding(hand, Button.TELEPORT))
    drawn = world.movers(0, OFF_CENTRE, holding(hand, Button.TELEPORT))
    assert set(drawn.models) == {gear.controller, gear.bead, gear.ring}
    np.testing.assert_allclose(drawn.rows[-1, 8:11], ALLOWED)
    (action,) = world.control(1, OFF_CENTRE, holding(hand))
    np.testing.assert_allclose(action.details["to"], drawn.rows[-1, :3], atol=1e-5)
    np.testing.assert_allclose(head_in(world, 1, OFF_CENTRE), (7.6, 1.65, 0), atol=0.1)
    assert not world.control(2, OFF_CENTRE, holding(hand))


@pytest.mark.parametrize(("yaw_deg", "pitch_deg"), [(0, 10), (180, 40), (0, 90)])
def test_no_teleport_into_a_wall_off_the_edge_or_at_the_sky(world, yaw_deg, pitch_deg):
    hand = Pose.looking((0, 1.2, 0), yaw_deg, pitch_deg)
    world.control(0, STANDING, holding(hand, Button.TELEPORT))
    drawn = world.movers(0, STANDING, holding(hand, Button.TELEPORT))
    np.testing.assert_allclose(drawn.rows[-1, 8:11], REFUSED)
    assert not world.control(1, STANDING, holding(hand))


def test_the_mouse_teleports_by_either_button(world):
    assert not world.control(0, STANDING, clicking(Button.TELEPORT, DOWN_45, held=True))
    assert world.control(1, STANDING, Controls(pointer=DOWN_45))
    assert world.control(2, STANDING, clicking(Button.SELECT, DOWN_45))
    np.testing.assert_allclose(head_in(world, 2), (0, 1.65, -3.3), atol=0.15)
    assert not world.control(3, STANDING, clicking(Button.TELEPORT, Gaze(0, -20)))  # the wall
    assert not world.control(4, STANDING, clicking(Button.SELECT))


def test_no_teleport_into_the_sea():
    world = World(load_scene("island"), 0)
    assert not world.control(0, STANDING, clicking(Button.TELEPORT, Gaze(40, -8)))
    assert world.control(0, STANDING, clicking(Button.TELEPORT, Gaze(0, -25)))


def test_the_floor_follows_the_land_under_the_head_and_the_world_has_an_edge():
    scene = load_scene("island")
    heads = np.array([head_in(World(scene, 0, 2), 0, Pose((0, 1.65, -z))) for z in (0, 12, 500)])
    ground_m = scene.ground.sample(scene.ground.height_m, heads[:, 0], heads[:, 2])
    np.testing.assert_allclose(heads[:, 1], ground_m + 1.65, atol=0.02)
    assert np.ptp(ground_m) > 2
    assert np.abs(heads).max() < 48


def test_logged_actions_replay_in_any_order_of_questions(world):
    inputs = [clicking(Button.TWO), clicking(Button.SELECT, DOWN_45), clicking(Button.ONE)]
    log = [
        a for t, controls in enumerate(inputs, 1) for a in world.control(t, OFF_CENTRE, controls)
    ]
    again = World(world.scene, 0)
    again.apply(Event(0, "condition", {}))
    for action in log:
        details = json.loads(json.dumps(action.details)) | {"world_time_s": action.time_s}
        again.apply(replace(action, time_s=77.0, details=details))
    rigs = [again.rig(time_s, OFF_CENTRE) for time_s in (3, 0.99, 2.5, 1)]
    assert rigs == [world.rig(time_s, OFF_CENTRE) for time_s in (3, 0.99, 2.5, 1)]
    assert len(set(rigs)) == 4


def test_what_is_shown_and_reported_is_the_same_at_any_frame_rate():
    scene, outcomes = load_scene("warehouse"), []
    for rate_hz in (30, 90, 144):
        world = World(scene, 5)
        for frame in range(6 * rate_hz + 1):
            head = Pose.looking(STANDING.position, 3 * frame / rate_hz)
            seen = world.nearest(frame / rate_hz, head, HEADSETS["vive"].eyes)
            movers = world.movers(frame / rate_hz, head, Controls())
        outcomes.append((seen.tobytes(), movers.rows.tobytes(), movers.joints.tobytes()))
    assert seen.any()
    assert len(set(outcomes)) == 1
