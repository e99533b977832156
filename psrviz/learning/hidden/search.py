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
"""The search reads all of a log that has up to this many steps. In a longer log it reads only the
first steps, whose number grows as the square root of the length. The final fit reads all."""

SMALL_MODEL = 16
"""A model with more states than this gets fewer starts and a coarser search over sizes, since the
cost of a pass grows as the square of the number of states."""

STARTS_IF_SMALL, STARTS_IF_LARGE = (3, 2), (1, 1)
"""How many starting models EM gets at each size, as (made by splitting states, drawn at random).
The first pair applies up to SMALL_MODEL states, and the second above that."""

SHRINK_DIVISOR = 5
"""Sets how fast `Search.shrinking` merges states. A model above SMALL_MODEL states loses
(size - SMALL_MODEL) / SHRINK_DIVISOR of them, rounded up, before each refit. Others lose one."""

MERGES_TRIED = 8
"""The number of most similar pairs of states whose merger is tried on the log."""

_MOST_STATES_FOR_TRIALS = 2 * SMALL_MODEL
"""The most states that a model may have for its possible mergers to be tried on the log."""

MERGE_TRIAL_STEPS, MERGE_TRIAL_ROUNDS = 10_000, 2
"""A trial merger is scored by its likelihood after MERGE_TRIAL_ROUNDS rounds of EM on the log's
first MERGE_TRIAL_STEPS steps. That is enough to rank the mergers."""

LEAST_BATCH, LEAST_BATCH_PER_ACTION, BATCH_PER_ROW = 1_000, 250, 10
"""Three lower bounds on the steps in a batch of stepwise EM: in total, per action, and per row of
the transitions. With fewer, a rare transition would be missing from most batches, and its
probability would decay to 0."""

QUICK_UPDATES, SETTLING_UPDATES, SETTLING_BATCHES = 150, 20, 8
"""The schedule of stepwise EM. It first makes QUICK_UPDATES noisy updates, to get away from its
starting model. It then makes SETTLING_UPDATES on batches that are SETTLING_BATCHES times as long,
which lowers the noise so that the results of different starts can be compared."""

HEAT_UPDATES, FINALISTS, FINAL_UPDATES = 40, 2, 60
"""A thrifty search (see `Search.thrifty`) gives every start HEAT_UPDATES updates of stepwise EM.
Only the best FINALISTS starts then get FINAL_UPDATES more."""

PLATEAU = 0.01
"""When the log fits in one batch, a thrifty search stops EM once a round gains fewer nats than
this."""

SHORT_SETTLING = 3
"""The rounds of plain EM after which a thrifty search compares its starts."""

REFINING_WORK, REFINING_PASSES = 1e9, 25
"""Two limits on the L-BFGS run that refines each model in the search: the number of multiplications
(about a second's worth), and the number of passes over the log."""

STEP_OVERHEAD = 100
"""The cost of one step in a pass, in multiplications, on top of the size² for its transitions."""

UNEVEN_COUNTS, EVEN_COUNTS = (0.5, 100), (2, 10)
"""The (shape, scale) of the gamma distributions from which a random start's counts are drawn. A
shape of 0.5 gives rows that favour a few entries, and a shape of 2 leaves every entry possible.
The scales make each count worth some tens of steps."""

LEAST_PASSES = 3
"""The fewest passes that L-BFGS gets, however large the model: enough for one line search."""


