"""The stack's formulas, with the numbers of the latest pass in them."""

import numpy as np

from gui.experiments.stack.batch_view import free_superscript
from gui.experiments.stack.unit_selection import UnitSelection
from gui.widgets.formula import Line, Piece, latex, words
from gui.widgets.numbers import factor, number
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.contrastive_divergence import correlations
from simulator.deep.dreams import Dreams
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.experiments.stack.monitors import ClassifierMonitor
from simulator.experiments.stack.round_trip import RoundTrip
from simulator.experiments.stack.snapshot import Comparison, StackSnapshot
from simulator.special import expit

_UP = latex(r"P(h_j=1\,|\,v)=\sigma(b_j+\Sigma_i\,v_i\,w_{ij})")
_DOWN = latex(r"P(v_i=1\,|\,h)=\sigma(a_i+\Sigma_j\,w_{ij}\,h_j)")
_NOT_YET = words("  not yet")


def _sigmoid_of(terms: list[float], colour_role: str) -> list[Piece]:
    first, *rest = map(float, terms)
    total = " + ".join([number(first), *map(factor, rest)])
    return [
        Piece(f" = σ({total}) = "),
        Piece(number(float(expit(first + sum(rest)))), colour_role=colour_role),
    ]


def _conditional(trainer: RbmTrainer, i: int, j: int) -> Line:
    """The latest conditional probability, for the batch's first example or the first chain."""
    if (batch := trainer.contrast) is None or batch.clamped is None:
        return [_UP]
    rbm = batch.rbm
    fantasy = batch.fantasy
    if fantasy and not batch.free:
        if fantasy.source is None:
            return [
                _DOWN,
                Piece(" = "),
                Piece(number(float(fantasy.probabilities[0, i])), colour_role="free"),
            ]
        terms = [rbm.visible_biases[i], rbm.weights[i] @ fantasy.source[0]]
        return [_DOWN, *_sigmoid_of(terms, "free")]
    phase, colour_role = (batch.free, "free") if batch.free else (batch.clamped, "clamped")
    terms = [rbm.hidden_biases[j], phase.visible[0] @ rbm.weights[:, j]]
    given = words(f"   at v{free_superscript(trainer) if batch.free else '⁰'}")
    return [_UP, *_sigmoid_of(terms, colour_role), given]


def _learning(trainer: RbmTrainer, i: int, j: int) -> list[Line]:
    batch = trainer.contrast
    update = batch.update if batch else None
    parameters = update.parameters if update else trainer.parameters
    offsets = update.offsets if update else trainer.offsets
    product = r"(v_i-\bar{v}_i)(h_j-\bar{h}_j)" if parameters.gradient == "centred" else r"v_i\,h_j"
    phases = (batch.clamped, batch.free) if batch else (None, None)
    plus, minus = (None if p is None else float(correlations(p, offsets, j)[i]) for p in phases)
    measured = [latex(rf"\rho=\langle {product}\rangle"), words("     ")]
    for sign, rho, colour_role in (("+", plus, "clamped"), ("-", minus, "free")):
        value = (
            [_NOT_YET]
            if rho is None
            else [Piece(" = "), Piece(number(rho), colour_role=colour_role)]
        )
        measured += [latex(rf"\rho^{sign}"), *value, words("     ")]
    decay = r"-\lambda w" if parameters.decay else ""
    carried = r"+m\,\Delta w'" if parameters.momentum else ""
    update_rule = latex(rf"\Delta w=\eta\,(\rho^+-\rho^-{decay}){carried}")
    if batch is None or update is None or plus is None or minus is None:
        weight = [latex("w"), Piece(f" = {number(float(trainer.rbm.weights[i, j]))}")]
        return [_conditional(trainer, i, j), measured, [update_rule], weight]
    before = float(batch.rbm.weights[i, j])
    after = float(update.rbm.weights[i, j])
    step = float(update.step_into(batch.rbm, np.array(plus - minus), j)[i])
    gap = f"{number(plus)} − {factor(minus)}"
    if parameters.decay:
        gap += f" − {number(parameters.decay)} × {factor(before)}"
    details = f" = {number(update.rate)} × ({gap})"
    if parameters.momentum:
        details += (
            f" + {number(parameters.momentum)} × {factor(float(update.previous.weights[i, j]))}"
        )
    change = [
        latex(r"w\leftarrow w+\Delta w"),
        Piece(f" = {number(before)} + "),
        Piece(factor(step), colour_role="accent"),
        Piece(f" = {number(after)}"),
    ]
    if parameters.momentum:  # too long for one line
        moved = words(f"    takes w from {number(before)} to {number(after)}")
        result = [Piece(f"{details} = "), Piece(number(step), colour_role="accent")]
        return [_conditional(trainer, i, j), measured, [update_rule, moved], result]
    return [_conditional(trainer, i, j), measured, [update_rule, Piece(details)], change]


