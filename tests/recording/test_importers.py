import json
import shutil

import numpy as np
import pytest

from foveal.core.errors import FovealError
from foveal.features.timeline import Timeline
from foveal.geometry import angle_between_deg, axis_rotation, look_rotation, multiply, rotate
from foveal.recording.reader import in_test_split, read_recording, read_recordings
from foveal.recording.sampling import gaze_path, head_path
from foveal.recording.tables import write_table

TIME_S = np.arange(400) / 50
HEAD = look_rotation(70 * np.sin(TIME_S), 15 * np.sin(2.3 * TIME_S) - 10)
EYE_YAW_DEG = 12 * np.sin(5 * TIME_S)


def eyenavgs(path, clock="timestep", tilt_deg=50):
    """A head in a world that is tilted and three times too large."""
    tilt = axis_rotation((1.0, 0.0, 0.0), tilt_deg)
    head = multiply(tilt, HEAD).repeat(2, axis=0)
    gaze = multiply(head, look_rotation(EYE_YAW_DEG.repeat(2)))
    eyes = rotate(head, np.tile([[-0.0315, 0, 0], [0.0315, 0, 0]], (len(TIME_S), 1)))
    positions = 3 * (eyes + rotate(tilt, TIME_S.repeat(2)[:, None] * (0, 0, -0.1)))
    columns = {"ViewIndex": np.tile([0, 1], len(TIME_S))}
    for name, values in (("Position", positions), ("Quaternion", head), ("GazeQ", gaze)):
        columns |= {name + axis: column for axis, column in zip("XYZW", values.T, strict=False)}
    write_table(path, columns | {clock: np.round(TIME_S.repeat(2) * 1000)})
    return path


def sranipal(path):
    """The head turns right and down at 90 Hz; the eyes look left, and one and then both close."""
    time_s = np.arange(240) / 120
    frame_s = np.floor(time_s * 90 + 1e-9) / 90
    x = np.sin(np.radians(10 + time_s))
    columns = {"time_stamp(ms)": np.round(5000 + time_s * 1000)}
    for eye, closed in (("L", time_s >= 1), ("R", time_s >= 1.5)):
        columns[f"eye_valid_{eye}"] = np.where(closed, 25, 31)
        direction = (np.where(closed, 0.9, x), 0 * x, np.sqrt(1 - x * x))
        columns |= {f"gaze_direct_{eye}.{a}": v for a, v in zip("xyz", direction, strict=True)}
    columns |= {f"helmet_pos_{a}": v + 0 * x for a, v in zip("xyz", (1, 1.5, 2), strict=True)}
    angles = (5 * frame_s, (350 + 30 * frame_s) % 360, 0 * x)
    write_table(path, columns | {f"helmet_rot_{a}": v for a, v in zip("xyz", angles, strict=True)})
    return path


def plain(path):
    angles = {"head_yaw_deg": 20 * TIME_S, "head_pitch_deg": 0 * TIME_S}
    gaze = {"gaze_x_deg": np.where(TIME_S == 1, np.nan, EYE_YAW_DEG), "gaze_y_deg": TIME_S}
    write_table(path, {"time_ms": 7000 + np.round(TIME_S * 1000)} | angles | gaze)
    return path


@pytest.mark.parametrize("tilt_deg", [0, 50, 180])
def test_eyenavgs_is_set_upright_in_metres_with_gaze_in_the_head(tmp_path, tilt_deg):
    recording = read_recording(eyenavgs(tmp_path / "user7_room.csv", tilt_deg=tilt_deg))
    heights = [rotate(q, (0.0, 0.0, -1.0))[:, 1] for q in (recording.head.orientations, HEAD)]
    np.testing.assert_allclose(*heights, atol=0.02)
    walked = recording.head.positions[-1] - recording.head.positions[0]
    assert np.linalg.norm(walked) == pytest.approx(0.1 * TIME_S[-1])
    assert abs(walked[1]) < 0.02
    np.testing.assert_allclose(recording.gaze.gaze_deg.T, [EYE_YAW_DEG, 0 * TIME_S], atol=1e-6)


def test_eyenavgs_sites_have_different_participants(tmp_path):
    path = tmp_path / "user7_room.csv"
    people = [
        read_recording(eyenavgs(path, clock)).participant for clock in ("timestep", "Timestamp")
    ]
    assert people == ["nthu-user7", "rutgers-user7"]


def test_sranipal_is_converted_and_uses_the_eye_that_is_open(tmp_path):
    recording = read_recording(sranipal(tmp_path / "S3_pen.csv"))
    gaze = recording.gaze
    assert (gaze.valid == (gaze.time_s < 1.5)).all()
    np.testing.assert_allclose(
        gaze.gaze_deg[gaze.valid, 0], -10 - gaze.time_s[gaze.valid], atol=0.01
    )
    assert recording.head.positions[0].tolist() == [1, 1.5, -2]
    # Repeated poses would make it swing between 0 and 40°/s.
    np.testing.assert_allclose(Timeline.of(recording).velocity_dps[10:-5] - (30, -5), 0, atol=2)


def test_plain_csv_counts_from_its_first_row_and_takes_a_blank_for_lost_gaze(tmp_path):
    recording = read_recording(plain(tmp_path / "mine.csv"))
    assert recording.duration_s == pytest.approx(TIME_S[-1])
    assert np.flatnonzero(~recording.gaze.valid).tolist() == [50]
    np.testing.assert_allclose(Timeline.of(recording).velocity_dps[10:] - (20, 0), 0, atol=0.01)
    assert gaze_path(recording)(1.01) == pytest.approx((EYE_YAW_DEG[49], 0.98))


