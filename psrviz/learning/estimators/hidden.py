"""Fitting a model with hidden states to a tree of counts, by maximum likelihood."""

from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats
from psrviz.learning.estimators.tree import Level

PRIOR = 1e-3
"""Episodes imagined on every arc, so that the model never rules a step out."""

EM_ROUNDS = 20
CLIMB = {"maxfun": 500, "maxcor": 20, "gtol": 1e-3, "ftol": 0}
"""L-BFGS stops at a count of evaluations, never of seconds, so that a seed fixes the result."""


class Hidden(NamedTuple):
    """A model's probabilities, or any other number for each of them."""

    start: Floats
    arcs: Floats
    """[a, o, from, to]: P(move and see o | a)."""

    def scaled(self) -> "Hidden":
        return Hidden(self.start / self.start.sum(), self.arcs / _totals(self.arcs))


def maximise(model: Hidden, tree: list[Level]) -> Hidden:
    """EM finds the right hill and then crawls, so L-BFGS climbs the rest of it.

    It works on the square roots of EM's expected counts. They keep every probability positive,
    and give a common arc and a rare one about the same curvature.
    """
    from scipy.optimize import minimize  # slow to load, and only this estimator needs it

    for _ in range(EM_ROUNDS):
        slopes = gradient(model, tree)[1]
        uses = Hidden(
            *((p * slope).clip(0) + PRIOR for p, slope in zip(model, slopes, strict=True))
        )
        model = uses.scaled()
    k, shape = len(model.start), model.arcs.shape

    def squared(roots: Floats) -> Hidden:
        return Hidden(roots[:k] ** 2 + PRIOR, roots[k:].reshape(shape) ** 2 + PRIOR)

    def loss(roots: Floats) -> tuple[float, Floats]:
        uses = squared(roots)
        model = uses.scaled()
        likelihood, slopes = gradient(model, tree)
        start = (slopes.start - slopes.start @ model.start) / uses.start.sum()
        arcs = (slopes.arcs - _totals(slopes.arcs * model.arcs)) / _totals(uses.arcs)
        return -likelihood, -2 * roots * np.append(start, arcs)

    top = minimize(loss, np.sqrt(np.append(*uses)), jac=True, method="L-BFGS-B", options=CLIMB)
    return squared(top.x).scaled()


def gradient(model: Hidden, tree: list[Level]) -> tuple[float, Hidden]:
    """The log-likelihood and its slope in each probability, by forward–backward over the tree."""
    k = len(model.start)
    arcs = model.arcs.reshape(-1, k, k)
    one_step = arcs.sum(axis=2)
    beliefs, chances, sources = [model.start[None]], [model.start[None] @ one_step.T], []
    for level in tree[1:]:
        source = beliefs[-1][level.parents] / chances[-1][level.parents, level.steps][:, None]
        belief = np.empty_like(source)
        for step, run in level.runs:
            np.dot(source[run], arcs[step], out=belief[run])
        sources.append(source)
        beliefs.append(belief)
        chances.append(belief @ one_step.T)

    # `backward` is [history, state]: the slope, in a history's belief, of all that came after it.
    likelihood, slopes, backward = 0.0, np.zeros_like(arcs), np.zeros((0, k))
    for depth, level in reversed(list(enumerate(tree))):
        likelihood += float(np.vdot(level.onward, np.log(chances[depth])))
        ratios = level.onward / chances[depth]
        slopes += (ratios.T @ beliefs[depth])[:, :, None]
        below, backward = backward, ratios @ one_step - level.visits[:, None]
        if depth + 1 < len(tree):
            children = tree[depth + 1]
            passed = below / chances[depth][children.parents, children.steps][:, None]
            for step, run in children.runs:
                slopes[step] += sources[depth][run].T @ below[run]
                backward[children.parents[run]] += passed[run] @ arcs[step].T
    return likelihood, Hidden(backward[0] + tree[0].visits, slopes.reshape(model.arcs.shape))


def _totals(arcs: Floats) -> Floats:
    """Over all the arcs that leave one state under one action."""
    totals: Floats = arcs.sum(axis=(1, 3), keepdims=True)
    return totals
