"""What the strip shows for the stack: the passes of a batch, a trip or a dream."""

from gui.experiments.stack.batch_view import free_superscript
from gui.widgets.step_strip import StripStep
from simulator.deep.base_trainer import PASSES, Trainer
from simulator.deep.dbm import DbmTrainer
from simulator.deep.dreams import Dreams
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.experiments.stack.round_trip import RoundTrip
from simulator.experiments.stack.snapshot import StackSnapshot

_UPDATE = StripStep("Δw", "accent", "Every weight takes its step.")
_BACKPROPAGATION = [
    StripStep("input", "clamped", "A batch of labelled examples goes in."),
    StripStep("forward", "clamped", "Each layer passes its means up."),
    StripStep("loss", "heat", "The cross-entropy says how wrong the predictions are."),
    StripStep("backward", "free", "The error's gradient passes down, layer by layer."),
    _UPDATE,
]
_ORIGINS = {
    "cd": "The visible units are rebuilt from h⁰.",
    "pcd": "The chains go on from where they stopped.",
    "pt": "The chains go on, and swap with hotter twins.",
}


def _passes(trainer: Trainer) -> list[StripStep]:
    if not isinstance(trainer, RbmTrainer):
        return _BACKPROPAGATION
    mark = free_superscript(trainer)
    deep = isinstance(trainer, DbmTrainer)
    clamped = StripStep("h⁰ up", "clamped", "One exact step gives every P(h = 1 | v⁰), and so ρ⁺.")
    mean_field = StripStep(
        "mean field", "clamped", "h¹ and h² settle on their means, which give ρ⁺."
    )
    return [
        StripStep("v⁰ data", "clamped", "The visible units are clamped to a batch of examples."),
        mean_field if deep else clamped,
        StripStep(
            "v and h²" if deep else f"v{mark} down", "free", _ORIGINS[trainer.parameters.method]
        ),
        StripStep("h¹" if deep else f"h{mark} up", "free", "One more step up gives ρ⁻."),
        _UPDATE,
    ]


def _training(snapshot: StackSnapshot, by_pass: bool) -> tuple[list[StripStep], str]:
    trainer = snapshot.active
    parameters = snapshot.parameters
    steps = _passes(trainer)
    done = (trainer.ticks - 1) % PASSES
    tasks = {
        "tune": "Fine-tuning",
        "race": "The race",
        "features": "Logistic regression",
        "machine": "The deep machine",
    }
    layer = trainer.place < len(parameters.sizes)
    task = f"RBM {trainer.place + 1}" if layer else tasks[parameters.then]
    if not trainer.ticks:
        ready = (
            "is done already. Play to go on" if trainer.ready_made else "is ready. Play to begin"
        )
        return steps, f"{task} {ready}, or step through a batch."
    steps = [step._replace(current=k == done and by_pass) for k, step in enumerate(steps)]
    epoch, batch = divmod((trainer.ticks - 1) // PASSES, trainer.batches)
    where = f"batch {batch + 1:,} of {trainer.batches:,}"
    if by_pass and done < PASSES - 1:
        return steps, f"{task}, batch {batch + 1:,}. {steps[done].help}"
    planned = (
        f" of {trainer.planned_epochs:,}"
        if epoch < trainer.planned_epochs and not trainer.ready_made
        else ""
    )
    return steps, f"{task}: epoch {epoch + 1:,}{planned}, {where}."


def _round_trip(round_trip: RoundTrip) -> tuple[list[StripStep], str]:
    depth = len(round_trip.stack.layers)
    made = len(round_trip.stops)
    names = ["pixels", *(f"layer {k + 1}" if depth < 4 else str(k + 1) for k in range(depth))]
    steps = [
        StripStep(f"↑ {name}", "clamped", "Each unit is drawn given the layer below.")
        for name in names[1:]
    ]
    steps += [
        StripStep(f"↓ {name}", "free", "Each unit is drawn given the layer above.")
        for name in names[-2::-1]
    ]
    if not made:
        return steps, "Draw on the pad, or play to send this picture up."
    stop = round_trip.stops[-1]
    count = f"{int(stop.states.sum()):,} of {len(stop.states):,} units are on."
    steps[made - 1] = steps[made - 1]._replace(current=True)
    if made == round_trip.length:
        return steps, "The pixels are shown as probabilities."
    return steps, f"{steps[made - 1].help} {count}"


def _dreaming(dreams: Dreams) -> tuple[list[StripStep], str]:
    cooling = dreams.beta < 1
    steps = [
        StripStep(
            "cool the top RBM from noise", "heat", "β rises to 1 over the first steps.", cooling
        ),
        StripStep(
            "Gibbs steps at the top, then one pass down",
            "free",
            "Only the top two layers run as a chain.",
            not cooling,
        ),
    ]
    if not dreams.steps:
        return steps, "Play to let the top RBM run free."
    if cooling:
        return steps, f"Cooling: β = {dreams.beta:.2f}."
    return steps, "No picture is going in: these come from the weights alone."


def strip_for(snapshot: StackSnapshot, by_pass: bool) -> tuple[list[StripStep], str]:
    if snapshot.round_trip:
        return _round_trip(snapshot.round_trip)
    if snapshot.dreams and snapshot.mode == "dream":
        return _dreaming(snapshot.dreams)
    return _training(snapshot, by_pass)
