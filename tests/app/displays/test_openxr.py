"""The OpenXR display against Monado. Functions that begin `client_` run in a client's process."""

import ctypes
import json
import threading
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from charts import eccentricity_deg
from monado import EYE_PX, Rig, compositor_eyes, running_monado, validation_messages
from xvfb import PATIENCE_S, Screen, wait_for

from foveal.app.displays.choose import open_display
from foveal.app.displays.display import DisplayOptions
from foveal.app.displays.openxr import open_runtime
from foveal.app.launch import open_app
from foveal.core.errors import FovealError
from foveal.core.foveation import PRESETS
from foveal.core.frame import Button
from foveal.core.headset import HEADSETS
from foveal.geometry import Gaze, Pose
from foveal.recording.session import read_session
from foveal.render.prompts import show_neutral
from foveal.render.target import Target
from foveal.scenes.catalog import load_scene
from foveal.stage.stage import Condition

SMALL = DisplayOptions("xr", size=(64, 72))
STANDING = (0.0, 1.6, 0.0)
FOVEA = Gaze(14.0, -9.0)
GREY = 118  # 18% in sRGB


@pytest.fixture(scope="module")
def monado(missing):
    with running_monado(missing) as monado:
        yield monado


def valid(monado, function, *args):
    """What a client returns, if the validation layer has no complaint."""
    result, output = monado.call(function, *args)
    assert validation_messages(output) == []
    return result


def frames(display):
    """Grey frames, for as long as the display gives them."""
    deadline_s = time.monotonic() + PATIENCE_S
    while frame := display.begin_frame():
        assert time.monotonic() < deadline_s
        display.end_frame(lambda targets: [*map(show_neutral, targets)])
        yield frame


def until(display, condition):
    return next(filter(condition, frames(display)))


def display_on(runtime, options=SMALL):
    from foveal.app.displays.openxr.display import XrDisplay

    return XrDisplay(runtime, HEADSETS["vive"], options)


def client_forest(count):
    """Whether each frame had the focus, and how many layers it submitted."""

    def activity(stage):
        stage.enter(load_scene("forest"), 0)
        while not (yield).frame.focused:
            pass
        layers.clear()
        focused = []
        for _ in range(count):
            focused.append((yield).frame.focused)
        return focused

    runtime, layers = open_runtime(), []
    end_frame = runtime.calls.xrEndFrame

    def submit(session, info):
        layers.append(info.layer_count)
        return end_frame(session, info)

    runtime.calls.xrEndFrame = submit
    with open_app(display_on(runtime)) as app:
        return app.run(activity(app.stage)), layers


def test_300_frames_with_the_focus_and_no_validation_message(monado):
    assert valid(monado, client_forest, 300) == ([True] * 300, [1] * 300)


def client_pictures():
    """The compositor's pictures of a still forest, and what Foveal draws apart from OpenXR."""
    pictures = {}

    def activity(app):
        stage = app.stage
        stage.enter(load_scene("forest"), 0)
        stage.rest_at(FOVEA, "this test")
        stage.playing = False
        for mode in ("off", "paper"):
            stage.use(Condition("mean", replace(PRESETS[mode], blend_px=10)))
            while not (tick := (yield)).frame.focused:
                pass
            targets = [Target.create(app.display.gl, EYE_PX) for _ in range(2)]
            app.renderer.draw(stage.shot(tick), targets)
            drawn = np.array([target.read() for target in targets], int)
            for _ in range(100):  # the compositor's window lags
                yield
                shown = np.array(compositor_eyes(Screen()), int)
                if np.abs(shown - drawn).mean() < 0.3:
                    break
            pictures[mode] = (shown, drawn)
        return tick.frame.eyes

    with open_app(DisplayOptions("xr")) as app:
        return app.run(activity(app)), pictures


def test_the_compositor_shows_the_scene_with_the_fovea_where_it_was_put(monado):
    eyes, pictures = valid(monado, client_pictures)
    for shown, drawn in pictures.values():
        assert drawn.std() > 30
        assert np.abs(shown - drawn).mean() < 0.3  # so brightness is right, too
    differences = np.abs(pictures["paper"][0] - pictures["off"][0]).mean(-1)
    for eye, difference in zip(eyes, differences, strict=True):
        angle_deg = eccentricity_deg(eye, FOVEA)
        assert eye.hidden is not None and eye.hidden.shape[1:] == (3, 2)
        assert difference[angle_deg < 20].mean() < 0.1
        assert difference[(angle_deg > 23) & (angle_deg < 27)].mean() > 1.5


