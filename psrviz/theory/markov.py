"""n-th-order Markov models (section 3.1): the last n steps are all the state that they keep."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import orth

from psrviz.arrays import Floats
from psrviz.errors import InputError
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System

MAX_CONTEXTS = 300
HORIZON = 1_000
"""A model is fitted to this many steps of random actions."""


@dataclass(frozen=True)
class Markov:
    order: int
    contexts: list[Seq]
    """The possible suffixes of that length."""
    chances: Floats
    """P(o | context, a) as [context, a, o]."""
    system: System

    @property
    def bound(self) -> int:
        """Theorem 1's limit on the rank."""
        return int(len(self.system.alphabet.steps) ** self.order)

    def rows(self) -> Floats:
        """[context, rank]: each context's row of the model's D, in a basis of its columns."""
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
        gaps = truth[times, actions] - self.chances[contexts, actions]
        return float(np.mean(np.sum(gaps**2, axis=1)))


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
    chances = system.next_step(states / (states @ system.closing)[:, None])
    index, size = {context: i for i, context in enumerate(contexts)}, len(contexts)
    operators = {}
    for step in system.alphabet.steps:
        following = [index.get((*context, step)[1:], 0) for context in contexts]
        cells = chances[:, step[0], step[1]], (range(size), following)
        operators[step] = sparse.csr_array(cells, shape=(size, size))
    # As in the paper, the model starts in the context that is most like the null history.
    unlike = np.abs(chances - system.next_step(system.start)).sum(axis=(1, 2))
    start = np.eye(size)[unlike.argmin()]
    return Markov(order, contexts, chances, System(system.alphabet, start, operators))
