import json


def test_quick_run_and_changes_of_scene_leave_no_gl_object_behind(foveal):
    figures = json.loads(foveal("bench", "scenes", "--quick", "--json").stdout)["scenes"]
    assert figures["frame_ms"]["30_animals"]["mean"] > 0
    counts = figures["after_each_round_of_scenes"]["gl_objects"]
    assert counts[0] == counts[-1] > 50