def client_greys(codes):
    """Opens one session after another, with a runtime that offers only the given format."""
    greys = {}
    for code in codes:

        def offer(session, capacity, count, formats, code=code):
            count.value = 1
            if formats:
                formats[0] = code

        runtime = open_runtime()
        offer.argtypes = runtime.calls.xrEnumerateSwapchainFormats.argtypes
        runtime.calls.xrEnumerateSwapchainFormats = offer
        with closing(display_on(runtime)) as display:
            until(display, lambda frame: frame.index > 10 and frame.focused)
            until(display, lambda _: compositor_eyes(Screen())[1][5, 400, 1] > 60)
            centres = [int(eye[270, 240, 1]) for eye in compositor_eyes(Screen())]
            mirror = Screen().picture()[700, 500, 1]
            greys[display.about()["swapchain_format"]] = [*centres, int(mirror)]
    return greys


def test_grey_is_encoded_once_in_each_format_and_sessions_can_follow_each_other(monado):
    greys = valid(monado, client_greys, [0x8C43, 0x881A, 0x8058])
    assert list(greys) == ["GL_SRGB8_ALPHA8", "GL_RGBA16F", "GL_RGBA8"]
    np.testing.assert_allclose(list(greys.values()), GREY, atol=1)


def test_egl(monado, monkeypatch):
    monkeypatch.setitem(monado.environment, "FOVEAL_EGL", "1")
    monkeypatch.delitem(monado.environment, "XR_ENABLE_API_LAYERS")  # it knows no EGL binding
    greys, _ = monado.call(client_greys, [0x8C43])
    np.testing.assert_allclose(greys["GL_SRGB8_ALPHA8"][:2], GREY, atol=1)


def client_turning(directions):
    """SGaze's usual prediction while the head turns each way, and the times of head samples."""
    rig, angles_deg, predictions, times_s = Rig(), np.zeros(2), [], []

    def turn(direction, stop):
        while not stop.wait(0.001):  # by steps, so that a busy machine only slows the turn
            angles_deg[:] += np.multiply(direction, 0.025)
            rig.head(Pose.looking(STANDING, *angles_deg))

    def activity(stage):
        for direction in directions:
            stage.use(Condition("sgaze"), fresh=True)
            thread = threading.Thread(target=turn, args=(direction, stop := threading.Event()))
            thread.daemon, moving, speeds = True, [], [0.0] * 3
            thread.start()
            while len(moving) < 5:
                frame = (tick := (yield)).frame
                times_s.extend(sample.time_s for sample in frame.head_samples)
                assert times_s[-1:] <= [frame.time_s] <= [frame.display_time_s]
                speeds += [np.hypot(*seen.head_velocity_dps) for seen in tick.observations]
                # SGaze rightly swings back as a head slows, which a busy machine makes it do.
                if 8 < speeds[-3] <= speeds[-2] <= speeds[-1] < 35:
                    moving.append(tick.prediction)
            stop.set()
            thread.join()
            predictions.append(np.median(moving, axis=0))

    with open_app(SMALL) as app:
        app.run(activity(app.stage))
    rig.head(Pose(STANDING))
    return predictions, times_s


def test_sgaze_leads_the_turning_head_which_is_measured_at_200_hz(monado):
    directions = [(1, 0), (-1, 0), (0, 1), (0, -1)]
    predictions, times_s = valid(monado, client_turning, directions)
    leads_deg = (np.subtract(predictions, HEADSETS["vive"].resting_gaze) * directions).sum(axis=1)
    assert (leads_deg > 0.5).all()
    steps_s = np.diff(times_s)
    assert steps_s.min() > 0
    assert np.mean(np.abs(steps_s - 0.005) < 0.002) > 0.1  # a busy machine stretches the rest


