"""How well a small RBM fits its patterns: the exact KL over time, and state by state."""

import numpy as np

from gui.plots.fit import KlAndLikelihoodPlot
from gui.plots.plot import epoch_range
from gui.plots.state_bars import AllStates, Bars, StateBars
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.legend import Key
from simulator.boltzmann.exact import decode, encode
from simulator.deep.examples import guessed_shape
from simulator.experiments.search.state_histogram import state_label
from simulator.experiments.stack.small_rbm.snapshot import SmallRbmSnapshot

_MOST_LISTED_UNITS = 12


class KlPlot(KlAndLikelihoodPlot):
    def show_snapshot(self, snapshot: SmallRbmSnapshot) -> None:
        if snapshot.setup.data.is_blank:
            self.set_message("The KL divergence needs patterns.")
            return
        fit = snapshot.fit
        history = snapshot.history
        epochs = np.append(history.column("epoch"), snapshot.epoch)
        kl = np.append(history.column("kl"), fit.kl)
        likelihoods = np.append(history.column("log_likelihood"), fit.log_likelihood)
        self.show_fit(epochs, kl, likelihoods, epoch_range(snapshot.epoch, snapshot.last_epoch))


class PatternBars(StateBars):
    """Patterns with gaps have no state of their own, so the data's bars are of the whole ones."""

    def show_snapshot(self, snapshot: SmallRbmSnapshot) -> None:
        data = snapshot.setup.data
        width = data.width
        whole = np.ones(len(data.on), bool) if data.gaps is None else ~data.gaps.any(axis=1)
        states = data.on[whole]
        shares = data.shares[whole] / (data.shares[whole].sum() or 1)
        if width <= _MOST_LISTED_UNITS:
            shares = np.bincount(encode(states), shares, minlength=1 << width)
            states = decode(np.arange(1 << width), width) > 0
        elif not len(states):
            self.set_message("There are too many states to list, and no whole patterns.")
            return
        model = snapshot.fit.probabilities(states)
        columns = guessed_shape(width)[1]
        room = self.room_for(columns)
        if width <= 4 and len(states) > room:
            columns = 1
            room = len(states)
        shown = np.arange(len(states))
        if len(states) > room:
            shown = np.lexsort((-model, -shares))[:room]
        every = len(shown) == 1 << width
        names = snapshot.rbm.names[:width]
        self.set_bars(
            Bars(
                states=states[shown],
                filled=model[shown],
                outlined=shares[shown],
                others=not every,
                columns=columns,
                keys=[
                    Key("model", "free", "bar"),
                    Key("data" if whole.all() else "data without gaps", "clamped", "outline"),
                ],
                axis="visible state",
                label=lambda on: state_label(on, snapshot.rbm.states),
                all_states=AllStates(names, model, shares) if len(states) == 1 << width else None,
            )
        )
        self._listed = states, model, shares

    def sheet(self) -> Sheet:
        """Where the states are too many to list, it has every whole pattern."""
        if self.bars is None or self.bars.all_states:
            return super().sheet()
        states, model, shares = self._listed
        rows = zip(map(self.bars.label, states), model.tolist(), shares.tolist(), strict=True)
        return [super().sheet()[0], *map(list, rows)]
