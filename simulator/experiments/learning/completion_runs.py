"""A trained machine at work: one annealed run after another, on a cue or on nothing."""

import copy

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.boltzmann.completion import begin_completion, completion_plan
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.boltzmann.patterns import ON, UNKNOWN
from simulator.boltzmann.phase_correlations import Phase

_RESULTS_KEPT = 24


class CompletionRuns:
    """Annealed runs of a trained machine, one after another.

    `cue` (K,) marks each visible unit OFF, ON or UNKNOWN. The weights stay as they are.
    """

    def __init__(
        self,
        network: Network,
        parameters: LearningParameters,
        cue: Ints,
        key: np.uint64,
        serial: int,
    ) -> None:
        self.cue = cue
        self._network = network
        self._key = key
        self.serial = serial
        self.plan = completion_plan(network.size, parameters, cue != UNKNOWN)
        self.phase: Phase | None = None
        self.runs = self.offset = 0
        self.results: tuple[Bools, ...] = ()  # the visible states that runs ended in, newest first
        self.total = np.zeros(len(cue))

    def copy(self) -> "CompletionRuns":
        twin = copy.copy(self)
        twin.phase = self.phase and self.phase.copy()
        return twin

    @property
    def mean(self) -> Floats | None:
        """How often each visible unit was on, over the measured sweeps of all finished runs."""
        off = OFF_VALUE[self._network.states]
        return (self.total / self.runs - off) / (1 - off) if self.runs else None

    def advance(self, ticks: int) -> None:
        while ticks:
            if self.phase is None or self.phase.finished:
                cues = (self.cue == ON)[None]
                serial = self.serial + self.runs
                self.phase = begin_completion(self._network, self.plan, cues, self._key, serial)
            stride = min(ticks, self.plan.length - self.offset)
            self.phase.advance(stride)
            ticks = ticks - stride
            self.offset = (self.offset + stride) % self.plan.length
            if self.phase.finished:
                visible = slice(len(self.cue))
                self.runs += 1
                self.total = self.total + self.phase.run_means()[0, visible]
                self.results = (self.phase.states[0, visible] > 0, *self.results)[:_RESULTS_KEPT]
