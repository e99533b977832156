"""Fitting a hidden-state model of a given size to a log."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.data.episodes import Episodes, split_rewards
from psrviz.learning.hidden.likelihood import Tables, maximise
from psrviz.learning.hidden.model import HiddenModel

BLOCK = 16_384
"""The backward pass starts afresh this often, which bounds its memory."""


class Trainer:
    """EM on one log. Stepwise EM goes on from where its last batch ended."""

    def __init__(self, episodes: Episodes) -> None:
        self.episodes = episodes
        self.length = episodes.steps
        self._cursor = 0

    def expected(
        self, probabilities: Tables, span: range | None = None, belief: Floats | None = None
    ) -> tuple[float, Tables]:
        """The E step on a span of the log, or on all of it. `belief` is moved to its end."""
        start, transitions, emissions, *rewards = probabilities
        if not rewards:
            return self._pass(probabilities, self.episodes.taken, self.episodes.seen, span, belief)
        # An action with its reward is one move, whose rows are scaled by that reward's chance.
        moves = rewards[0].swapaxes(1, 2)[..., None] * transitions[:, None]
        each = emissions.repeat(moves.shape[1], axis=0) if len(emissions) > 1 else emissions
        model = start, moves.reshape(-1, *moves.shape[2:]), each
        likelihood, (begun, moved, emitted) = self._pass(model, *self._rewarded_steps, span, belief)
        moved = moved.reshape(moves.shape)
        emitted = emitted.reshape(len(emissions), -1, *emissions.shape[1:]).sum(axis=1)
        return likelihood, (begun, moved.sum(axis=1), emitted, moved.sum(axis=3).swapaxes(1, 2))

    @cached_property
    def _rewarded_steps(self) -> tuple[Ints, Ints]:
        """[time]: each action with its reward as one number, and the rest of the observation."""
        log, (seen, paid) = self.episodes, split_rewards(self.episodes.alphabet)
        moves = log.taken * (paid.max() + 1) + paid[log.seen]
        return moves.astype(np.int32), seen[log.seen].astype(np.int32)

    def _pass(
        self, tables: Tables, taken: Ints, seen: Ints, span: range | None, belief: Floats | None
    ) -> tuple[float, Tables]:
        from psrviz.learning.hidden.kernels import forward_backward

        start, transitions, emissions = tables
        by_action = np.broadcast_to(emissions, (len(transitions), *emissions.shape[1:]))
        model = start, transitions, by_action.swapaxes(1, 2).copy()
        counts = tuple(map(np.zeros_like, model))
        belief = np.full(len(start), 1 / len(start)) if belief is None else belief
        span, likelihood = span or range(self.length), 0.0
        for first in span[::BLOCK]:
            part = slice(first, min(first + BLOCK, span.stop))
            block = taken[part], seen[part], self.episodes.begins[part]
            likelihood += forward_backward(model, block, belief, counts)
        emitted = counts[2].swapaxes(1, 2).reshape(-1, *emissions.shape).sum(axis=0)
        return likelihood, (counts[0], counts[1], emitted)

    def stepwise(self, model: HiddenModel, batch: int, updates: int) -> HiddenModel:
        """Stepwise EM: an update after every batch, which leaves a poor start far sooner."""
        belief, batch = np.full(model.size, 1 / model.size), min(batch, self.length)
        memory = 0.5 if batch < self.length else 0.0
        for _ in range(updates):
            span = range(self._cursor, min(self._cursor + batch, self.length))
            self._cursor = span.stop % self.length if batch < self.length else 0
            _, fresh = self.expected(model.probabilities(), span, belief)
            scale = memory * batch / model.visits.sum()
            tables = zip(model.tables, fresh, strict=True)
            model = HiddenModel.of([scale * old + new for old, new in tables])
        return model

    def em(self, model: HiddenModel, most: int | None = None, rounds: int = 1) -> HiddenModel:
        """Rounds of EM on the first steps. The likelihood is that before the last round."""
        span = range(min(most or self.length, self.length))
        for _ in range(rounds):
            likelihood, counts = self.expected(model.probabilities(), span)
            model = HiddenModel.of(counts, likelihood)
        return model

    def maximised(self, model: HiddenModel, passes: int, most: int | None = None) -> HiddenModel:
        """Maximise the likelihood of the first steps: a round of EM, then passes of L-BFGS."""
        model, span = self.em(model, most), range(min(most or self.length, self.length))
        counts = [t + p for t, p in zip(model.tables, model.priors, strict=True)]
        optimum = maximise(counts, lambda p: self.expected(p, span), model.priors, passes, 0.5)
        return replace(self.em(HiddenModel.of(optimum.counts), most), converged=optimum.converged)
