import json

import pytest
from studies import RADIUS, small_design, study_text, write_study

from foveal.core.foveation import PRESETS
from foveal.study.design import Text
from foveal.study.study import DESIGNS, load_study


def test_the_built_in_studies_are_the_papers():
    paper, dataset = load_study("paper"), load_study("dataset").design
    dgaze, sgaze = (paper.condition(name) for name in paper.design.pairs[0])
    assert (dgaze.predictor, sgaze.predictor) == ("dgaze", "sgaze")
    assert dgaze.horizon_ms == sgaze.horizon_ms is not None
    assert dgaze.foveation == sgaze.foveation == PRESETS["paper"]
    assert (dgaze.foveation.fovea_deg, dgaze.foveation.blend_px) == (20, 60)
    assert (paper.design.scene_count, len(paper.design.scenes), paper.design.interval_s) == (
        3,
        5,
        60,
    )
    assert (dataset.familiarise_s, dataset.interval_s, dataset.scene_count) == (180, 180, 2)
    assert dataset.foveation_of(dataset.explore) == PRESETS["off"]


def test_a_new_study_checks_out_and_is_never_written_over(foveal, tmp_path):
    path = tmp_path / "mon étude" / "study.toml"
    foveal("study", "new", path)
    plan = json.loads(foveal("study", "check", path, "--participants", 10, "--json").stdout)
    assert (len(plan["schedules"]), len(plan["schedules"][0])) == (10, 16)
    assert 30 * 11.5 < plan["duration_s"] < 20 * 60
    assert 0.05 < plan["power"]["power"] < 0.8
    assert load_study(str(path)).design.text == Text()
    assert "already there" in foveal("study", "new", path, fails=True).stderr
    text = foveal("study", "check", "paper").stdout
    assert "50% power" in text
    assert "80% power takes 30 participants" in text


def test_a_file_as_notepad_saves_it_reads_like_a_clean_one(tmp_path):
    clean = DESIGNS / "template.toml"
    path = tmp_path / "study.toml"
    path.write_text(clean.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert load_study(str(path)).design == load_study(str(clean)).design


def test_a_condition_overrides_the_shared_foveation():
    design = small_design("[conditions.soft]\nfoveation = {blend_deg = 5, fovea_deg = 9}")
    soft = design.foveation_of("soft")
    assert (soft.fovea_deg, soft.blend_deg, soft.periphery_scale) == (9, 5, 0.5)


def test_files_are_found_beside_the_study(tmp_path):
    (tmp_path / "my weights.onnx").touch()
    (tmp_path / "forest").touch()
    study = load_study(str(write_study(tmp_path)))
    assert study.locate("dgaze:my weights.onnx") == f"dgaze:{tmp_path / 'my weights.onnx'}"
    assert study.locate("forest") == "forest"
    assert study.locate("dgaze:/else/my weights.onnx") == "dgaze:/else/my weights.onnx"


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        (study_text(format=2), ["upgrade"]),
        (study_text(eye_size=None, repeat=2), ["eye_size", "repeat: no such key"]),
        (study_text(pairs=[["moving", "stil"]], catch_trials=1), ["'still'?", "catch_pair"]),
        (study_text().replace("blend_px = 4", ""), ["conditions.moving.foveation: set blend_px"]),
        (study_text().replace("fovea_deg = 20", "fovea_deg = 99"), ["past the limit"]),
        (study_text(pairs=None), ["either pairs"]),
        (study_text(pairs=[["still", "still"]]), ["second name"]),
        (study_text(scenes_per_participant=2), ["only 1 scenes"]),
        (study_text(repeats=2000, practice_trials=1), ["limit of 2000 trials"]),
        (study_text(RADIUS.replace("start = 5", "start = 55")), ["make it smaller"]),
        (study_text(RADIUS.replace("limit = 50", "limit = 70")), ["staircases.radius: fovea_deg"]),
        (study_text('[conditions.eyes]\npredictor = "tracker"'), ["conditions.eyes", "tracker"]),
        (
            study_text('[conditions.x]\npredictor = "sgase"', scenes=["forrest"], tracker='"lsd"'),
            ["'sgaze'?", "'forest'?", "'lsl'?"],
        ),
        (study_text('[text]\nquestion = "Which? \\U000FFFF0"'), ["text.question: no font"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_check_names_each_mistake(foveal, tmp_path, text, messages):
    path = tmp_path / "study.toml"
    path.write_text(text, encoding="utf-8")
    said = foveal("study", "check", path, fails=True).stderr
    assert all(message in said for message in [str(path), *messages]), said