@dataclass
class Search:
    """The split-and-merge search on one log.

    It keeps the best model of each size and kind. Kinds differ in whether the emissions depend on
    the action, and in whether rewards have a table of their own.
    """

    trainer: Trainer
    rng: np.random.Generator
    thrifty: bool = False
    """Whether to save time by dropping poor starts early. It is set when a short log is
    cross-validated, which takes one search for each fold."""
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
        """Fit a larger model with `size` states, by running EM from several starts.

        Some starts split the most visited states of `model`, and the others are random.
        """
        busiest = np.resize(np.argsort(-model.visits, kind="stable"), size - model.size)
        n_splits, n_random = STARTS_IF_SMALL if size <= SMALL_MODEL else STARTS_IF_LARGE
        starts = [model.split(busiest, self.rng) for _ in range(n_splits)]
        starts += [self._random(model, size) for _ in range(n_random)]
        updates = QUICK_UPDATES
        if self.thrifty:
            briefly_trained = (self._trained(start, HEAT_UPDATES, settle=False) for start in starts)
            starts, updates = sorted(briefly_trained, key=_likelihood)[-FINALISTS:], FINAL_UPDATES
        trained = (self._trained(start, updates, settle=not self.thrifty) for start in starts)
        return self._best_so_far(max(trained, key=_likelihood))

    def shrinking(self, model: HiddenModel, wanted: int | None) -> Iterator[HiddenModel]:
        """Yield ever smaller models, made by merging states, down to a single state.

        A large model skips some sizes, but never the size `wanted`.
        """
        while model.size > 1:
            size = model.size - ceil(max(1, (model.size - SMALL_MODEL) / SHRINK_DIVISOR))
            size = wanted if wanted and size < wanted < model.size else size
            while model.size > size:
                model = self._best_merge(model)
            yield (model := self._best_so_far(model))

    def _random(self, like: HiddenModel, size: int) -> HiddenModel:
        """A random start with `size` states, and the same actions and outputs as `like`.

        Each state favours a few observations, which are the same under every action.
        """
        n_actions, frequencies = len(like.transitions), like.emissions.sum(axis=(0, 1))
        favours = self.rng.gamma(*UNEVEN_COUNTS, (size, len(frequencies)))
        emissions = favours * np.sqrt(frequencies / frequencies.sum())
        transitions = self.rng.gamma(*EVEN_COUNTS, (n_actions, size, size))
        emissions = np.tile(emissions, (len(like.emissions), 1, 1))
        tables = [np.ones(size), transitions, emissions]
        if like.rewards is not None:
            tables.append(self.rng.gamma(*UNEVEN_COUNTS, (n_actions, size, like.rewards.shape[2])))
        return HiddenModel.of(tables)

    def _trained(self, model: HiddenModel, updates: int, settle: bool) -> HiddenModel:
        """Make up to `updates` updates of stepwise EM, and then run plain EM.

        With `settle`, SETTLING_UPDATES more updates on longer batches come before the plain EM.
        """
        per_action = max(LEAST_BATCH_PER_ACTION, BATCH_PER_ROW * model.size)
        batch = max(LEAST_BATCH, per_action * len(model.transitions))
        model = self.trainer.stepwise(model, batch, updates, -np.inf if settle else PLATEAU)
        if settle:
            model = self.trainer.stepwise(model, SETTLING_BATCHES * batch, SETTLING_UPDATES)
        return self.trainer.em(model, self.steps, rounds=1 if settle else SHORT_SETTLING)

    def _best_merge(self, model: HiddenModel) -> HiddenModel:
        """Merge two states: of the most similar pairs, the one that does best in a short trial.

        Above _MOST_STATES_FOR_TRIALS states, the most similar pair is merged with no trial.
        """
        n_tried = MERGES_TRIED if model.size <= _MOST_STATES_FOR_TRIALS else 1
        pairs = model.similar_pairs()[:n_tried]
        merges = [model.merged(*pair) for pair in pairs]
        if len(merges) == 1:
            return merges[0]
        trial = MERGE_TRIAL_STEPS, MERGE_TRIAL_ROUNDS
        return max(merges, key=lambda merge: self.trainer.em(merge, *trial).log_likelihood)

    def _best_so_far(self, model: HiddenModel) -> HiddenModel:
        """Refine the model by L-BFGS, and return the best model so far of its kind and size."""
        passes = affordable_passes(model, self.steps, REFINING_WORK, REFINING_PASSES)
        model = self.trainer.maximised(model, passes, self.steps)
        shape = len(model.tables), *model.emissions.shape
        self._best[shape] = max(self._best.get(shape, model), model, key=_likelihood)
        return self._best[shape]


def searched_steps(length: int) -> int:
    """How many steps the search reads of a log of this length."""
    return min(length, round(sqrt(length * FULL_SEARCH)))


def affordable_passes(model: HiddenModel, steps: int, budget: float, most: int) -> int:
    """How many passes over `steps` steps fit in `budget` multiplications.

    The result is kept between LEAST_PASSES and `most`.
    """
    return int(np.clip(budget / (steps * (model.size**2 + STEP_OVERHEAD)), LEAST_PASSES, most))


def _likelihood(model: HiddenModel) -> float:
    return model.log_likelihood
