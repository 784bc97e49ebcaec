"""Adds the icon and the command `boltzmann-studio.exe` to the folder that is to be installed."""

import io
import sys
import zipfile
from importlib import resources
from pathlib import Path

import resvg_py
from PIL import Image

drawing, program = map(Path, sys.argv[1:])

picture = resvg_py.svg_to_bytes(svg_path=str(drawing), width=256, height=256)
Image.open(io.BytesIO(bytes(picture))).save(program / "icon.ico")

# As pip makes a command: distlib's launcher, the line that names Python, and a zipped script.
script = io.BytesIO()
with zipfile.ZipFile(script, "w") as archive:
    archive.writestr("__main__.py", "import sys\nfrom main import main\nsys.exit(main())\n")
launcher = (resources.files("distlib") / "t64.exe").read_bytes()
python = b"#!<launcher_dir>\\..\\python\\python.exe\r\n"
(program / "bin").mkdir()
(program / "bin" / "boltzmann-studio.exe").write_bytes(launcher + python + script.getvalue())
