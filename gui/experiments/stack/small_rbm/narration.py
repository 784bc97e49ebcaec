"""Where a small RBM is in its update, as arrows and in words."""

from gui.widgets.step_strip import StripStep
from simulator.deep.small.learning_step import PassRole
from simulator.experiments.stack.small_rbm.snapshot import SmallRbmSnapshot

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def layer_name(hidden: bool, trip: int) -> str:
    """Such as v¹."""
    return ("h" if hidden else "v") + str(trip).translate(_RAISED)


def pass_name(role: PassRole) -> str:
    return f"gap {role.trip}" if role.phase == "gaps" else layer_name(role.hidden, role.trip)


def steps_of(snapshot: SmallRbmSnapshot) -> list[StripStep]:
    update = StripStep("Δw: update", "accent", "Δw = η (ρ⁺ − ρ⁻).", snapshot.updated)
    if snapshot.parameters.method == "exact":
        return [
            StripStep("ρ⁺: sum over h", "clamped", "For each pattern, over every free state."),
            StripStep("ρ⁻: sum over v and h", "free", "Over every state of the model."),
            update,
        ]
    place = snapshot.place
    role = place.role if place else None
    phase = role.phase if role else ""
    trip = role.trip if role and phase == "free" else snapshot.parameters.k
    upward = bool(role and role.hidden)
    gaps = StripStep("gaps", "clamped", "The unknown neurons run free.", phase == "gaps")
    return [
        StripStep("v⁰: clamp", "clamped", "A pattern is clamped.", bool(place and not role)),
        *([gaps] if snapshot.setup.data.most_gaps else []),
        StripStep("h⁰: up", "clamped", "The hidden neurons are drawn.", phase == "clamped"),
        StripStep(
            f"{layer_name(False, trip)}: down",
            "free",
            "The visible neurons are drawn from the hidden ones.",
            phase == "free" and not upward,
        ),
        StripStep(
            f"{layer_name(True, trip)}: up",
            "free",
            "The hidden neurons are drawn again.",
            phase == "free" and upward,
        ),
        update,
    ]


def narration(snapshot: SmallRbmSnapshot) -> str:
    step = snapshot.step
    place = snapshot.place
    if snapshot.setup.data.is_blank:
        return "There are no patterns yet, so nothing is learned. Type some under Data (E)."
    if step is None:
        return "Step (→) begins the next update."
    first = snapshot.first_row + 1
    if place is None:
        last = first + len(step.marks) - 1
        batch = f"pattern {first:,}" if first == last else f"patterns {first:,} to {last:,}"
        return f"Every weight and bias has been updated from {batch}."
    pattern = f"Pattern {first + place.row:,} of {len(snapshot.setup.marks):,}"
    if place.role is None or snapshot.details is None:
        return f"{pattern} is clamped on the visible neurons."
    name = snapshot.rbm.names[snapshot.details.unit][:20]
    return f"{pattern}: {name} is drawn from {_source(snapshot, place.role)}."


def _source(snapshot: SmallRbmSnapshot, role: PassRole) -> str:
    if role.phase == "gaps":
        return (
            f"the other layer, in trip {role.trip} of {snapshot.parameters.settling} for the gaps"
        )
    if role.hidden:
        return layer_name(False, role.trip)
    if role.trip == 1 and snapshot.step and snapshot.step.resumed:
        return "the hidden states where this chain last stopped"
    return layer_name(True, role.trip - 1)
