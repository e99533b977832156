"""Finding a good model of each size: grow by splitting states, then merge them again.

EM that starts at the right size usually ends in a poor local optimum, whereas with twice the
states it seldom does. Splitting and merging follow Petrov, Barrett, Thibaux and Klein (2006),
"Learning accurate, compact, and interpretable tree annotation".
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil, sqrt

import numpy as np

from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.training import Trainer

FULL_SEARCH = 80_000
"""A log of up to this many steps is searched whole. Of a longer one, the search reads a part that
grows as the square root of its length, and only the final fit reads all of it."""

SMALL_MODEL = 16
"""A model with more states than this gets fewer tries, since a pass costs the square of its
size."""

STARTS_IF_SMALL, STARTS_IF_LARGE = (3, 2), (1, 1)
"""The numbers of split models, and of random ones, from which EM is run for each size."""

SHRINK_DIVISOR = 5
"""A large model loses one in so many of its states above SMALL_MODEL between two refits."""

MERGES_TRIED = 8
"""The number of most similar pairs of states whose merger is tried on the log."""

MERGE_TRIAL_STEPS, MERGE_TRIAL_ROUNDS = 10_000, 2
"""A merger is judged by so many rounds of EM on so many steps, which is enough to rank them."""

LEAST_BATCH, LEAST_BATCH_PER_ACTION, BATCH_PER_ROW = 1_000, 250, 10
"""Steps in a batch of stepwise EM: in all, for each action, and for each row of the transitions.
With fewer, a rare transition would be missing from most batches and would die out."""

QUICK_UPDATES, SETTLING_UPDATES, SETTLING_BATCHES = 150, 20, 8
"""Stepwise EM first makes many noisy updates, to get away from its start. It then makes a few on
batches that are SETTLING_BATCHES times as long, so that different starts can be compared."""

HEAT_UPDATES, FINALISTS, FINAL_UPDATES = 40, 2, 60
"""A thrifty search gives every start only HEAT_UPDATES, and then goes on with the best few."""

PLATEAU = 0.01
"""On a very short log, a thrifty search stops its EM once a round gains fewer nats than this."""

SHORT_SETTLING = 3
"""The rounds of plain EM after which a thrifty search compares its starts."""

REFINING_WORK, REFINING_PASSES = 1e9, 25
"""The multiplications (about a second's worth), and the passes, that L-BFGS gets at each size."""

STEP_OVERHEAD = 100
"""The cost of a step of a pass apart from its transitions, in multiplications."""

LEAST_PASSES = 3
"""However large the model is, L-BFGS gets the passes that one line search needs."""


@dataclass
class Search:
    """The search on one log. It remembers the best model of each shape that it has met."""

    trainer: Trainer
    rng: np.random.Generator
    thrifty: bool = False
    """For one of several searches on a short log, of which the best will be kept."""
    _best: dict[tuple[int, ...], HiddenModel] = field(default_factory=dict)

    @property
    def steps(self) -> int:
        """How many of the log's steps the search reads."""
        return searched_steps(self.trainer.length)

    def one_state(self, shape: tuple[int, ...], by_action: bool) -> HiddenModel:
        """The model with one state, from which the search starts.

        `shape` has the numbers of actions, of observations and, for a model with a table of
        rewards, of rewards. With `by_action`, each action has emissions of its own.
        """
        n_actions, n_observations, *n_rewards = shape
        emissions = np.ones((n_actions if by_action else 1, 1, n_observations))
        rewards = (np.ones((n_actions, 1, n)) for n in n_rewards)
        model = HiddenModel.of([np.ones(1), np.ones((n_actions, 1, 1)), emissions, *rewards])
        return self.trainer.em(model, self.steps, rounds=2)

    def grown(self, model: HiddenModel, size: int) -> HiddenModel:
        """A model of a larger size, fitted from splits of the most visited states and at random."""
        busiest = np.resize(np.argsort(-model.visits, kind="stable"), size - model.size)
        splits, fresh = STARTS_IF_SMALL if size <= SMALL_MODEL else STARTS_IF_LARGE
        starts = [model.split(busiest, self.rng) for _ in range(splits)]
        starts += [self._random(model, size) for _ in range(fresh)]
        updates = QUICK_UPDATES
        if self.thrifty:
            heats = (self._trained(start, HEAT_UPDATES, settle=False) for start in starts)
            starts, updates = sorted(heats, key=_likelihood)[-FINALISTS:], FINAL_UPDATES
        trained = (self._trained(start, updates, settle=not self.thrifty) for start in starts)
        return self._best_so_far(max(trained, key=_likelihood))

    def shrinking(self, model: HiddenModel, wanted: int | None) -> Iterator[HiddenModel]:
        """Ever smaller models, made by merging states, down to one. No step skips size `wanted`."""
        while model.size > 1:
            size = model.size - ceil(max(1, (model.size - SMALL_MODEL) / SHRINK_DIVISOR))
            size = wanted if wanted and size < wanted < model.size else size
            while model.size > size:
                model = self._best_merge(model)
            yield (model := self._best_so_far(model))

    def _random(self, like: HiddenModel, size: int) -> HiddenModel:
        """A random start, in which each state favours a few observations under every action.

        A gamma distribution of shape 0.5 gives such uneven rows, while one of shape 2 gives
        transitions that are all possible. The scales make each count worth some tens of steps.
        """
        n_actions, frequencies = len(like.transitions), like.emissions.sum(axis=(0, 1))
        favours = self.rng.gamma(0.5, 100, (size, len(frequencies)))
        emissions = favours * np.sqrt(frequencies / frequencies.sum())
        transitions = self.rng.gamma(2, 10, (n_actions, size, size))
        emissions = np.tile(emissions, (len(like.emissions), 1, 1))
        tables = [np.ones(size), transitions, emissions]
        if like.rewards is not None:
            tables.append(self.rng.gamma(0.5, 100, (n_actions, size, like.rewards.shape[2])))
        return HiddenModel.of(tables)

    def _trained(self, model: HiddenModel, updates: int, settle: bool) -> HiddenModel:
        per_action = max(LEAST_BATCH_PER_ACTION, BATCH_PER_ROW * model.size)
        batch = max(LEAST_BATCH, per_action * len(model.transitions))
        model = self.trainer.stepwise(model, batch, updates, -np.inf if settle else PLATEAU)
        if settle:
            model = self.trainer.stepwise(model, SETTLING_BATCHES * batch, SETTLING_UPDATES)
        return self.trainer.em(model, self.steps, rounds=1 if settle else SHORT_SETTLING)

    def _best_merge(self, model: HiddenModel) -> HiddenModel:
        pairs = model.similar_pairs()[: MERGES_TRIED if model.size <= 2 * SMALL_MODEL else 1]
        merges = [model.merged(*pair) for pair in pairs]
        if len(merges) == 1:
            return merges[0]
        trial = MERGE_TRIAL_STEPS, MERGE_TRIAL_ROUNDS
        return max(merges, key=lambda merge: self.trainer.em(merge, *trial).log_likelihood)

    def _best_so_far(self, model: HiddenModel) -> HiddenModel:
        """The model after a few more passes, or an earlier one of its shape that is better."""
        passes = affordable_passes(model, self.steps, REFINING_WORK, REFINING_PASSES)
        model = self.trainer.maximised(model, passes, self.steps)
        shape = len(model.tables), *model.emissions.shape
        self._best[shape] = max(self._best.get(shape, model), model, key=_likelihood)
        return self._best[shape]


def searched_steps(length: int) -> int:
    """How many steps the search reads of a log of this length."""
    return min(length, round(sqrt(length * FULL_SEARCH)))


def affordable_passes(model: HiddenModel, steps: int, budget: float, most: int) -> int:
    """How many passes over `steps` steps fit in `budget` multiplications, up to `most`."""
    return int(np.clip(budget / (steps * (model.size**2 + STEP_OVERHEAD)), LEAST_PASSES, most))


def _likelihood(model: HiddenModel) -> float:
    return model.log_likelihood
