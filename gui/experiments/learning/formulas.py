"""One weight's update, with its numbers in."""

from functools import partial

from gui.widgets import numbers
from gui.widgets.formula import STATE_LETTER, Line, Piece, digits, latex, words
from simulator.boltzmann.learner import parameter_matrix
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import OFF_VALUE
from simulator.experiments.learning.snapshot import LearningSnapshot


def _rule_latex(parameters: LearningParameters, symbol: str, decays: bool) -> str:
    """The learning rule in LaTeX: Δw = η (ρ⁺ − ρ⁻), with any sign, decay and momentum."""
    gap = r"\rho^+ - \rho^-"
    if parameters.rule == "sign":
        gap = rf"\text{{sign}}({gap})"
    if decays:
        gap += r" - \lambda w"
    rate = r"(\epsilon/T)" if parameters.rule == "scaled" else r"\eta"
    bracketed = rf"\,{gap}" if parameters.rule == "sign" and not decays else rf"\,({gap})"
    carried = rf" + \mu\,\Delta {symbol}'" if parameters.momentum else ""
    return rf"\Delta {symbol}={rate}{bracketed}{carried}"


def rule_lines(snapshot: LearningSnapshot, entry: tuple[int, int]) -> list[Line]:
    number = partial(numbers.number, digits=digits())
    factor = partial(numbers.factor, digits=digits())
    is_bias = entry[0] == entry[1]
    update = snapshot.update
    parameters = update.parameters if update else snapshot.parameters
    symbol = "b" if is_bias else "w"
    letter = STATE_LETTER[OFF_VALUE[snapshot.network.states]]
    product = f"{letter}_j" if is_bias else rf"{letter}_j\,{letter}_i"
    lines: list[Line] = []
    decays = bool(parameters.decay) and not is_bias
    crowded = update is not None and (decays or parameters.momentum)  # the rule needs two lines
    for sign, phase, rho in (
        ("+", "clamped", snapshot.rho_plus),
        ("-", "free", snapshot.rho_minus),
    ):
        mean = latex(rf"\rho^{sign}=\langle {product}\rangle_{{\text{{{phase}}}}}")
        line = [mean, words("    not measured yet")]
        if rho is not None:
            line = [mean, Piece(" = "), Piece(number(rho[entry]), colour_role=phase)]
            exact = snapshot.exact_before
            if exact and parameters.estimator != "exact" and not crowded:
                truth = (exact.rho_plus if sign == "+" else exact.rho_minus)[entry]
                noisy = phase == "clamped" and parameters.noisy
                name = "the exact value without noise" if noisy else "the exact value"
                line.append(words(f"    sampled; {name} is {number(truth)}"))
        lines.append(line)
    rule = latex(_rule_latex(parameters, symbol, decays))
    if update is None:
        value = parameter_matrix(snapshot.network)[entry]
        return [*lines, [rule], [latex(symbol), Piece(f" = {number(value)}")]]
    before = parameter_matrix(update.before)[entry]
    step = update.step[entry]
    gap = f"{number(update.rho_plus[entry])} − {factor(update.rho_minus[entry])}"
    if parameters.rule == "sign":
        gap = f"sign({gap})"
    if decays:
        gap += f" − {number(parameters.decay)} × {factor(before)}"
    if decays or parameters.rule != "sign":
        gap = f"({gap})"
    rate = number(update.step_size)
    if parameters.rule == "scaled":
        temperature = parameters.temperature
        rate = f"({number(update.step_size * temperature)} / {number(temperature)})"
    carried = f" + {number(parameters.momentum)} × {factor(update.previous_step[entry])}"
    details = Piece(f" = {rate} × {gap}{carried if parameters.momentum else ''} = ")
    result = Piece(numbers.signed_number(step, digits()), colour_role="accent")
    change = [
        latex(rf"{symbol}\leftarrow {symbol}+\Delta {symbol}"),
        Piece(f" = {number(before)} + {factor(step)} = "),
        Piece(number(before + step), colour_role="accent"),
        words("" if snapshot.updated else "    not applied yet"),
    ]
    if crowded:
        return [
            [*lines[0], words("      "), *lines[1]],
            [rule],
            [words("        "), details, result],
            change,
        ]
    return [*lines, [rule, details, result], change]
