"""Expectation–maximisation of a model with hidden states, over a tree of counts."""

from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats
from psrviz.learning.tree import Level

PRIOR = 1e-3
"""Episodes imagined on every arc, so that the model never rules a step out."""

SETTLED = 0.01
"""A gain in log-likelihood too small to go on for."""


class Hidden(NamedTuple):
    start: Floats
    arcs: Floats
    """[a, o, from, to]: P(move and see o | a)."""

    @classmethod
    def scaled(cls, start: Floats, arcs: Floats) -> "Hidden":
        return cls(start / start.sum(), arcs / arcs.sum(axis=(1, 3), keepdims=True))


def maximise(model: Hidden, tree: list[Level], rounds: int) -> tuple[Hidden, float]:
    """A better model and its log-likelihood.

    Plain EM crawls, so each round takes two steps and leaps on along them (SQUAREM, by Varadhan
    and Roland), in logarithms so as to stay positive. A leap that loses likelihood is undone.
    """
    limit, reached = 4.0, -np.inf
    for _ in range(rounds):
        once, _ = improve(model, tree)
        twice, likelihood = improve(once, tree)
        leapt, length = _leap(model, once, twice, limit)
        model, landed = improve(leapt, tree)
        if landed < likelihood:
            model, limit = twice, max(length / 4, 1)
        elif length == limit:
            limit *= 4
        gain, reached = max(landed, likelihood) - reached, max(landed, likelihood)
        if gain < SETTLED and landed >= likelihood:
            break
    return model, reached


def improve(model: Hidden, tree: list[Level]) -> tuple[Hidden, float]:
    """One step of EM, and the log-likelihood before it."""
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

    # Going back up, `pull` is the gradient in a history's belief of all that came after it,
    # less the part that is the same for every state.
    likelihood, slopes = 0.0, np.zeros_like(arcs)
    pull = np.zeros((0, k))
    for depth in reversed(range(len(tree))):
        level = tree[depth]
        likelihood += float(np.vdot(level.onward, np.log(chances[depth])))
        ratios = level.onward / chances[depth]
        slopes += (ratios.T @ beliefs[depth])[:, :, None]
        below, pull = pull, ratios @ one_step - level.onward.sum(axis=1, keepdims=True)
        if depth + 1 < len(tree):
            children = tree[depth + 1]
            passed = below / chances[depth][children.parents, children.steps][:, None]
            for step, run in children.runs:
                slopes[step] += sources[depth][run].T @ below[run]
                pull[children.parents[run]] += passed[run] @ arcs[step].T
    starts = model.start * (pull[0] + tree[0].onward.sum())
    uses = model.arcs * slopes.reshape(model.arcs.shape)
    return Hidden.scaled(starts.clip(0) + PRIOR, uses.clip(0) + PRIOR), likelihood


def _leap(first: Hidden, second: Hidden, third: Hidden, limit: float) -> tuple[Hidden, float]:
    logs = [np.log(np.append(*model)) for model in (first, second, third)]
    speed, turn = logs[1] - logs[0], logs[2] - 2 * logs[1] + logs[0]
    weights = np.append(*third)
    length = float(np.sqrt(weights @ speed**2 / max(weights @ turn**2, 1e-300)).clip(1, limit))
    leapt = np.exp((logs[0] + 2 * length * speed + length**2 * turn).clip(-50, 5))
    k = len(first.start)
    return Hidden.scaled(leapt[:k], leapt[k:].reshape(first.arcs.shape)), length
