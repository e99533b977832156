"""Fitting a model with a probability on each arc to a tree of counts, by maximum likelihood."""

from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats
from psrviz.learning.hidden.likelihood import Tables, maximise, normalised
from psrviz.learning.hidden.tree import Level

PRIOR = 1e-3
"""A pseudo-count on every arc, so that the model never rules a step out."""

EM_ROUNDS = 20

SMOOTHING = 1e-3
"""Added to the arcs at a split, since EM never revives an arc of 0."""


class ArcModel(NamedTuple):
    start: Floats
    arcs: Floats
    """[a, o, from, to]: P(move and see o | a)."""

    @classmethod
    def of(cls, counts: Tables) -> "ArcModel":
        """With probabilities in proportion to some counts, which are laid out as `tables` is."""
        start, rows = normalised(counts)
        return cls(start, rows.reshape(len(rows), len(start), -1, len(start)).swapaxes(1, 2))

    @property
    def size(self) -> int:
        return len(self.start)

    def split(self, state: int, rng: np.random.Generator) -> "ArcModel":
        """With a copy of one state, and noise on the arcs of both to tell them apart."""
        copied = np.append(np.arange(self.size), state)
        start, arcs = self.start[copied], self.arcs[:, :, copied][..., copied]
        for twin in state, -1:
            start[twin] /= 2
            arcs[..., twin] *= rng.gamma(4, 1 / 8, arcs.shape[:3])
            arcs[:, :, twin] *= rng.gamma(4, 1 / 4, arcs[:, :, twin].shape)
        return ArcModel.of(tables(start, arcs + SMOOTHING / len(start)))


def tables(start: Floats, arcs: Floats) -> Tables:
    """The arcs as [a, from, (o, to)], so that each row is one distribution."""
    return start, arcs.swapaxes(1, 2).reshape(len(arcs), len(start), -1)


def maximised(model: ArcModel, tree: list[Level], passes: int = 500) -> ArcModel:
    """Maximise the likelihood: EM first, then L-BFGS."""
    for _ in range(EM_ROUNDS):
        counts = [table.clip(0) + PRIOR for table in expected_counts(model, tree)[1]]
        model = ArcModel.of(counts)
    optimum = maximise(
        counts, lambda p: expected_counts(ArcModel.of(p), tree), [PRIOR] * 2, passes, 0
    )
    return ArcModel.of(optimum.counts)


def expected_counts(model: ArcModel, tree: list[Level]) -> tuple[float, Tables]:
    """The log-likelihood, and how often each start and arc was used, by forward–backward."""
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

    # `backward` is [history, state]: the gradient of all that came later, by that belief.
    likelihood, gradient, backward = 0.0, np.zeros_like(arcs), np.zeros((0, k))
    for depth, level in reversed(list(enumerate(tree))):
        likelihood += float(np.vdot(level.onward, np.log(chances[depth])))
        ratios = level.onward / chances[depth]
        gradient += (ratios.T @ beliefs[depth])[:, :, None]
        below, backward = backward, ratios @ one_step - level.visits[:, None]
        if depth + 1 < len(tree):
            children = tree[depth + 1]
            passed = below / chances[depth][children.parents, children.steps][:, None]
            for step, run in children.runs:
                gradient[step] += sources[depth][run].T @ below[run]
                backward[children.parents[run]] += passed[run] @ arcs[step].T
    start_gradient, arc_gradient = backward[0] + tree[0].visits, gradient.reshape(model.arcs.shape)
    return likelihood, tables(model.start * start_gradient, model.arcs * arc_gradient)
