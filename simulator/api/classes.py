"""The public classes that take arguments: the engine's own, with what each argument may be."""

from simulator.api import argument_kinds as kinds
from simulator.api import data_frames as frames
from simulator.api.wrapping import guard
from simulator.boltzmann.exact import Exact, ExactFit
from simulator.boltzmann.gibbs_sampler import Sampler
from simulator.boltzmann.network import Network
from simulator.boltzmann.problem import Problem
from simulator.deep.rbm import Rbm
from simulator.deep.stack import Stack
from simulator.gan.generator import Generator
from simulator.runs.run import Run

__all__ = ["Exact", "ExactFit", "Generator", "Network", "Problem", "Rbm", "Run", "Sampler", "Stack"]

guard(Network, "__init__", {"weights": frames.to_weights}, names=kinds.NAMES)
guard(Problem, "__init__", network=kinds.NETWORK)
guard(Problem, "objective", state=kinds.NUMBERS)

guard(Sampler, "__init__")
guard(Sampler, "sample")  # which makes no use of BLAS
guard(Exact, "__init__")
guard(Exact, "states", numbers=kinds.NUMBERS)
guard(ExactFit, "__init__", {"patterns": frames.to_patterns}, network=kinds.NETWORK)

guard(Stack, "__init__", layers=kinds.LAYERS)
guard(Stack, "features", {"examples": frames.to_examples}, one_thread=True)
guard(Stack, "classify", {"examples": frames.to_examples}, one_thread=True)
guard(Generator, "sample", one_thread=True, label=kinds.LABEL)

guard(Run, "__init__", one_thread=True, scene=kinds.SCENE)
guard(Run, "step", one_thread=True, grain=kinds.TEXT)
guard(Run, "set", one_thread=True)
guard(Run, "set_twin", one_thread=True)
guard(Run, "edit", one_thread=True)
guard(Run, "reset", one_thread=True)
guard(Run, "rewind", one_thread=True)
guard(Run, "send_to", tab=kinds.TEXT)
guard(Run, "train_on", {"data": frames.to_new_data}, data=kinds.DATA)
guard(Run, "save")
guard(Run, "history", one_thread=True)
guard(Run, "picture", one_thread=True, panel=kinds.TEXT)
