"""In how many of ten seeds each claim of the scenes and the lessons holds"""

from collections import Counter
from functools import partial

from tests.claims.of_scenes import SCENES, scene_claims
from tests.claims.of_steps import STEPS, step_claims

SEEDS = range(101, 111)  # none is a scene's own


def measure(_data, only=None):
    trials = {name: partial(scene_claims, name) for name in SCENES}
    trials |= {title: partial(step_claims, title) for title in STEPS}
    claims_by_count = Counter()
    for name in only or trials:
        counts = Counter()
        for seed in SEEDS:
            for words, held in trials[name](seed):
                counts[words] += bool(held)
        claims_by_count.update(counts.values())
        for words, count in counts.items():
            if count < len(SEEDS):
                print(f"{count:2} of {len(SEEDS)}  {name}: {words}", flush=True)
    for count, claims in sorted(claims_by_count.items(), reverse=True):
        print(f"{claims} claims hold in {count} of {len(SEEDS)} seeds")
