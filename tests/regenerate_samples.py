"""Writes the samples of saved files: python -m tests.regenerate_samples [--release COMMIT].

By default it writes the present format, from the oldest samples, which between them hold every
part of every schema. With --release, that commit's code saves every scene, with edits.
A released format keeps its samples for ever, so existing ones are replaced only with --replace.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"
EXPECTED = "expected.json"


def write_scenes(folder):
    """Runs in a process of its own, with the chosen code first on its path."""
    from edited_runs import edited_run, model_hash

    listing = subprocess.run(
        [sys.executable, "main.py", "scenes", "--json"], capture_output=True, check=True
    )
    expected = {}
    for scene in json.loads(listing.stdout)["scenes"]:
        run = edited_run(scene["name"], small=True)
        run.save(folder / f"{scene['name']}.bms")
        expected[scene["name"]] = {"metrics": run.metrics, "model": model_hash(run)}
    (folder / EXPECTED).write_text(json.dumps(expected, indent=1), encoding="utf-8")


def _without_compression(path):
    """The same members, stored plainly, so that xz can see that many files hold the same digits."""
    content = io.BytesIO()
    with zipfile.ZipFile(path) as saved, zipfile.ZipFile(content, "w") as plain:
        for name in saved.namelist():
            plain.writestr(zipfile.ZipInfo(name), saved.read(name))
    return content.getvalue()


def _bundle(folder, target):
    with tarfile.open(target, "w:xz", preset=9) as bundle:
        for path in sorted(folder.iterdir(), key=lambda path: path.stat().st_size):
            content = _without_compression(path) if path.suffix == ".bms" else path.read_bytes()
            member = tarfile.TarInfo(path.name)
            member.size = len(content)
            bundle.addfile(member, io.BytesIO(content))


def _claim(target, replace):
    if target.exists() and not replace:
        sys.exit(f"{target.name} exists already; see --help")
    return target


def write_release(commit, replace):
    with tempfile.TemporaryDirectory() as scratch:
        code = Path(scratch) / "code"
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as tree:
            tree.extractall(code, filter="data")
        folder = Path(scratch) / "scenes"
        folder.mkdir()
        script = "import sys, regenerate_samples as r; r.write_scenes(r.Path(sys.argv[1]))"
        paths = {"PYTHONPATH": os.pathsep.join(map(str, (code, ROOT / "tests")))}
        subprocess.run(
            [sys.executable, "-c", script, folder], cwd=code, env=os.environ | paths, check=True
        )
        with zipfile.ZipFile(next(folder.glob("*.bms"))) as sample:
            version = json.loads(sample.read("experiment.json"))["format"]
        _bundle(folder, _claim(SAMPLES / f"every-scene-format-{version}.tar.xz", replace))


def write_present_format(replace):
    from simulator import Run
    from simulator.files.saved.migrations import FORMAT

    folder = _claim(SAMPLES / f"saved-format-{FORMAT}", replace)
    folder.mkdir(exist_ok=True)
    expected = {}
    for path in sorted((SAMPLES / "saved-format-1").glob("*.bms")):
        run = Run(path)
        run.save(folder / path.name)
        expected[path.name] = run.metrics
    (folder / "metrics.json").write_text(json.dumps(expected, indent=1), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", metavar="COMMIT")
    parser.add_argument("--replace", action="store_true")
    options = parser.parse_args()
    if options.release:
        write_release(options.release, options.replace)
    else:
        write_present_format(options.replace)


if __name__ == "__main__":
    main()
