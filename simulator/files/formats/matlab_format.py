"""MATLAB's .mat files."""

from functools import cached_property

from scipy.io import loadmat

from simulator.arrays import Array
from simulator.files.data_source import Source
from simulator.files.formats.array_format import ArrayReader


class MatlabReader(ArrayReader):
    name = "a MATLAB file"

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return source.signature.startswith(b"MATLAB ")

    @cached_property
    def arrays(self) -> dict[str, Array]:
        variables = loadmat(self.source.paths[0])
        return {name: value for name, value in variables.items() if not name.startswith("__")}
