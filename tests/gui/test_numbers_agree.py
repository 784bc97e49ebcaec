"""What the Search tab shows is what was computed, and what is typed is what is meant."""

import pytest
from PySide6.QtCore import Qt


def formula_of(user):
    view = user.tab.view.update_view
    view.grab()
    return "\n".join("".join(piece.source for piece in line) for line in view.lines)


def test_the_header_and_the_formula_have_one_temperature(open_scene):
    user = open_scene("max-cut")
    for _ in range(3):
        user.press(Qt.Key_Right)
        shown = user.tab.view.temperature_strip.temperature.text().removeprefix("T = ")
        assert f"/ {shown})" in formula_of(user)
    user.click(user.tab.view.temperature_strip.slider)
    assert user.tab.panels.formula.title.text().endswith("made before T was changed")


@pytest.mark.parametrize("rule", ["gibbs", "metropolis"])
def test_at_zero_the_formula_neither_divides_nor_draws(open_scene, rule):
    user = open_scene("three-units", temperature=0, rule=rule)
    user.press(Qt.Key_Right)
    formula = formula_of(user)
    assert "flips from −1 to +1" in formula
    assert "/ 0" not in formula
    assert "Random draw" not in formula


def test_far_above_the_weights_the_formula_shows_the_rule_that_was_used(open_scene):
    user = open_scene("three-units", temperature=100, rule="metropolis")
    user.press(Qt.Key_Right)
    assert "σ(−(−3) / 100) = 0.5075" in formula_of(user)


def test_a_box_never_reads_a_comma_as_something_else(open_scene):
    user = open_scene("frustrated")
    boxes = user.tab.sidebar.form.editors
    before = user.snapshot.parameters
    user.enter(boxes["sweeps"], "1,5")
    assert "1.5" in user.notice
    user.enter(boxes["start"], "1,000")
    assert user.notice == "1,000 could be 1000 or 1; type the one that you mean."
    assert user.snapshot.parameters == before
    user.enter(boxes["sweeps"], "1,000")
    user.enter(boxes["start"], "1,5")
    assert (user.snapshot.parameters.sweeps, user.snapshot.parameters.start) == (1000, 1.5)
