"""Finding a good model of each size: grow by splitting states, then merge them again.

EM at the right size usually ends in a poor optimum, and with twice the states it seldom does.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil, sqrt

import numpy as np

from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.training import Trainer

FULL_SEARCH = 80_000
"""Past so many steps, the search reads a part of the log that grows as its square root."""

SMALL = 16
"""Larger models get fewer tries, and lose several states at a time."""

MERGES_TRIED = 8


@dataclass
class Search:
    trainer: Trainer
    rng: np.random.Generator
    _best: dict[tuple[int, ...], HiddenModel] = field(default_factory=dict)

    @property
    def steps(self) -> int:
        return min(self.trainer.length, round(sqrt(self.trainer.length * FULL_SEARCH)))

    def one_state(self, shape: tuple[int, ...], by_action: bool) -> HiddenModel:
        """`shape` counts the actions, the observations and, if they stand apart, the rewards."""
        n_actions, n_observations, *n_rewards = shape
        emissions = np.ones((n_actions if by_action else 1, 1, n_observations))
        rewards = (np.ones((n_actions, 1, n)) for n in n_rewards)
        model = HiddenModel.of([np.ones(1), np.ones((n_actions, 1, 1)), emissions, *rewards])
        return self.trainer.em(model, self.steps, 2)

    def grown(self, model: HiddenModel, size: int) -> HiddenModel:
        """The best of a few ways to split the busiest states, and of starts at random."""
        busiest = np.resize(np.argsort(-model.visits, kind="stable"), size - model.size)
        splits, fresh = (3, 2) if size <= SMALL else (1, 1)
        starts = [model.split(busiest, self.rng) for _ in range(splits)]
        starts += [self._random(model, size) for _ in range(fresh)]
        return self._best_so_far(max(map(self._trained, starts), key=_likelihood))

    def shrinking(self, model: HiddenModel, wanted: int | None) -> Iterator[HiddenModel]:
        """Ever smaller models down to one state, each from the last, with `wanted` among them."""
        while model.size > 1:
            size = model.size - ceil(max(1, (model.size - SMALL) / 5))
            size = wanted if wanted and size < wanted < model.size else size
            while model.size > size:
                model = self._best_merge(model)
            yield (model := self._best_so_far(model))

    def _random(self, like: HiddenModel, size: int) -> HiddenModel:
        """Each state begins by favouring a few observations, the same under every action."""
        n_actions, frequencies = len(like.transitions), like.emissions.sum(axis=(0, 1))
        favours = self.rng.gamma(0.5, 100, (size, len(frequencies)))
        emissions = favours * np.sqrt(frequencies / frequencies.sum())
        transitions = self.rng.gamma(2, 10, (n_actions, size, size))
        emissions = np.tile(emissions, (len(like.emissions), 1, 1))
        rewards = (
            self.rng.gamma(0.5, 100, (n_actions, size, table.shape[2])) for table in like.tables[3:]
        )
        return HiddenModel.of([np.ones(size), transitions, emissions, *rewards])

    def _trained(self, model: HiddenModel) -> HiddenModel:
        batch = max(1000, max(250, 10 * model.size) * len(model.transitions))
        model = self.trainer.stepwise(self.trainer.stepwise(model, batch, 150), 8 * batch, 20)
        return self.trainer.em(model, self.steps)

    def _best_merge(self, model: HiddenModel) -> HiddenModel:
        pairs = model.similar_pairs()[: MERGES_TRIED if model.size <= 2 * SMALL else 1]
        merges = [model.merged(*pair) for pair in pairs]
        if len(merges) == 1:
            return merges[0]
        return max(merges, key=lambda merge: self.trainer.em(merge, 10_000, 2).log_likelihood)

    def _best_so_far(self, model: HiddenModel) -> HiddenModel:
        """The model after a few more passes, or an earlier one of its shape that is better."""
        model = self.trainer.maximised(model, passes(model, self.steps, 1e9, 25), self.steps)
        shape = len(model.tables), *model.emissions.shape
        self._best[shape] = max(self._best.get(shape, model), model, key=_likelihood)
        return self._best[shape]


def passes(model: HiddenModel, steps: int, budget: float, most: int) -> int:
    """How many passes over so many steps fit a budget of multiplications."""
    return int(np.clip(budget / (steps * (model.size**2 + 100)), 3, most))


def _likelihood(model: HiddenModel) -> float:
    return model.log_likelihood