@pytest.mark.parametrize("write", [eyenavgs, sranipal, plain])
def test_a_spreadsheets_copy_gives_the_same_recording(tmp_path, write):
    clean = write(tmp_path / "clean.csv")
    header, *rows = clean.read_text().replace(",", ";").splitlines()
    empty = ";" * header.count(";")
    rows = [row.replace(".", ",") for row in rows]
    lines = ["Day 1" + empty, empty, header.upper(), *rows[:9], empty, *rows[9:], empty]
    (tmp_path / "saved.csv").write_text("\r\n".join(lines), encoding="utf-8-sig", newline="")
    one, other = read_recordings([clean, tmp_path / "saved.csv"])
    np.testing.assert_equal(vars(one.head), vars(other.head))
    np.testing.assert_equal(vars(one.gaze), vars(other.gaze))


def test_velocities_alone_turn_a_head(tmp_path):
    row = "\t".join(map(str, [1, 2, 0, 0, 45, 0, 0, 0, 0, 0, 0, 0])) + "\t\n"
    (tmp_path / "short.txt").write_text(row * 150)
    forward = head_path(read_recording(tmp_path / "short.txt"))(0.99).forward()
    assert angle_between_deg(forward, (0.7071, 0, -0.7071)) < 0.5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0" + bytes(range(256)), "not a recording"),
        (b"name,age\nx,3\n", "not a recording"),
        ("time_s,gaze_x_deg,gaze_y_deg\n0,1,2\n".encode("utf-16"), "UTF-8"),
        (b"time_s,gaze_x_deg,gaze_y_deg\n", "no samples"),
        (b"time_s,gaze_x_deg,gaze_y_deg\n0,1,2\n1,1,2\n2,1", "cut off"),
        (b"time_s,gaze_x_deg,gaze_y_deg\n0,1,2\n2,1,2\n1,1,2\n", "line 4: the time goes back"),
        (b"time_s,gaze_x_deg,gaze_y_deg\n0,1,2\n1e12,1,2\n", "at most 24 hours"),
        (b"time_s,gaze_x_deg\n0,1\n1,1\n", "gaze_y_deg"),
        (b"gaze_x_deg,gaze_y_deg\n0,1\n1,1\n", "no column named time_s"),
        (b"time_s,head_qx,head_qy,head_qz,head_qw\n0,0,0,0,1\n1,0,0,0,0\n", "line 3: the head's"),
        (b"time_s,gaze_x_deg,gaze_y_deg,foveal_format\n0,1,2,99\n1,1,2,\n", "Upgrade"),
        (b"time_s,gaze_x_deg,gaze_y_deg,source\n0,1,2,robot\n1,1,2,\n", "person, mouse"),
        (b"time_s,gaze_x_deg,gaze_y_deg,participant\n0,1,2,a\n1,1,2,b\n", "line 3: participant"),
    ],
)
def test_a_bad_file_gets_one_message_that_names_it(tmp_path, foveal, content, message):
    (tmp_path / "bad.csv").write_bytes(content)
    output = foveal("inspect", tmp_path / "bad.csv", fails=True).stderr
    assert message in output and "bad.csv" in output and output.count("\n") == 1


def test_a_folder_gives_each_sound_recording_once(tmp_path, caplog):
    path = plain(tmp_path / "a.csv")
    (tmp_path / "README.txt").write_text("Notes")
    (tmp_path / "b.csv").write_text(path.read_text()[:300].rpartition(",")[0])
    assert [recording.name for recording in read_recordings([tmp_path, path])] == ["a"]
    assert "b.csv is cut off" in caplog.text
    with pytest.raises(FovealError, match="holds 2 recordings"):
        read_recording(tmp_path)
    with pytest.raises(FovealError, match="test split"):
        list(read_recordings([path], "test"))


def test_sgazes_test_split_is_known_in_place_and_in_a_copy(public_data, tmp_path):
    tested = list(read_recordings([public_data("sgaze")], "test"))
    assert sum(recording.gaze.valid.sum() for recording in tested) == 72_952
    for start, expected in (("14-06-16-873", True), ("14-10-38-093", False)):
        copy = shutil.copy(next(public_data("sgaze").rglob(f"*{start}.txt")), tmp_path)
        assert in_test_split(read_recording(copy)) == expected


def test_every_sample_is_read_or_refused_with_its_reason(public_data, foveal):
    result = foveal("inspect", public_data("samples"), "--json")
    assert "TESTVA03_2D_Spread9.csv has a header but no samples" in result.stderr
    found = json.loads(result.stdout)["recordings"]
    reasons = ["fixed in the world"] * 2 + ["locked to the head"] * 2
    for part, reason in zip(found[:4], reasons, strict=True):
        assert part["gaze_valid_fraction"] == 0 and reason in part["notes"][0]
    for part in found[4:]:
        assert part["gaze_valid_fraction"] > 0.9 and part["gaze_rate_hz"] == pytest.approx(
            120, 0.01
        )
    assert len(found) == 6


def test_real_sranipal_eyes_turn_against_the_head(public_data):
    """The vestibulo-ocular reflex holds only if both signs are right, on each axis."""
    timelines = [Timeline.of(r) for r in read_recordings([public_data("samples") / "sranipal"])]
    eye_dps = np.vstack([(t.true_gaze(50)[10:] - t.true_gaze(50)[:-10]) * 10 for t in timelines])
    head_dps = np.vstack([t.velocity_dps[5:-5] for t in timelines])
    for eye, head in zip(eye_dps.T, head_dps.T, strict=True):
        turning = np.isfinite(eye) & (np.abs(head) > 5)
        assert np.median(eye[turning] / head[turning]) < -0.3
