"""Fitting a model with a probability on each arc to a tree of counts, by maximum likelihood.

An arc is a transition from one hidden state to another, labelled with an action and an observation.
EM is the algorithm of Baum, Petrie, Soules and Weiss (1970). Here it runs over a tree of histories,
so that a history which many episodes share is processed only once.
"""

from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats
from psrviz.learning.hidden.likelihood import Tables, maximise, normalised
from psrviz.learning.hidden.tree import Level

PSEUDO_COUNT = 1e-3
"""The number added to the expected count of every arc, so that no step is ruled out."""

EM_ROUNDS = 20
"""Rounds of EM before L-BFGS takes over. EM gains quickly at first, and then very slowly."""

MOST_PASSES = 500
"""The default number of passes over the tree that L-BFGS may make. It bounds the time of a fit."""

SPLIT_SMOOTHING = 1e-3
"""When a state is split, every arc's probability is raised by this divided by the number of states.
Otherwise an arc of probability 0 would stay at 0, since EM never raises it."""

SPLIT_SHAPE = 4
"""The shape of the gamma noise that makes two copies of a state differ. With 4, the noise has a
standard deviation of half its mean."""


class ArcModel(NamedTuple):
    """A hidden-state model in which the next state and the observation are drawn jointly."""

    start: Floats
    """[s]: P(s) at the start."""
    arcs: Floats
    """[a, o, s, s']: P(s', o | s, a)."""

    @classmethod
    def of(cls, counts: Tables) -> "ArcModel":
        """Normalise counts into a model. The counts have the layout that `tables` returns."""
        start, rows = normalised(counts)
        return cls(start, rows.reshape(len(rows), len(start), -1, len(start)).swapaxes(1, 2))

    @property
    def size(self) -> int:
        """The number of hidden states."""
        return len(self.start)

    def split(self, state: int, rng: np.random.Generator) -> "ArcModel":
        """The model with one state duplicated. Noise on the arcs lets EM pull the copies apart."""
        copied = np.append(np.arange(self.size), state)
        start, arcs = self.start[copied], self.arcs[:, :, copied][..., copied]
        for twin in state, -1:
            start[twin] /= 2
            # On average, each copy's incoming arcs are halved and its outgoing arcs are unchanged.
            arcs[..., twin] *= rng.gamma(SPLIT_SHAPE, 0.5 / SPLIT_SHAPE, arcs.shape[:3])
            arcs[:, :, twin] *= rng.gamma(SPLIT_SHAPE, 1 / SPLIT_SHAPE, arcs[:, :, twin].shape)
        return ArcModel.of(tables(start, arcs + SPLIT_SMOOTHING / len(start)))


def tables(start: Floats, arcs: Floats) -> Tables:
    """The start, and the arcs reshaped to [a, s, (o, s')] so that each row is one distribution."""
    return start, arcs.swapaxes(1, 2).reshape(len(arcs), len(start), -1)


def maximised(model: ArcModel, tree: list[Level], passes: int = MOST_PASSES) -> ArcModel:
    """Fit the model to the tree by EM_ROUNDS of EM, and then about `passes` passes of L-BFGS."""
    for _ in range(EM_ROUNDS):
        counts = [table.clip(0) + PSEUDO_COUNT for table in expected_counts(model, tree)[1]]
        model = ArcModel.of(counts)
    optimum = maximise(
        counts, lambda p: expected_counts(ArcModel.of(p), tree), [PSEUDO_COUNT] * 2, passes, tol=0
    )
    return ArcModel.of(optimum.counts)


def expected_counts(model: ArcModel, tree: list[Level]) -> tuple[float, Tables]:
    """The E step: the log-likelihood, and the expected number of uses of each start and arc.

    The counts have the layout that `tables` returns. A parameter's expected count is its value
    times the derivative of the log-likelihood with respect to that parameter.
    """
    k = len(model.start)
    arcs = model.arcs.reshape(-1, k, k)
    one_step = arcs.sum(axis=2)
    # Forward pass. Each list has an array for each depth, with a row for each history. A source
    # is the belief before the history's last step, divided by that step's probability.
    beliefs, probabilities, sources = [model.start[None]], [model.start[None] @ one_step.T], []
    for level in tree[1:]:
        source = beliefs[-1][level.parents] / probabilities[-1][level.parents, level.steps][:, None]
        belief = np.empty_like(source)
        for step, rows in level.rows_by_step:
            np.dot(source[rows], arcs[step], out=belief[rows])
        sources.append(source)
        beliefs.append(belief)
        probabilities.append(belief @ one_step.T)

    # `backward` is [history, state]: the derivative of the log-likelihood of all later steps with
    # respect to the belief after that history.
    likelihood, gradient, backward = 0.0, np.zeros_like(arcs), np.zeros((0, k))
    for depth, level in reversed(list(enumerate(tree))):
        likelihood += float(np.vdot(level.counts, np.log(probabilities[depth])))
        ratios = level.counts / probabilities[depth]
        gradient += (ratios.T @ beliefs[depth])[:, :, None]
        child_backward, backward = backward, ratios @ one_step - level.visits[:, None]
        if depth + 1 < len(tree):
            children = tree[depth + 1]
            scaled_backward = (
                child_backward / probabilities[depth][children.parents, children.steps][:, None]
            )
            for step, rows in children.rows_by_step:
                gradient[step] += sources[depth][rows].T @ child_backward[rows]
                backward[children.parents[rows]] += scaled_backward[rows] @ arcs[step].T
    start_gradient, arc_gradient = backward[0] + tree[0].visits, gradient.reshape(model.arcs.shape)
    return likelihood, tables(model.start * start_gradient, model.arcs * arc_gradient)