def client_controllers():
    rig, seen = Rig(), []
    pose = Pose.looking((0.25, 1.25, -0.5), 30)
    with closing(open_display(SMALL)) as display:
        until(display, lambda frame: frame.focused)
        for side, inputs in [
            ("right", {"trigger": True}),
            ("left", {"b": True}),
            ("right", {"stick": (-1, 0)}),
            ("left", {"stick": (0.1, 0.9)}),
            ("right", {"stick_click": True}),
        ]:
            rig.hand(side, pose, **inputs)
            first = until(display, lambda frame: frame.controls.held).controls
            second = next(frames(display)).controls
            assert (second.held, second.pressed) == (first.pressed, frozenset())
            (hand,) = [hand for hand in second.hands if hand.held]
            np.testing.assert_allclose([*hand.grip[0], *hand.grip[1]], [*pose[0], *pose[1]], 1e-5)
            seen.append((hand.side, set(first.pressed)))
            rig.hand(side)
            until(display, lambda frame: not frame.controls.held)
    return seen


def test_controllers(monado):
    assert valid(monado, client_controllers) == [
        ("right", {Button.SELECT}),
        ("left", {Button.NEXT_START}),
        ("right", {Button.LEFT}),
        ("left", {Button.UP, Button.TELEPORT}),
        ("right", {Button.TELEPORT}),
    ]


def client_canted():
    rig = Rig()
    with closing(open_display(SMALL)) as display:
        before = until(display, lambda frame: frame.focused).eyes
        rig.head(head := Pose.looking((0.5, 1.5, 0.25), 40, 10))
        turned = until(display, lambda frame: frame.head.position == head.position)
        rig.eyes(HEADSETS["canted"].eyes)
        return turned.eyes is before, until(display, lambda frame: frame.eyes != before).eyes


def test_each_eye_has_its_own_pose_and_field_and_the_size_that_was_asked(missing):
    with running_monado(missing) as monado:
        kept_while_turning, eyes = valid(monado, client_canted)
    assert kept_while_turning
    for eye, wanted in zip(eyes, HEADSETS["canted"].eyes, strict=True):
        assert eye.size == SMALL.size
        np.testing.assert_allclose(eye.fov, wanted.fov, atol=1e-5)
        np.testing.assert_allclose(eye.pose.matrix(), wanted.pose.matrix(), atol=1e-5)


def client_events():
    """Monado cannot be made to send these, so they are slipped in among its own."""
    import xr

    runtime, waiting, blind, noticed = open_runtime(), [], threading.Event(), set()
    poll, locate = runtime.calls.xrPollEvent, runtime.calls.xrLocateSpace

    def poll_event(instance, buffer):
        if not waiting:
            return poll(instance, buffer)
        event = waiting.pop()
        ctypes.memmove(ctypes.byref(buffer), ctypes.byref(event), ctypes.sizeof(event))
        return 0

    def locate_space(space, base, time_ns, location):
        locate(space, base, time_ns, location)
        if blind.is_set():
            location.location_flags = 0
            noticed.add(threading.current_thread())

    def state(name):
        return xr.EventDataSessionStateChanged(state=xr.SessionState[name])

    def jumps(frame):
        return [sample.time_s for sample in frame.head_samples if not sample.continuous]

    runtime.calls.xrPollEvent, runtime.calls.xrLocateSpace = poll_event, locate_space
    with closing(display_on(runtime)) as display:
        until(display, lambda frame: frame.focused and frame.head_samples and not jumps(frame))
        for event, focused in [
            (state("VISIBLE"), False),
            (state("FOCUSED"), True),
            (xr.EventDataUserPresenceChangedEXT(is_user_present=False), False),
            (xr.EventDataUserPresenceChangedEXT(is_user_present=True), True),
        ]:
            waiting.append(event)
            assert next(frames(display)).focused == focused

        change_s = display.clock.now_s() + 0.2
        waiting.append(
            xr.EventDataReferenceSpaceChangePending(
                reference_space_type=xr.ReferenceSpaceType.STAGE,
                change_time=display.clock.to_xr(change_s),
            )
        )
        frame = until(display, jumps)
        assert jumps(frame) == [min(s.time_s for s in frame.head_samples if s.time_s >= change_s)]

        blind.set()
        lost = until(display, lambda frame: len(noticed) == 2 and not frame.head_samples)
        assert lost.head == frame.head
        blind.clear()
        assert until(display, jumps)

        waiting.append(xr.EventDataVisibilityMaskChangedKHR())
        assert next(frames(display)).eyes[0].hidden is not frame.eyes[0].hidden

        time.sleep(0.25)
        assert sum(next(frames(display)).missed for _ in range(2)) >= 10

        waiting.append(state("LOSS_PENDING"))
        with pytest.raises(FovealError, match="has stopped or lost the headset"):
            display.begin_frame()

    with closing(display_on(runtime := open_runtime())) as display:
        until(display, lambda frame: frame.focused)
        runtime.calls.xrRequestExitSession(display._session.handle)
        return [frame.focused for frame in frames(display)]


