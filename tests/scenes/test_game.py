from dataclasses import replace

import numpy as np
import pytest
from monado import Rig, running_monado, validation_messages
from places import STANDING, STARTS, clicking, holding, yard

from foveal.app.displays.display import DisplayOptions
from foveal.app.launch import open_app
from foveal.core.frame import Button, Controls
from foveal.core.scenery import Instances
from foveal.geometry import Gaze, Pose
from foveal.scenes.catalog import load_scene
from foveal.scenes.world import World

GAME = (
    STARTS
    + "\nherds = [{species = 'cat', home = [-8, 8], range_m = 3}]\n[game]\nchests = 5\nboxes = 5"
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return yard(tmp_path_factory.mktemp("game"), GAME)


@pytest.fixture
def world(path):
    """Target 0 is the cat. Then come a box near by, a far one, and one behind the wall."""
    scene = load_scene(path)
    boxes = Instances.place(scene.game.targets.models[-1], [(0, 0, -1.5), (6, 0, 0), (0, 0, -5.6)])
    return World(replace(scene, game=replace(scene.game, targets=boxes)), 0)


def hits(world, time_s, controls, head=STANDING):
    return [action.details["target"] for action in world.control(time_s, head, controls)]


def test_a_hit_scores_once_and_the_target_vanishes_from_then_on(world):
    low = holding(Pose((0, 0.4, -0.5)))
    assert hits(world, 0, holding(Pose((0, 1.4, -0.5)))) == []
    assert [hits(world, time_s, low) for time_s in (1, 2)] == [[1], []]
    assert [len(world.movers(time_s, STANDING, low).models) for time_s in (0.5, 1.5)] == [5, 4]
    assert (world.caption(0.5), world.caption(61)) == ("Score 0    2:00", "Score 1    0:59")


def test_a_swing_that_passes_through_between_two_frames_hits(world):
    assert hits(world, 0, holding(Pose((-1, 0.4, -0.8)))) == []
    assert hits(world, 0.011, holding(Pose((1, 0.4, -0.8)))) == [1]


def test_an_animal_that_is_hit_is_gone(world):
    x, y, z = world.herds.centers(3)[0]
    assert hits(world, 3, holding(Pose((x, y, z + 0.5)))) == [0]
    assert world.movers(4, STANDING, Controls()).joints.size == 0


def test_a_click_hits_what_is_under_the_mouse_within_reach_and_in_sight(world):
    assert hits(world, 0, clicking(Button.SELECT, Gaze(0, 0))) == []
    assert hits(world, 1, clicking(Button.SELECT, Gaze(0, -42))) == [1]
    for time_s, head, expected in [
        (2, Pose.looking((0, 1.65, 0), 90, -13), []),
        (3, Pose.looking((4, 1.65, 0), 90, -34), [2]),
        (4, Pose.looking((0, 1.65, -3.6), 0, -34), []),
    ]:
        assert hits(world, time_s, clicking(Button.SELECT), head) == expected


def test_nothing_counts_after_two_minutes(world):
    assert hits(world, 120, holding(Pose((0, 0.4, -0.5)))) == []
    assert world.caption(120) == "Time is up. Score 0"
    assert [world.finished(time_s) for time_s in (119, 121, 125)] == [False, False, True]


def test_targets_stand_apart_on_ground_that_animals_keep_off(path):
    scene = load_scene(path)
    x, _, z = scene.game.targets.rows[:, :3].T
    assert (scene.ground.sample(scene.ground.clearance_m, x, z) > 0.5).all()
    assert (scene.pasture.sample(scene.pasture.clearance_m, x, z) == 0).all()
    assert np.sort(np.hypot(x - x[:, None], z - z[:, None]))[:, 1].min() > 1.4


def client_plays(path):
    rig, scene = Rig(), load_scene(path)

    def until(wanted):
        for _ in range(2000):
            if found := wanted((yield)):
                return found
        raise TimeoutError

    def action(kind):
        return until(lambda tick: next((e.details for e in tick.events if e.kind == kind), None))

    def play(stage):
        stage.enter(scene, 0)
        rig.head(STANDING)
        yield from until(lambda tick: tick.frame.focused)
        rig.hand("right", Pose.looking((0, 2.5, 0), 0, 80))
        rig.hand("left", Pose.looking((0, 1.2, 0), -90, -10), b=True)
        start = yield from action("start")
        rig.hand("left", stick_click=True)
        yield from until(lambda tick: Button.TELEPORT in tick.frame.controls.held)
        rig.hand("left")
        teleport = yield from action("teleport")
        room = stage.world.rig(stage.world_time_s, STANDING).inverse()
        x, y, z = room.apply(scene.game.targets.rows[3, :3].tolist())
        rig.hand("right", Pose((x, y + 0.3, z + 0.4)))
        hit = yield from until(
            lambda tick: [e for e in tick.events if e.details.get("target") == 4]
        )
        return start, teleport, hit[0].details, stage.world.caption(stage.world_time_s)

    with open_app(DisplayOptions("xr", size=(96, 108))) as app:
        return app.run(play(app.stage))


def test_controllers_under_monado_switch_start_teleport_and_hit(missing, path):
    with running_monado(missing) as monado:
        (start, teleport, hit, caption), output = monado.call(client_plays, path)
    assert validation_messages(output) == []
    assert (start["start"], start["to"]) == (1, [10, 0, 4])
    # Start 2 faces +X, so the left hand, which points left, throws the arc along -Z.
    assert teleport["to"][0] == pytest.approx(10, abs=0.2)
    assert -4 < teleport["to"][2] < 1
    assert caption.startswith(f"Score {hit['score']} ")
