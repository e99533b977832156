"""Fitting a hidden-state model of a given size to a log, by EM (Baum and others, 1970)."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.data.episodes import Episodes, split_rewards
from psrviz.learning.hidden.likelihood import Tables, maximise
from psrviz.learning.hidden.model import HiddenModel

BLOCK = 16_384
"""Steps. The backward pass starts afresh this often, which bounds its memory. Later observations
then go unused at the end of each block, which is a negligible share of so many steps."""

STEPWISE_MEMORY = 0.5
"""The weight of the old counts in an update of stepwise EM, as a share of one batch."""

CONVERGED = 0.5
"""Nats. L-BFGS stops when its last iterations have gained less, since a model that is one standard
error from the optimum in one parameter loses this much."""


class Trainer:
    """The ways to fit a model to one log."""

    def __init__(self, episodes: Episodes) -> None:
        self.episodes = episodes
        self.length = episodes.steps
        self._cursor = 0

    def expected(
        self, probabilities: Tables, span: range | None = None, belief: Floats | None = None
    ) -> tuple[float, Tables]:
        """The E step: the log-likelihood and the expected counts of a span of the log, or of all.

        `belief` is the belief before the span. It is changed in place to the one after it.
        """
        start, transitions, emissions, *rewards = probabilities
        if not rewards:
            return self._pass(probabilities, self.episodes.taken, self.episodes.seen, span, belief)
        # Treat each pair of action and reward as an action, whose transitions are
        # P(r | s, a) P(s' | s, a). The same pass then serves, and its counts are summed afterwards.
        joint = rewards[0].swapaxes(1, 2)[..., None] * transitions[:, None]  # [a, r, s, s']
        repeated = emissions.repeat(joint.shape[1], axis=0) if len(emissions) > 1 else emissions
        model = start, joint.reshape(-1, *joint.shape[2:]), repeated
        likelihood, counts = self._pass(model, *self._steps_with_rewards, span, belief)
        start_counts, joint_counts, emission_counts = counts
        joint_counts = joint_counts.reshape(joint.shape)
        return likelihood, (
            start_counts,
            joint_counts.sum(axis=1),
            emission_counts.reshape(len(emissions), -1, *emissions.shape[1:]).sum(axis=1),
            joint_counts.sum(axis=3).swapaxes(1, 2),
        )

    @cached_property
    def _steps_with_rewards(self) -> tuple[Ints, Ints]:
        """Over time: an index for the pair of action and reward, and the observation's symbol."""
        log, (symbol_of, reward_of) = self.episodes, split_rewards(self.episodes.alphabet)
        pairs = log.taken * (reward_of.max() + 1) + reward_of[log.seen]
        return pairs.astype(np.int32), symbol_of[log.seen].astype(np.int32)

    def _pass(
        self,
        tables: Tables,
        actions: Ints,
        observations: Ints,
        span: range | None,
        belief: Floats | None,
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
            block = actions[part], observations[part], self.episodes.begins[part]
            likelihood += forward_backward(model, block, belief, counts)
        emitted = counts[2].swapaxes(1, 2).reshape(-1, *emissions.shape).sum(axis=0)
        return likelihood, (counts[0], counts[1], emitted)

    def stepwise(self, model: HiddenModel, batch: int, updates: int) -> HiddenModel:
        """Stepwise EM (Liang and Klein, 2009), which updates the model after each batch of steps.

        It gets away from a poor start in far fewer passes than plain EM. Each call continues
        through the log from where the last one ended.
        """
        belief, batch = np.full(model.size, 1 / model.size), min(batch, self.length)
        memory = STEPWISE_MEMORY if batch < self.length else 0.0
        for _ in range(updates):
            span = range(self._cursor, min(self._cursor + batch, self.length))
            self._cursor = span.stop % self.length if batch < self.length else 0
            _, fresh = self.expected(model.probabilities(), span, belief)
            scale = memory * batch / model.visits.sum()
            tables = zip(model.tables, fresh, strict=True)
            model = HiddenModel.of([scale * old + new for old, new in tables])
        return model

    def em(self, model: HiddenModel, most: int | None = None, rounds: int = 1) -> HiddenModel:
        """Rounds of EM on the first `most` steps, or on all.

        The result's `log_likelihood` is the one that the last E step found, before its update.
        """
        span = range(min(most or self.length, self.length))
        for _ in range(rounds):
            likelihood, counts = self.expected(model.probabilities(), span)
            model = HiddenModel.of(counts, likelihood)
        return model

    def maximised(self, model: HiddenModel, passes: int, most: int | None = None) -> HiddenModel:
        """One round of EM and then L-BFGS, on the first `most` steps or on all."""
        model, span = self.em(model, most), range(min(most or self.length, self.length))
        counts = [t + p for t, p in zip(model.tables, model.priors, strict=True)]
        optimum = maximise(
            counts, lambda p: self.expected(p, span), model.priors, passes, CONVERGED
        )
        return replace(self.em(HiddenModel.of(optimum.counts), most), converged=optimum.converged)
