"""Has it reached equilibrium? A chain's autocorrelation, and what follows from it."""

import numpy as np

from gui.plots.curve import Curve
from gui.plots.plot import Plot
from gui.widgets.legend import Key, Legend
from gui.widgets.numbers import number, round_up
from simulator.basics.chain_mixing import ENOUGH_SAMPLES, LEAST_VALUES, MOST_DRIFT, Mixing

TITLE = "Has it reached equilibrium?"
_ANSWERS = {
    "drifting": Key("Not yet: the run's four quarters disagree.", "heat"),
    "thin": Key(f"Too early: under {ENOUGH_SAMPLES} independent samples.", "heat"),
    "settled": Key("It looks so, as far as one chain can tell.", "clamped"),
}


class EquilibriumView(Plot):
    def __init__(self, step: str, quantity: str) -> None:
        super().__init__(f"lag, in {step}s", "correlation", counted=True)
        self._step = step
        self._quantity = quantity
        self._lags = 10.0
        self.answer = Legend()
        self.rows.insertWidget(0, self.answer)
        self.legend.setToolTip(
            f"<p>From the autocorrelation ρ of {quantity}: τ = 1 + 2 Σ ρ is how many {step}s make "
            "one independent sample, and the effective sample size is the count divided by τ. "
            f"R compares the run's quarters; above {MOST_DRIFT}, it is still drifting.</p>"
        )

    def set_message(self, message: str) -> None:
        super().set_message(message)
        self.answer.setVisible(not message)

    def show_mixing(self, mixing: Mixing) -> None:
        if mixing.finding == "short":
            self.set_message(f"That takes at least {LEAST_VALUES} {self._step}s after the burn-in.")
        elif mixing.finding == "frozen":
            self.set_message(f"The chain is frozen: {self._quantity} has not changed at all.")
        else:
            wanted = max(10, 2 * mixing.time)
            if not wanted <= self._lags <= 4 * wanted:
                self._lags = round_up(wanted)
            lags = np.arange(len(mixing.correlations))
            facts = (
                f"τ = {number(mixing.time, 3)}",
                f"effective samples {mixing.effective:,.0f} of {mixing.count:,}",
                f"R = {min(mixing.drift, 99):.2f}",
            )
            label = f"autocorrelation of {self._quantity}"
            curve = Curve(label, "accent", lags, mixing.correlations[lags], "bar")
            self.show_curves([curve], (0, self._lags), (-0.35, 1.05), [*map(Key, facts)])
            self.answer.set_keys([_ANSWERS[mixing.finding]])
