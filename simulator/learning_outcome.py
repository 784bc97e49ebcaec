"""How a finished run of learning turned out, in the same words for every kind of model."""

from dataclasses import dataclass
from typing import Literal

OutcomeKind = Literal["learned", "improving", "stuck", "unknown"]

_HEADLINES: dict[OutcomeKind, str] = {
    "learned": "Learned",
    "improving": "Still improving",
    "stuck": "Stuck",
    "unknown": "Cannot tell how well it learned",
}


@dataclass(frozen=True)
class Outcome:
    """A verdict on a finished run; `str` words it.

    `kind` is "learned", "improving", "stuck", or "unknown" where nothing affordable can decide.
    `evidence` is a clause with what was measured, such as "KL = 0.693, and the gradient is 0".
    `advice` is whole sentences on what to try, and may be empty.
    """

    kind: OutcomeKind
    evidence: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{_HEADLINES[self.kind]}: {self.evidence}. {self.advice}".rstrip()


def outcome_kind(gap: float | None, close_enough: float, improving: bool) -> OutcomeKind:
    """`gap` is how far the run ended from the best possible, or None where that is not known.

    `improving` needs evidence that a falling rate cannot fake, such as the gradient or a trial
    of more steps: a curve also flattens when the steps shrink.
    """
    if gap is not None and gap <= close_enough:
        return "learned"
    if improving:
        return "improving"
    return "unknown" if gap is None else "stuck"
