"""Fitting a hidden-state model of a given size to a log, by EM (Baum and others, 1970)."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.data.episodes import MISSING, Episodes, split_rewards
from psrviz.learning.hidden.likelihood import Tables, maximise
from psrviz.learning.hidden.model import HiddenModel

BLOCK = 16_384
"""The number of steps in one run of the forward–backward algorithm, which bounds its memory. The
last steps of a block are smoothed without the observations after it, but they are a negligible
share of the block."""

STEPWISE_MEMORY = 0.5
"""The weight of the old counts in an update of stepwise EM, relative to the new batch's counts."""

CONVERGED = 0.5
"""L-BFGS stops when its last iterations have gained fewer nats than this. For comparison, that is
the loss from having one parameter one standard error away from the optimum."""


class Trainer:
    """Fits hidden-state models to one log, by plain EM, stepwise EM or L-BFGS."""

    def __init__(self, episodes: Episodes) -> None:
        self.episodes = episodes
        self.length = episodes.steps
        self._has_gaps = not episodes.observed.all()
        self._cursor = 0

    def expected(
        self, probabilities: Tables, span: range | None = None, belief: Floats | None = None
    ) -> tuple[float, Tables]:
        """The E step: the log-likelihood and the expected counts of the steps in `span`.

        `probabilities` and the counts are laid out as `HiddenModel.tables`. The span is the whole
        log by default. `belief` is the belief before the span, and is updated in place to the
        belief after it.
        """
        start, transitions, emissions, *rewards = probabilities
        n_actions, size, _ = transitions.shape
        # The compiled pass knows only "moves", each with transitions and emissions of its own.
        # Without rewards a move is an action. With rewards it is a pair of an action and a reward,
        # and its transitions are P(r | s, a) P(s' | s, a). Its counts are afterwards summed over r
        # to give the transition counts, and over s' to give the reward counts.
        joint = transitions[:, None]  # [a, r, s, s']
        if rewards:
            joint = rewards[0].swapaxes(1, 2)[..., None] * joint
        moves = joint.reshape(-1, size, size)
        move_emissions = emissions.swapaxes(1, 2).repeat(len(moves) // len(emissions), axis=0)
        if self._has_gaps:
            moves, move_emissions = self._with_gaps(moves, move_emissions, transitions)
        steps = self._steps_with_rewards if rewards else self._steps
        likelihood, counts = self._pass((start, moves, move_emissions), *steps, span, belief)
        start_counts, move_counts, emission_counts = counts
        first_gap = n_actions * joint.shape[1]  # The moves for unobserved steps start here.
        joint_counts = move_counts[:first_gap].reshape(joint.shape)
        transition_counts = joint_counts.sum(axis=1)
        if self._has_gaps:
            # The last move is a step whose action is missing. Each of its transitions is shared
            # among the actions, in proportion to P(a) P(s' | s, a).
            weighted = self.episodes.action_shares[:, None, None] * transitions
            transition_counts += move_counts[first_gap:-1] + weighted * move_counts[-1] / moves[-1]
        emitted = emission_counts[:first_gap, : emissions.shape[2]].swapaxes(1, 2)
        emitted = emitted.reshape(len(emissions), -1, *emissions.shape[1:]).sum(axis=1)
        reward_counts = [joint_counts.sum(axis=3).swapaxes(1, 2)] if rewards else []
        return likelihood, (start_counts, transition_counts, emitted, *reward_counts)

    def _with_gaps(
        self, moves: Floats, move_emissions: Floats, transitions: Floats
    ) -> tuple[Floats, Floats]:
        """Extend the moves' transitions and emissions to cover steps that were not observed.

        One move is added for each action, and a last one for a missing action. Summing over the
        observations leaves just the transitions, so these moves emit an extra symbol with
        probability 1.
        """
        averaged = transitions.T @ self.episodes.action_shares
        moves = np.concatenate([moves, transitions, averaged.T[None]])
        emissions = np.ones((len(moves), move_emissions.shape[1] + 1, move_emissions.shape[2]))
        emissions[: len(move_emissions), :-1] = move_emissions
        return moves, emissions

    @cached_property
    def _steps(self) -> tuple[Ints, Ints]:
        """Two arrays over time: each step's move (see `expected`), and its observation.

        Without a table of rewards, an observed step's move is simply its action.
        """
        log = self.episodes
        return self._with_gap_indices(log.action_indices, log.observation_indices, len(log.actions))

    @cached_property
    def _steps_with_rewards(self) -> tuple[Ints, Ints]:
        """As `_steps`, but the reward is part of the move and not of the observation."""
        log, (symbol_of, reward_of) = self.episodes, split_rewards(self.episodes.alphabet)
        n_rewards = reward_of.max() + 1
        pairs = log.action_indices * n_rewards + reward_of[log.observation_indices]
        return self._with_gap_indices(
            pairs, symbol_of[log.observation_indices], len(log.actions) * n_rewards
        )

    def _with_gap_indices(self, moves: Ints, symbols: Ints, first_gap: int) -> tuple[Ints, Ints]:
        """Give each unobserved step the move and the symbol that `_with_gaps` adds for it.

        `first_gap` is the index of the first added move.
        """
        log = self.episodes
        if self._has_gaps:
            gap = np.where(log.action_indices == MISSING, MISSING, first_gap + log.action_indices)
            moves = np.where(log.observed, moves, gap)
            symbols = np.where(log.observed, symbols, MISSING)
        return moves.astype(np.int32, copy=False), symbols.astype(np.int32, copy=False)

    def _pass(
        self, tables: Tables, moves: Ints, symbols: Ints, span: range | None, belief: Floats | None
    ) -> tuple[float, Tables]:
        """Run forward–backward over the span in blocks. Return the log-likelihood and counts."""
        from psrviz.learning.hidden.kernels import forward_backward

        model = tuple(map(np.ascontiguousarray, tables))
        counts = tuple(np.zeros(table.shape) for table in model)
        belief = np.full(len(model[0]), 1 / len(model[0])) if belief is None else belief
        span, likelihood = span or range(self.length), 0.0
        for first in span[::BLOCK]:
            part = slice(first, min(first + BLOCK, span.stop))
            block = moves[part], symbols[part], self.episodes.begins[part]
            likelihood += forward_backward(model, block, belief, counts)
        return likelihood, counts

    def stepwise(
        self, model: HiddenModel, batch: int, updates: int, tolerance: float = -np.inf
    ) -> HiddenModel:
        """Stepwise EM (Liang and Klein, 2009), which updates the model after each batch of steps.

        It escapes from a poor start in far fewer passes than plain EM. Each call continues
        through the log from where the last one ended. If a batch is the whole log, this is plain
        EM, and it stops once an update gains less than `tolerance` nats.
        """
        belief, batch = np.full(model.size, 1 / model.size), min(batch, self.length)
        memory = STEPWISE_MEMORY if batch < self.length else 0.0
        last_likelihood = -np.inf
        for _ in range(updates):
            span = range(self._cursor, min(self._cursor + batch, self.length))
            self._cursor = span.stop % self.length if batch < self.length else 0
            likelihood, batch_counts = self.expected(model.probabilities(), span, belief)
            scale = memory * batch / max(model.visits.sum(), 1)
            tables = zip(model.tables, batch_counts, strict=True)
            model = HiddenModel.of([scale * old + new for old, new in tables])
            if not memory and likelihood - last_likelihood < tolerance:
                break
            last_likelihood = likelihood
        return model

    def em(self, model: HiddenModel, most: int | None = None, rounds: int = 1) -> HiddenModel:
        """Run `rounds` rounds of EM on the first `most` steps, or by default on the whole log.

        The result's `log_likelihood` comes from the last E step, so it is that of the model before
        the last update.
        """
        span = range(min(most or self.length, self.length))
        for _ in range(rounds):
            likelihood, counts = self.expected(model.probabilities(), span)
            model = HiddenModel.of(counts, likelihood)
        return model

    def maximised(self, model: HiddenModel, passes: int, most: int | None = None) -> HiddenModel:
        """Fit by about `passes` passes of L-BFGS, with one round of EM before and one after.

        Only the first `most` steps are used, or by default the whole log.
        """
        model, span = self.em(model, most), range(min(most or self.length, self.length))
        counts = [t + p for t, p in zip(model.tables, model.priors, strict=True)]
        optimum = maximise(
            counts, lambda p: self.expected(p, span), model.priors, passes, CONVERGED
        )
        return replace(self.em(HiddenModel.of(optimum.counts), most), converged=optimum.converged)
