"""The dimod sampler."""

import unittest

import dimod
import dimod.testing
import pytest

from simulator import InputError
from simulator.ocean import AnnealingSampler


@dimod.testing.load_sampler_bqm_tests(AnnealingSampler)
class TestDimodsOwnCases(unittest.TestCase):
    def test_the_interface(self):
        dimod.testing.assert_sampler_api(AnnealingSampler())


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_it_finds_the_enumerated_minimum_under_any_labels(vartype):
    labels = [3, "a", (0, 1), frozenset("xy"), 0, "3", -1.5, 1]
    bqm = dimod.generators.gnp_random_bqm(labels, 0.7, vartype, random_state=1)
    bqm.add_linear_from((label, -0.9) for label in labels[::2])
    found = AnnealingSampler().sample(bqm, num_reads=9, num_sweeps=200, seed=0)
    dimod.testing.assert_sampleset_energies(found, bqm)
    assert (len(found), found.vartype) == (9, bqm.vartype)
    assert found.first.sample == dimod.ExactSolver().sample(bqm).first.sample


def test_the_seed_that_it_drew_repeats_the_reads():
    bqm = dimod.generators.ran_r(1, 40, seed=0)
    first, second = (AnnealingSampler().sample(bqm, num_sweeps=2) for _ in range(2))
    again = AnnealingSampler().sample(bqm, num_sweeps=2, seed=first.info["seed"])
    assert (first.record.sample == again.record.sample).all()
    assert (first.record.sample != second.record.sample).any()


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="sample_qubo"):
        AnnealingSampler().sample({(0, 1): 1})
    with pytest.raises(InputError, match="num_reads"):
        AnnealingSampler().sample_qubo({(0, 1): 1}, num_reads=0)
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning, match="beta_range"):
        AnnealingSampler().sample_ising({"a": 1}, {}, beta_range=(1, 2))
