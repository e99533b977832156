"""Where work departs from the truth: its histories, by their divergence times their probability.

A network, or a Z of samples, is a little wrong nearly everywhere. What matters is where it is most
wrong, among the histories that happen often enough to count.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from psrviz.arrays import Floats
from psrviz.checking.finding import spelled
from psrviz.errors import told_apart
from psrviz.systems.sequences import Alphabet, Seq

MOST_RANKED = 8
"""How many of the worst histories are kept."""


class Departure(NamedTuple):
    history: Seq
    probability: float
    """Of the history, in the true system and under uniformly random actions."""
    divergence: float
    """In bits, between the true predictions after it and the user's."""
    test: Seq
    """The test on which the two differ most after it."""
    true: float
    theirs: float


@dataclass(frozen=True)
class Departures:
    ranked: tuple[Departure, ...]
    """The worst first."""
    tests: tuple[Seq, ...]
    compared: dict[Seq, tuple[Floats, Floats]]
    """The true predictions of `tests` and the user's, after each beginning of a ranked history."""

    @classmethod
    def of(
        cls,
        histories: Sequence[Seq],
        tests: Sequence[Seq],
        probabilities: Floats,
        divergences: Floats,
        errors: Floats,
        true: Floats,
        theirs: Floats,
    ) -> Self:
        """A history with no divergence is left out.

        `errors`, `true` and `theirs` are [history, test]. The largest error names a history's test.
        """
        scores = probabilities * divergences
        worst = np.argsort(-scores, kind="stable")[: min(MOST_RANKED, np.count_nonzero(scores))]
        ranked = []
        for i in worst.tolist():
            j = int(errors[i].argmax())
            weights = float(probabilities[i]), float(divergences[i])
            values = float(true[i, j]), float(theirs[i, j])
            ranked.append(Departure(histories[i], *weights, tests[j], *values))
        beginnings = {each.history[:t] for each in ranked for t in range(len(each.history) + 1)}
        compared = {h: (true[i], theirs[i]) for i, h in enumerate(histories) if h in beginnings}
        return cls(tuple(ranked), tuple(tests), compared)

    def sentence(self, alphabet: Alphabet) -> str:
        """Names the worst history, with its numbers, and the next two."""
        worst, *others = self.ranked
        true, theirs = told_apart(worst.true, worst.theirs)
        test = spelled(alphabet, worst.test)

        def when(history: Seq) -> str:
            return f"after “{spelled(alphabet, history)}”" if history else "at the start"

        following = " and ".join(when(each.history) for each in others[:2])
        return (
            f"Weighted by how likely each history is, it departs most {when(worst.history)} "
            f"(probability {worst.probability:.2g}, divergence {worst.divergence:.2g} bits): "
            f"P({test}) is then {true}, and you have {theirs}."
        ) + (f" It departs next most {following}." if others else "")
