"""Ranks the histories after which a user's predictions depart most from the true ones.

A neural network, or a Z estimated from samples, is a little wrong nearly everywhere. What matters
is where it is most wrong, among the histories that happen often enough to count. So histories are
ranked by their probability times the divergence of the predictions after them.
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
    """One history after which the user's predictions are wrong."""

    history: Seq
    probability: float
    """The history's probability in the true system, under uniformly random actions."""
    divergence: float
    """The divergence between the true predictions after the history and the user's, in bits."""
    test: Seq
    """The test whose prediction is most wrong after the history."""
    true: float
    """P(test | history) in the true system."""
    theirs: float
    """The user's value for P(test | history)."""


@dataclass(frozen=True)
class Departures:
    """The histories with the worst predictions, and the predictions along each of them."""

    ranked: tuple[Departure, ...]
    """At most MOST_RANKED histories, the worst first."""
    tests: tuple[Seq, ...]
    compared: dict[Seq, tuple[Floats, Floats]]
    """Maps a history to (true predictions, user's predictions) of `tests`. It holds each prefix of
    a ranked history, if that prefix was among the histories compared."""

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
        """Rank `histories` by probability times divergence, leaving out any whose product is 0.

        `probabilities` and `divergences` are [history]. `true` and `theirs` are the system's and
        the user's predictions, as [history, test]. `errors` has that shape too, and the test with
        the largest error is the one reported for a history.
        """
        scores = probabilities * divergences
        worst = np.argsort(-scores, kind="stable")[: min(MOST_RANKED, np.count_nonzero(scores))]
        ranked = []
        for i in worst.tolist():
            j = int(errors[i].argmax())
            weights = float(probabilities[i]), float(divergences[i])
            values = float(true[i, j]), float(theirs[i, j])
            ranked.append(Departure(histories[i], *weights, tests[j], *values))
        prefixes = {each.history[:t] for each in ranked for t in range(len(each.history) + 1)}
        compared = {h: (true[i], theirs[i]) for i, h in enumerate(histories) if h in prefixes}
        return cls(tuple(ranked), tuple(tests), compared)

    def sentence(self, alphabet: Alphabet) -> str:
        """Describe the worst history with its numbers, and name the next two."""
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
