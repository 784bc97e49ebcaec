"""The repair scene on every held-out 3, Hopfield capacity, and the lattice against Onsager"""

import numpy as np

from simulator.basics.ising import onsager_energy
from simulator.experiments.memory.repair_state import ShowPicture
from simulator.runs.scenes import bundled_scene
from tests.support import finished


def measure(_data):
    for mask in ("bottom", "right", "random"):
        repair, counts = bundled_scene("repair-a-three").varied({"mask": mask}).experiment(), []
        for index in range(len(repair.snapshot().data.test)):
            repair.apply(ShowPicture(index))
            counts.append([*finished(repair).metrics().values()])
        ours, plain = np.mean(counts, axis=0)
        print(f"{mask}: {ours:.1f} pixels wrong against {plain:.1f}, {1 - ours / plain:.0%} fewer")
    now = finished(bundled_scene("capacity").varied({"rounds": 100}).experiment()).snapshot()
    print(
        "recall by load:",
        *(f"{a:.2f}: {r:.0%};" for a, r in zip(now.loads, now.recall, strict=True)),
    )
    print(f"half lost at {now.breakdown:.3f}")
    for temperature in (2, 3):
        errors = []
        for seed in range(10):
            settings = {"side": 64, "temperature": temperature}
            lattice = bundled_scene("ising").varied(settings, seed).experiment()
            lattice.advance(20_000)
            errors.append(abs(lattice.metrics()["energy"] - onsager_energy(np.array(temperature))))
        print(f"64×64 at T = {temperature}: at worst {max(errors):.4f} from Onsager, in 10 seeds")
