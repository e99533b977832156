"""The belief's update and the PSR's, as formulas with one step's numbers in them."""

from psrviz.arrays import Floats
from psrviz.figures.words import is_probability, probability, vector
from psrviz.systems.sequences import Step
from psrviz.systems.system import System
from psrviz.systems.tracking import Track
from psrviz.web.text import Child, Node, block, fraction, node, paragraph, strong, subscripted

_G, _M, _m = (subscripted(letter, "ao") for letter in "GMm")


def updates(followed: Track, time: int, letter: str) -> Node:
    """`letter` names the system's state."""
    if not time:
        return block(paragraph("Take a step to see both updates, with their numbers."))
    step, state = followed.history[time - 1], f"{letter}(h) "
    before, after = followed.predictions[time - 1 : time + 1]
    return block(
        _formula(
            f"{letter}(hao)",
            fraction([state, _G], [state, _G, " 1"]),
            _numbers(followed.system, step, *followed.beliefs[time - 1 : time + 1]),
            "system",
        ),
        _formula(
            "p(Q|hao)",
            fraction(["p(Q|h) ", _M], ["p(Q|h) ", _m]),
            _numbers(followed.psr, step, before, after)
            if all(map(is_probability, (before, after, before @ followed.psr.operators[step])))
            else ["no valid probabilities"],
            "psr",
        ),
        paragraph(
            f"ao is {followed.system.alphabet.spell((step,))}. Both divide by its probability. "
            "G holds the chance of each move together with that observation; G 1 is its row sums.",
            style="muted",
        ),
    )


def _formula(name: str, symbols: Node, numbers: list[Child], style: str) -> Node:
    return node("div", "formula", strong(name, style), " = ", symbols, " = ", *numbers)


def _numbers(model: System, step: Step, before: Floats, after: Floats) -> list[Child]:
    above, below = before @ model.operators[step], before @ model.one_step[step]
    result: list[Child] = [" = ", strong(vector(after))]
    if model.clips(before, step):
        result[0] = ", clipped to "
    return [fraction([vector(above, digits=4)], [probability(below)]), *result]
