"""The stack's defaults on small data, and its scenes' claims, over many seeds."""

import tempfile
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from simulator import as_examples, read_examples, score, train_stack
from simulator.deep.examples import Dataset
from simulator.deep.scoring import finish
from simulator.files.download import FILES
from simulator.runs.scenes import bundled_scene
from simulator.runs.stack_scenes import untrained_stack_scene
from tests.support import finished, parity_rows, scene_from_file


def parity():
    for bits, hidden in ((3, 6), (4, 8)):
        rows = parity_rows(bits)
        stacks = (train_stack(rows, hidden, seed=seed) for seed in range(10))
        gaps = [-np.log(len(rows)) - score(stack, rows).log_likelihood for stack in stacks]
        print(f"{bits}-bit parity, {hidden} hidden, KL:", np.round(gaps, 3), flush=True)
        scene = untrained_stack_scene(Dataset("parity", as_examples(rows)), "parity")
        gaps = [finished(scene.varied({}, seed).experiment()).metrics()["kl"] for seed in range(10)]
        print("  in the window:", np.round(gaps, 3), flush=True)


def features(data, runs=((300, 0), (300, 1), (3000, 0), (3000, 1), (10_000, 0))):
    pixels = read_examples(data / "mnist" / FILES[0], labels=data / "mnist" / FILES[1])
    table = np.column_stack([pixels.labels.astype(int), pixels.levels])
    header = ",".join(["label", *(f"pixel{k}" for k in range(pixels.width))])
    for rows, seed in runs:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "digits.csv"
            np.savetxt(path, table[:rows], "%d", ",", header=header, comments="")
            scene = scene_from_file(path).varied({"hidden": "200, 200", "then": "features"}, seed)
        run = finished(scene.experiment())
        own = run.setup.data
        train, test = (part.probabilities(slice(None)) for part in (own.train, own.test))
        theirs = []
        for rbm in (None, *run.snapshot().stack.layers):
            if rbm:
                train, test = rbm.hidden_means(train), rbm.hidden_means(test)
            model = LogisticRegression(max_iter=2000).fit(train, own.train.labels)
            theirs.append(f"{model.score(test, own.test.labels):.1%}")
        print(f"{rows:,} rows, seed {seed}. {run.verdict()} scikit-learn: {theirs}", flush=True)


def scenes(seeds=range(1, 4)):
    for seed in seeds:
        results = []
        for method in ("cd", "pcd", "pt"):
            scene = bundled_scene("true-likelihood").varied({"method": method}, seed)
            trainer, monitor = finished(scene.experiment()).snapshot().layer(0)
            likelihood = finish(monitor.likelihood(trainer)).log_likelihood
            results.append(
                f"{method} {likelihood:.1f} nats, error {monitor.curves.rows[-1, -1]:.4f}"
            )
        print(f"true-likelihood, seed {seed}:", "; ".join(results), flush=True)
    for name in ("features", "build-a-stack"):
        for seed in seeds:
            run = finished(bundled_scene(name).varied({}, seed).experiment())
            print(f"{name}, seed {seed}: {run.verdict()}", flush=True)


def measure(data):
    parity()
    features(data)
    scenes()