def _backpropagation(trainer: ClassifierTrainer, monitor: ClassifierMonitor) -> list[Line]:
    latest_batch = trainer.latest_batch
    parameters = trainer.parameters
    names = [classifier.name for classifier in trainer.classifiers]

    def each(texts: list[str]) -> list[Piece]:
        tags = [words(f"   {name}: " if len(names) > 1 else "") for name in names]
        pairs = zip(tags, texts, strict=True)
        return [piece for tag, text in pairs for piece in (tag, Piece(text, colour_role="accent"))]

    loss: list[Piece] = [latex(r"L=\text{−}\langle\ln P(\text{label}\,|\,v)\rangle")]
    losses = [attempt.loss for attempt in latest_batch.attempts] if latest_batch else []
    known = [number(value) for value in losses if value is not None]
    loss += [Piece(" = "), *each(known)] if known else [_NOT_YET]
    adam = parameters.optimiser == "adam"
    update_rule = (
        r"\Delta w=\text{−}\eta\,\bar{g}/\text{rms}(g)"
        if adam
        else r"\Delta w=\text{−}\eta\,g+0.9\,\Delta w'"
    )
    rate = (
        [Piece(f",   η = {number(latest_batch.rate, 3)}")]
        if latest_batch and latest_batch.rate is not None
        else []
    )
    gradient = r"g=\partial L/\partial w" + (r"+\lambda w" if parameters.tuning_decay else "")
    step = [latex(update_rule), words("   with "), latex(gradient), *rate]
    if parameters.then == "features":
        model = latex(r"P(\text{label}\,|\,v)=\text{softmax}(c+U^{T}x)")
        return [[model], [words("x is the pixels, or a frozen RBM's hidden means.")], loss, step]
    rule = latex(r"\delta_l=h_l\,(1-h_l)\,W_{l+1}\,\delta_{l+1}")
    ratios = [number(sizes[0] / (sizes[-1] or 1), 2) for sizes in monitor.gradients]
    return [
        loss,
        [rule, words("    each sigmoid passes on at most ¼")],
        [words("Gradient in the first layer ÷ in the last:  "), *each(ratios)],
        step,
    ]


def _inference(both: Comparison, snapshot: StackSnapshot, unit: int) -> list[Line]:
    lower = snapshot.stack.layers[0]
    last = both.passes[-1]
    belief = [float(lower.hidden_biases[unit] + both.pictures[0] @ lower.weights[:, unit])]
    machine = [last.from_below[0, unit], last.from_above[0, unit]]
    return [
        [
            words("Belief net:  "),
            latex(r"\mu^1=\sigma(b+vW^1)"),
            *_sigmoid_of(belief, "clamped"),
        ],
        [
            words("Machine:  "),
            latex(r"\mu^1=\sigma(b+vW^1+W^2\mu^2)"),
            *_sigmoid_of(machine, "free"),
        ],
        [words("in turn with  "), latex(r"\mu^2=\sigma(c+\mu^1W^2)"), words("  until they agree.")],
        [
            latex(r"\Delta w=\eta\,(\rho^+-\rho^-)"),
            words("   ρ⁺ from these means, ρ⁻ from the chains"),
        ],
    ]


def _round_trip(round_trip: RoundTrip) -> tuple[str, list[Line]]:
    depth = len(round_trip.stack.layers)
    stack = round_trip.stack
    lines: list[list[Piece]] = [[words("Up:  "), _UP], [words("Down:  "), _DOWN]]
    title = "The same weights, both ways"
    if round_trip.stops:
        stop = round_trip.stops[-1]
        rising = len(round_trip.stops) <= depth
        unit = int(np.abs(stop.probabilities - 0.8).argmin())  # one whose sigmoid is not yet flat
        terms = [stop.biases[unit], stop.inputs[unit] - stop.biases[unit]]
        lines[0 if rising else 1] += _sigmoid_of(terms, "clamped" if rising else "free")
        title = f"The last pass, for unit {'j' if rising else 'i'} = {unit + 1}"
    if stack.joined:
        rule = latex(r"P(\text{label}\,|\,h)\propto e^{-F(h,\,\text{label})}")
        lines.append([words("At the top:  "), rule, words("   the likeliest is switched on")])
    return title, list(lines)


def _dreaming(dreams: Dreams) -> list[Line]:
    on = f"   {dreams.hidden.mean():.0%} are on" if dreams.steps else ""
    return [
        [words("Top RBM, up:  "), _UP, words(on)],
        [
            words("and down:  "),
            _DOWN,
            words("   but not the labels" if dreams.stack.joined else ""),
        ],
        [words("Below it, means pass down once, to be shown; nothing comes back up.")],
    ]


def formula_for(snapshot: StackSnapshot, selection: UnitSelection) -> tuple[str, list[Line]]:
    """The formula panel's title, and up to four lines."""
    trainer = snapshot.active
    monitor = snapshot.monitors[-1]
    if snapshot.round_trip:
        return _round_trip(snapshot.round_trip)
    if snapshot.dreams and snapshot.mode == "dream":
        return "One Gibbs step", _dreaming(snapshot.dreams)
    if isinstance(trainer, ClassifierTrainer) and isinstance(monitor, ClassifierMonitor):
        return "Learning from labels", _backpropagation(trainer, monitor)
    assert isinstance(trainer, RbmTrainer)
    i, j = selection.entry(trainer)
    if both := snapshot.comparison:
        return f"Unit {j + 1} of h¹, for the first example", _inference(both, snapshot, j)
    title = f"Learning the weight between visible i = {i + 1} and hidden j = {j + 1}"
    return title, _learning(trainer, i, j)
