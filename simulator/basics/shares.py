"""How well some trials measure a probability."""

import math


def share_error(successes: float, trials: int) -> float:
    """One standard error of successes / trials.

    The spread is that with two more successes and two more failures (Agresti and Coull), so that
    five out of five is not taken for certainty.
    """
    share = (successes + 2) / (trials + 4)
    return math.sqrt(share * (1 - share) / trials)
