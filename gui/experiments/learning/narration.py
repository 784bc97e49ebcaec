"""The phase strip: where in an epoch, or in a run of the trained net, we are."""

from gui import theme
from gui.widgets.numbers import number
from gui.widgets.step_strip import StripStep
from simulator.boltzmann.starting_network import departures
from simulator.experiments.learning.snapshot import LearningSnapshot, Stage

_STAGES = {
    Stage.CLAMP: (
        "clamp",
        "clamped",
        "Fix the visible units to a pattern; randomise the hidden ones.",
    ),
    Stage.SETTLE_CLAMPED: ("settle", "clamped", "Anneal the unclamped units towards equilibrium."),
    Stage.MEASURE_CLAMPED: ("measure ρ⁺", "clamped", "Average each pair's product of states."),
    Stage.RELEASE: (
        "release",
        "free",
        "Nothing is clamped; start from a random or persistent state.",
    ),
    Stage.SETTLE_FREE: ("settle", "free", "Anneal all units towards equilibrium."),
    Stage.MEASURE_FREE: ("measure ρ⁻", "free", "Average each pair's product of states."),
    Stage.UPDATE: ("Δw", "accent", "Move each weight by the difference between ρ⁺ and ρ⁻."),
}
_STAGES_OF_MODE = {"learn": range(7), "complete": range(3), "dream": range(3, 6)}


def narration(snapshot: LearningSnapshot) -> str:
    moment = snapshot.moment
    learning = snapshot.mode == "learn"
    if learning and snapshot.task.data.is_blank:
        return "There are no patterns yet. Choose Edit, and type or draw some."
    start = snapshot.task.start
    if learning and start and not snapshot.tick and start.weights.any():
        phrases = ["Ready, with the given weights", *departures(start, snapshot.parameters)]
        return f"{', '.join(phrases)}."
    if moment.stage == Stage.READY:
        if theme.look.hall:
            return ""
        return {
            "learn": "Ready. Play, or step, to begin the clamped phase.",
            "complete": "Click the cue's pixels to make them on, off or unknown, then play.",
            "dream": "Play to let the net run free, with its weights fixed.",
        }[snapshot.mode]
    if moment.stage == Stage.UPDATE:
        return f"Epoch {snapshot.epoch:,} is done: the weights are updated."
    phase = "Clamped phase" if moment.stage <= Stage.MEASURE_CLAMPED else "Free phase"
    if not moment.runs and theme.look.hall:
        return f"{phase}, summed exactly."
    if not moment.runs:
        return f"{phase}, summed exactly over every state. Shades are mean states."
    run = f"{phase}, run {moment.run + 1} of {moment.runs}" if learning else "Weights fixed"
    if snapshot.parameters.noisy and snapshot.pattern is not None:
        run += ", with noisy bits"
    if not moment.sweeps:
        return f"{run}: every unit is clamped, so there is nothing to settle."
    sweeps = f"{moment.sweeps_done} of {moment.sweeps} sweeps done"
    return f"{run}: {sweeps}" + (f", T = {number(moment.temperature, 3)}" if moment.details else "")


def steps_of(snapshot: LearningSnapshot) -> list[StripStep]:
    stages = [Stage(k) for k in _STAGES_OF_MODE[snapshot.mode]]
    steps = [StripStep(*_STAGES[stage], current=stage == snapshot.moment.stage) for stage in stages]
    return steps if snapshot.mode == "learn" else [*steps[:2], steps[2]._replace(name="read out")]
