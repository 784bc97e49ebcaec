"""Formats that are known but not read, so that each can be refused by its name."""

import re
from typing import NamedTuple

from simulator.errors import InputError
from simulator.files.data_source import Source
from simulator.files.formats.base import Reader


class _Format(NamedTuple):
    """A format is known by the `start` of a file, by a `member` of a zip, or by its `endings`."""

    name: str
    advice: str
    start: bytes = b""
    member: str = ""
    endings: str = ""

    def fits(self, source: Source) -> bool:
        file_name = source.paths[0].name.lower().removesuffix(".gz")
        return bool(
            (self.start and re.match(self.start, source.signature, re.DOTALL))
            or file_name.endswith(tuple(self.endings.split()))
            or (self.member and any(re.match(self.member, name) for name in source.zip_members))
        )


_SAVEZ = "save its arrays with numpy.savez"
_PICTURE = "export it as PNG or JPEG"
_COPY = "copy its table into a spreadsheet, or paste the cells"
_RESAVE = "in MATLAB or Octave, save it again with save(name, '-v7')"
_FORMATS = (
    _Format(
        "a PDF document",
        "File > Open takes it as slides; for data, export a picture in it as PNG, or paste cells",
        b"%PDF-",
    ),
    _Format("a lesson", "it is not data, so open it with File > Open", endings=".toml"),
    _Format("a HEIC photo", _PICTURE, b".{4}ftyp(hei|hev|mif1|msf1)", endings=".heic .heif"),
    _Format("an AVIF picture", _PICTURE, b".{4}ftypavi"),
    _Format("an SVG drawing", _PICTURE, rb"<svg\s", endings=".svg"),
    _Format("a Photoshop picture", _PICTURE, b"8BPS\0"),
    _Format("a film", "export its frames as a folder of PNG files", b"\0.{3}ftyp|\x1aE\xdf\xa3"),
    _Format(
        "a TSPLIB file",
        "the salesman scene makes its own cities, and a QUBO of the tour can be opened instead",
        rb"(\xef\xbb\xbf)?\s*NAME *:[^\r\n]*\s+(TYPE *: *(A?TSP|TOUR|CVRP)|DIMENSION *:"
        rb"|COMMENT *:)",
        endings=".tsp .atsp",
    ),
    _Format("a DIMACS formula", "turn its clauses into a QUBO first", endings=".cnf .wcnf"),
    _Format(
        "a graph in GraphML, GML or GEXF",
        "write it as a list of edges, as networkx.write_weighted_edgelist does",
        endings=".graphml .gml .gexf",
    ),
    _Format("a MATLAB v7.3 file", _RESAVE, rb"MATLAB 7\.3 MAT"),
    _Format("an Octave binary file", _RESAVE, b"Octave-1-[LB]"),
    _Format("an HDF5 file", f"open it with h5py and {_SAVEZ}", b"\x89HDF\r\n"),
    _Format("a NetCDF file", f"open it with xarray and {_SAVEZ}", b"CDF[\x01\x02\x05]"),
    _Format("a Parquet table", "write it with pandas' to_csv", b"PAR1\x15", endings=".parquet"),
    _Format("an Arrow or Feather table", "write it with pandas' to_csv", b"ARROW1\0"),
    _Format("an SQLite database", "export one table as CSV", b"SQLite format 3\0"),
    _Format(
        "an SPSS, Stata or SAS table",
        "export it as CSV",
        rb"\$FL[23]@|<stata_dta>",
        endings=".sas7bdat",
    ),
    _Format("an R data file", "in R, use write.csv", b"RD[XA][23]\n", endings=".rdata .rda .rds"),
    _Format("a PyTorch file", f"in Python, {_SAVEZ}", member=r".*/data\.pkl$", endings=".pt .pth"),
    _Format(
        "a Keras, ONNX or safetensors model",
        "save an RBM's W, a and b with numpy.savez",
        endings=".keras .onnx .safetensors",
    ),
    _Format(
        "a Python pickle",
        f"opening one can run any code, so if you trust it, load it in Python and {_SAVEZ}",
        b"\x80[\x02-\x05]",
        endings=".pkl .pickle .joblib",
    ),
    _Format(
        "a dimod binary model", "write to_serializable() as JSON with json.dump", b"DIMOD[BCDQ]"
    ),
    _Format("a Jupyter notebook", f"run it, and {_SAVEZ}", endings=".ipynb"),
    _Format("a Word document", _COPY, rb"\{\\rtf", member="word/", endings=".doc"),
    _Format(
        "a PowerPoint presentation",
        f"for slides, export it as PDF; for data, {_COPY}",
        member="ppt/",
        endings=".ppt",
    ),
    _Format("an OpenDocument text or presentation", _COPY, endings=".odt .odp"),
    _Format("a Numbers sheet", "export it as xlsx or CSV", endings=".numbers"),
    _Format(
        "an archive",
        "unpack it, and open what it holds",
        b"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh[1-9]1AY",
        endings=".tar .tgz",
    ),
)


def _format_of(source: Source) -> _Format | None:
    if not source.signature:  # a folder, a pipe or pasted text
        return None
    return next((known for known in _FORMATS if known.fits(source)), None)


class RefusedReader(Reader):
    """Reads nothing, but says what the file is and what to do."""

    name = "a format that is not read"

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return _format_of(source) is not None

    def refusal(self) -> InputError:
        known = _format_of(self.source)
        assert known is not None
        return InputError(f"this is {known.name}, which is not read here; {known.advice}")
