import numpy as np
import pytest

from foveal.render import lettering
from foveal.render.lettering import letter, lettering_problem


@pytest.mark.parametrize("text", ["Which was better?", "Qualité élevée", "Что лучше?", "x" * 90])
def test_text_is_wrapped_and_centred_and_none_is_cut_off(text):
    wide, narrow = letter(text, 2000, 20), letter(text, 120, 20)
    assert (wide.shape, narrow.shape[1]) == ((27, 2000), 120)
    assert len(narrow) > len(wide)
    assert int(narrow.sum()) == pytest.approx(int(wide.sum()), rel=0.05)
    inked = np.flatnonzero(wide.any(axis=0))
    assert (inked[0] + inked[-1]) / 2 == pytest.approx(1000, abs=3)


def test_empty_lines_keep_their_height():
    assert letter("a\n\nb", 100, 20).shape == (81, 100)
    assert not letter("", 100, 20).any()


def test_chinese_breaks_between_signs_but_not_before_punctuation():
    assert lettering._BREAK.split("哪个，更好？") == ["哪", "个，", "更", "好？", ""]  # noqa: RUF001


def test_text_that_cannot_be_drawn_is_found(monkeypatch):
    assert lettering_problem("Très bien\n○\xa01  Ελληνικά") is None
    assert "no font on this computer has \U000ffff0" in lettering_problem("a \U000ffff0")
    monkeypatch.setattr(lettering.features, "check_feature", lambda _: False)
    assert "FriBiDi" in lettering_problem("שלום")
