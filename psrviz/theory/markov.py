"""n-th-order Markov models (section 3.1): the last n steps are all the state that they keep."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import orth

from psrviz.arrays import Floats
from psrviz.errors import InputError
from psrviz.systems.scoring import squared_error
from psrviz.systems.sequences import Seq, Step
from psrviz.systems.system import System
from psrviz.theory.dynamics import rank

MAX_CONTEXTS = 300
HORIZON = 1_000
"""A model is fitted to this many steps of random actions."""


@dataclass(frozen=True)
class Markov:
    """A model that predicts from the last `order` steps alone."""

    order: int
    contexts: list[Seq]
    """The possible suffixes of that length."""
    probabilities: Floats
    """P(o | context, a) as [context, a, o]."""
    system: System

    @property
    def bound(self) -> int:
        """Theorem 1's limit on the rank."""
        return int(len(self.system.alphabet.steps) ** self.order)

    def rows(self) -> Floats:
        """[context, rank]: each context's row of the model's Z, in a basis of its columns."""
        model = self.system
        basis = np.ones((model.size, 1))
        for _ in range(self.order + 1):  # after that, a test's own steps are the context
            longer = [model.operators[step] @ basis for step in model.alphabet.steps]
            basis = orth(np.hstack([basis, *longer]), rcond=1e-10)
        return basis

    def error(self, truth: Floats, walk: Seq) -> float:
        """The discovery paper's error measure, given the true P(o | h, a) as [time, a, o]."""
        index = {context: i for i, context in enumerate(self.contexts)}
        times = range(self.order, len(walk))
        contexts = [index[walk[t - self.order : t]] for t in times]
        actions = [walk[t][0] for t in times]
        return squared_error(truth[times, actions], self.probabilities[contexts, actions])


@dataclass(frozen=True)
class Counterexample:
    """Two histories that end in the same context, and a next step that they disagree on."""

    histories: tuple[Seq, Seq]
    step: Step
    probabilities: tuple[float, float]

    @property
    def gap(self) -> float:
        return abs(self.probabilities[0] - self.probabilities[1])


def is_exact(system: System, core_histories: Sequence[Seq], model: Markov) -> bool:
    """Whether all histories that end in one context predict the same next step.

    They do if the rows of Z for each context, after the core histories, have rank 1. The core
    histories span every row of Z, so no other history can differ.
    """
    steps = [(step,) for step in system.alphabet.steps]
    return all(
        rank(system, [history + context for history in core_histories], steps) <= 1
        for context in model.contexts
    )


def counterexample(system: System, core_histories: Sequence[Seq], model: Markov) -> Counterexample:
    """The core histories, each followed by one context, that disagree most on the next step."""
    found = []
    for context in model.contexts:
        histories = [history + context for history in core_histories]
        states = system.states_after(histories)
        if (possible := np.flatnonzero(states.any(axis=1))).size:
            rows = system.next_step(states[possible]).reshape(len(possible), -1)
            column = int(np.ptp(rows, axis=0).round(12).argmax())
            values = rows[:, column]
            high, low = int(values.round(12).argmax()), int(values.round(12).argmin())
            pair = histories[possible[high]], histories[possible[low]]
            step = system.alphabet.steps[column]
            found.append(Counterexample(pair, step, (float(values[high]), float(values[low]))))
    return max(found, key=lambda each: round(each.gap, 12))


def markov_models(system: System, order: int, refuse: bool = True) -> list[Markov]:
    """The best models under random actions, of orders 0 to `order` or as far as they fit.

    Best in squared error: each predicts the mean over the histories that end in its context.
    """
    weights: dict[Seq, Floats] = {(): _mean_state(system)}
    models = [_model(system, 0, weights)]
    for n in range(1, order + 1):
        weights = {
            (*context, step): weight @ system.operators[step]
            for context, weight in weights.items()
            for step in system.alphabet.steps
            if weight @ system.one_step[step] > system.floor * (weight @ system.closing)
        }
        if len(weights) > MAX_CONTEXTS:
            if not refuse:
                break
            raise InputError(
                f"Order {order} would not fit: the limit is {MAX_CONTEXTS} contexts, "
                f"which in this domain means order {n - 1}."
            )
        models.append(_model(system, n, weights))
    return models


def _mean_state(system: System) -> Floats:
    moves = sum(system.operators[step] for step in system.alphabet.steps) / len(system.actions)
    states = [system.start]
    for _ in range(max(HORIZON, system.size)):
        states.append(states[-1] @ moves)
    return np.mean(states, axis=0)


def _model(system: System, order: int, weights: dict[Seq, Floats]) -> Markov:
    contexts, states = list(weights), np.array(list(weights.values()))
    probabilities = system.next_step(states / (states @ system.closing)[:, None])
    index, size = {context: i for i, context in enumerate(contexts)}, len(contexts)
    operators = {}
    for step in system.alphabet.steps:
        following = [index.get((*context, step)[1:], 0) for context in contexts]
        cells = probabilities[:, step[0], step[1]], (range(size), following)
        operators[step] = sparse.csr_array(cells, shape=(size, size))
    # As in the paper, the model starts in the context that is most like the null history.
    unlike = np.abs(probabilities - system.next_step(system.start)).sum(axis=(1, 2))
    start = np.eye(size)[unlike.argmin()]
    return Markov(order, contexts, probabilities, System(system.alphabet, start, operators))
