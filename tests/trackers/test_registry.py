import pytest
from eyes import context

from foveal.core.errors import FovealError
from foveal.trackers.registry import TRACKERS, make_tracker, resolve_tracker, tracker_names

PLUGIN = """
from dataclasses import dataclass

@dataclass
class Mine:
    context: object
    port: int = 1
    name = "mine"
    source = "person"
    delay_ms = 0.0

    def poll(self, sight): return []
    def close(self): pass

class Half:
    def __init__(self, context, gain=1.0): pass
"""


def test_options_take_their_types_and_may_hold_commas_and_colons():
    assert resolve_tracker("simulated: gain = 0.9, attentive=no")[1] == {
        "gain": 0.9,
        "attentive": False,
    }
    assert (
        str(resolve_tracker(r"replay:path=C:\a, b\s.py:1.csv")[1]["path"]) == r"C:\a, b\s.py:1.csv"
    )
    assert TRACKERS.split(r"C:\lab\mine.py:Mine:port=2") == (r"C:\lab\mine.py:Mine", "port=2")


@pytest.mark.parametrize(
    "spec, words",
    [
        ("simulatd", "Did you mean 'simulated'"),
        ("simulated:ofset_deg=3", "Did you mean 'offset_deg'"),
        ("simulated:gain", "KEY=VALUE"),
        ("simulated:gain=1,gain=2", "each once"),
        ("simulated:gain=0,9", "valid number"),
        ("simulated:noise_deg=nan", "noise_deg=nan"),
        ("simulated:latency_ms=-1", "greater than or equal to 0"),
        ("simulated:flip=z", "'xy'"),
        ("mouse:a=1", "no options"),
        ("replay", "needs its path"),
        ("mouse", "--display desktop"),
        ("openxr", "--display xr"),
        ("absent.py:Mine", "no tracker file"),
        ("absent.py", "class too"),
    ],
)
def test_a_mistake_gets_its_remedy(spec, words):
    with pytest.raises(FovealError, match=words):
        make_tracker(spec, context())


def test_a_tracker_in_a_file(tmp_path):
    path = tmp_path / "my tracker.py"
    path.write_text(PLUGIN)
    assert make_tracker(f"{path}:Mine:port=7", context()).port == 7
    assert resolve_tracker(f"{path}:Half:gain=2")[1] == {"gain": 2.0}
    with pytest.raises(FovealError, match="Give it: name, source, delay_ms, poll, close"):
        make_tracker(f"{path}:Half", context())
    with pytest.raises(FovealError, match="has no class Other"):
        make_tracker(f"{path}:Other", context())
    (tmp_path / "broken.py").write_text("import no_such_module")
    with pytest.raises(FovealError, match="fails to load: ModuleNotFoundError"):
        make_tracker(f"{tmp_path / 'broken.py'}:Mine", context())


def test_an_installed_tracker(tmp_path, monkeypatch):
    (tmp_path / "lab_tracker.py").write_text(PLUGIN)
    (info := tmp_path / "lab-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lab\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[foveal.trackers]\nlab = lab_tracker:Mine\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "lab" in tracker_names()
    assert make_tracker("lab:port=3", context()).port == 3