def test_focus_recentring_lost_tracking_missed_frames_and_the_runtimes_exit(monado):
    assert not any(valid(monado, client_events))


def client_untidy_runtime():
    """Like SteamVR on Linux, each call leaves a GL error, and another context current."""
    import glfw

    runtime = open_runtime()
    with closing(display_on(runtime)) as display:
        other = glfw.create_window(8, 8, "", None, None)

        def untidy(call):
            def wrapped(*arguments):
                display.window.make_current()
                result = call(*arguments)
                display.gl.enable_direct(0)
                glfw.make_context_current(other)
                return result

            return wrapped

        for name in ("xrBeginFrame", "xrWaitSwapchainImage", "xrEndFrame"):
            setattr(runtime.calls, name, untidy(getattr(runtime.calls, name)))
        states = []

        def note(*_):
            current = ctypes.addressof(glfw.get_current_context().contents)
            states.append(
                (current == ctypes.addressof(display.window.handle.contents), display.gl.error)
            )

        while len(states) < 30:
            note(display.begin_frame())
            note(display.end_frame(note))
        return set(states)


def test_the_context_is_current_and_clean_whatever_the_runtime_does(monado):
    assert monado.call(client_untidy_runtime)[0] == {(True, "GL_NO_ERROR")}


def client_refusals():
    import xr

    from foveal.app.displays.openxr.calls import XrCallError

    def wrong_gpu(*_):
        raise XrCallError("xrCreateSession", xr.Result.ERROR_GRAPHICS_DEVICE_INVALID.value)

    runtime = open_runtime()
    runtime.calls.xrCreateSession = wrong_gpu
    with pytest.raises(FovealError) as gpu:
        display_on(runtime)
    runtime = open_runtime()
    runtime.max_eye_size = (1000, 1000)
    with pytest.raises(FovealError) as size:
        display_on(runtime, DisplayOptions("xr", size=(1080, 1200)))
    return str(gpu.value), str(size.value)


def test_the_wrong_gpu_and_a_size_past_the_runtimes_limit(monado):
    gpu, size = valid(monado, client_refusals)
    assert "llvmpipe" in gpu and "High performance" in gpu
    assert "1080x1200 is past the limit" in size and "1000x1000" in size


def test_doctor_measures_in_the_headset(monado, monkeypatch):
    monkeypatch.delitem(monado.environment, "XR_ENABLE_API_LAYERS")  # it prints among the results
    with monado.foveal("doctor", "--live", "--seconds", 1, "--size", "64x72", "--json") as process:
        report = json.loads(process.communicate(timeout=PATIENCE_S)[0])
    checks = {check["name"]: check for check in report["checks"]}
    assert report["ok"]
    assert checks["Headset"]["detail"] == "Monado: Remote HMD, 480x540 an eye"
    assert checks["Eye tracking"]["status"] == "absent"
    assert "VIVE Console" in checks["Eye tracking"]["detail"]
    assert report["live"]["focused_fraction"] == 1
    assert 0 < report["live"]["frame_hz"] < report["live"]["head_hz"] < 210


def test_a_killed_runtime_ends_the_run_with_its_recording_complete(missing, tmp_path, foveal):
    arguments = ("run", "--size", "64x72", "--record", tmp_path)
    with running_monado(missing) as monado, monado.foveal(*arguments) as process:

        def forest():
            sky, grass = compositor_eyes(monado.screen)[1][[5, -5], 100:380].mean(axis=1)
            return sky[2] > sky[0] + 5 and grass[1] > grass[2] + 5

        def recorded():
            logs = tmp_path.glob("*.sqlite-wal")
            return any(len(read_session(p.with_suffix(".sqlite")).streams["frames"]) for p in logs)

        wait_for(forest, "the forest")
        wait_for(recorded, "a recorded frame")
        monado.service.kill()
        _, err = process.communicate(timeout=PATIENCE_S)
    assert process.returncode == 1
    assert "Traceback" not in err
    assert "Using the headset: Monado: Remote HMD" in err
    assert "Error: The OpenXR runtime has stopped" in err
    summary = json.loads(foveal("inspect", tmp_path, "--json").stdout)
    assert summary["complete"] and summary["frames"] > 0
