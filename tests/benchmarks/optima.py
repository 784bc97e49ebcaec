"""Default annealing against known optima, seeds 0 to 4"""

import csv
import time

from simulator import anneal, read_problem


def measure(data):
    for row in csv.DictReader((data / "optima.csv").read_text().splitlines()):
        problem, known = read_problem(data / row["file"]), float(row["value"])
        problem = problem.as_maximization() if "MAXIMISE" in row["sense"] else problem
        anneal(problem.network, sweeps=1)
        began = time.perf_counter()
        found = [problem.objective(anneal(problem.network, seed=s).best_state) for s in range(5)]
        gap = max(abs(value / known - 1) for value in found)
        print(
            f"{row['file']}: {known:g} ({row['status']}) reached in {found.count(known)} of 5; "
            f"worst gap {gap:.2%}; {(time.perf_counter() - began) / 5:.2f} s each"
        )
