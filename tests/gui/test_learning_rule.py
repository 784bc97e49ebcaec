from gui.experiments.learning.formulas import rule_lines
from simulator.runs.scenes import bundled_scene


def test_the_scaled_rule_shows_its_rate_divided_by_the_temperature(qapp):
    changes = {"rule": "scaled", "rate": 0.3, "temperature": 2, "final_rate": 1}
    experiment = bundled_scene("visible-only").varied(changes).experiment()
    experiment.advance(experiment.step_schedule.length)
    lines = rule_lines(experiment.snapshot(), (0, 1))
    assert "= (0.3 / 2) × (" in "".join(piece.source for line in lines for piece in line)
