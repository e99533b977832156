"""Online filters, which follow a model one step at a time."""

import warnings
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.errors import RoundingWarning
from psrviz.systems.names import Names
from psrviz.systems.observations import ObservationMatcher, name_of
from psrviz.systems.sequences import Alphabet, Step

UNDERFLOW = 1e-280
"""A belief that could fall below this is followed in logarithms, so that it never becomes 0."""


NOISE_ROWS = 64
"""The random disturbances that are drawn once and reused, since a draw costs more than a step."""


class Filterable(Protocol):
    """What a filter needs of a model."""

    @property
    def alphabet(self) -> Alphabet: ...

    @property
    def start(self) -> Floats: ...

    @property
    def uninformed_state(self) -> Floats:
        """A state that rules out as little as possible."""

    def chances(self, state: Floats, action: int) -> Floats:
        """P(o | h, a) for each observation."""

    def advance(self, state: Floats, step: Step) -> Floats | None:
        """The state after one more step, or None if the step cannot happen."""


class Filter:
    """A model's state, kept up to date as actions are taken and observations arrive.

    `System.filter` makes one.

    Attributes
    ----------
    state : array
        The belief of a POMDP, or the prediction vector of a PSR.
    """

    def __init__(self, model: Filterable) -> None:
        self._model = model
        self._actions = Names("action", model.alphabet.actions)
        self._matcher = ObservationMatcher(model.alphabet)
        self.reset()

    def reset(self, observation: object = None) -> None:
        """Go back to the start, as at the beginning of an episode.

        Parameters
        ----------
        observation : optional
            What the environment's `reset` showed. It is used if the model has a first observation.
        """
        self._restart_from(self._model.start)
        if observation is not None and (reset := self._model.alphabet.reset) is not None:
            self._update(reset, self._matcher.matches(observation, 0))

    def probabilities(self, action: object) -> Floats:
        """The probability of each observation, if this action is taken next.

        Parameters
        ----------
        action : str or int

        Returns
        -------
        array [observation]
        """
        return self._model.chances(self.state, self._actions.index(name_of(action)))

    def update(self, action: object, observation: object, reward: float | None = None) -> None:
        """Take one step.

        An observation that the model has never seen counts as missing, as does None: the action
        moves the state, and nothing is learned. After one that the model rules out here, the filter
        forgets the history and keeps only this step.

        Parameters
        ----------
        action : str or int
            None stands for an action that was not recorded, and could have been any.
        observation
            Its name, or the value that the environment gave.
        reward : float, optional
            It is used if the model's observations hold rewards.
        """
        matches = [] if observation is None else self._matcher.matches(observation, reward)
        if action is None:
            count = len(self._model.alphabet.choices)
            self._restart_from(after_unclear_step(self._model, self.state, [1] * count, matches))
        else:
            self._update(self._actions.index(name_of(action)), matches)

    def _update(self, action: int, observations: list[int]) -> None:
        if not (len(observations) == 1 and self._advance((action, observations[0]))):
            self._restart_from(after_unclear_step(self._model, self.state, action, observations))

    def _restart_from(self, state: Floats) -> None:
        self.state = state.copy()

    def _advance(self, step: Step) -> bool:
        """Take the step, unless the model rules it out. Says whether it was taken."""
        if (advanced := self._model.advance(self.state, step)) is not None:
            self.state = advanced
        return advanced is not None


def after_unclear_step(
    model: Filterable, state: Floats, action: int | Sequence[float], observations: Sequence[int]
) -> Floats:
    """The state after a step of which we know only that it showed one of these observations.

    If none of them can happen, the history is forgotten. If there are none, or that does not help,
    nothing is learned but that the episode went on. `action` may be a weight for each action.
    """
    weights = {action: 1.0} if isinstance(action, int) else dict(enumerate(action))

    def mixture(before: Floats, possible: Sequence[int]) -> Floats | None:
        total, mixed = 0.0, np.zeros(len(before))
        for a, weight in weights.items():
            chances = weight * model.chances(before, a)
            for o in possible:
                if chances[o] > 0 and (after := model.advance(before, (a, o))) is not None:
                    total, mixed = total + chances[o], mixed + chances[o] * after
        return mixed / total if total else None

    for before in (state, model.uninformed_state) if observations else ():
        if (mixed := mixture(before, observations)) is not None:
            return mixed
    terminal = set(model.alphabet.terminal)
    going_on = [o for o in range(len(model.alphabet.observations)) if o not in terminal]
    return state if (mixed := mixture(state, going_on)) is None else mixed


class BeliefFilter(Filter):
    """A POMDP's filter. It reads only the arcs of each step, and loses no state to underflow.

    `arcs_of` gives a step's source states, target states and probabilities.
    """

    def __init__(
        self, model: Filterable, arcs_of: Callable[[Step], tuple[Ints, Ints, Floats]]
    ) -> None:
        self._arcs_of = arcs_of
        self._arcs: dict[Step, tuple[Ints, Ints, Floats, float]] = {}
        super().__init__(model)

    def _restart_from(self, state: Floats) -> None:
        super()._restart_from(state)
        self._logs: Floats | None = None

    def _advance(self, step: Step) -> bool:
        if step not in self._arcs:
            sources, targets, weights = self._arcs_of(step)
            least = float(weights.min(initial=1))
            self._arcs[step] = sources.astype(int), targets.astype(int), weights, least
        sources, targets, weights, least = self._arcs[step]
        state = self.state
        if self._logs is None and state[state > 0].min() * least >= UNDERFLOW:
            joint = np.bincount(targets, state[sources] * weights, len(state))
            if total := joint.sum():
                self.state = joint / total
            return bool(total)
        before = self._logs
        if before is None:
            before = np.log(state, np.full(len(state), -np.inf), where=state > 0)
        logs = np.full(len(state), -np.inf)
        np.logaddexp.at(logs, targets, before[sources] + np.log(weights))
        if not np.isfinite(log_total := np.logaddexp.reduce(logs)):
            return False
        logs -= log_total
        self.state = np.exp(logs)
        self._logs = logs if logs[np.isfinite(logs)].min() < np.log(UNDERFLOW) else None
        return True


class CheckedFilter(Filter):
    """An exact PSR's filter, which warns when rounding has taken over.

    It follows a second copy of the state, which is disturbed at each step by as much as rounding
    could disturb it. `disturbance` gives that size for each entry of a state. The copies drift
    apart as fast as the first one's error grows.
    """

    def __init__(
        self, model: Filterable, disturbance: Callable[[Floats], Floats], tolerance: float
    ) -> None:
        self._disturbance, self._tolerance = disturbance, tolerance
        self._noise = np.random.default_rng(0).standard_normal((NOISE_ROWS, len(model.start)))
        super().__init__(model)

    def _restart_from(self, state: Floats) -> None:
        super()._restart_from(state)
        self._copy: Floats | None = self.state
        self._steps = 0

    def _advance(self, step: Step) -> bool:
        before = self.state
        if not super()._advance(step):
            return False
        self._steps += 1
        if self._copy is not None:
            noise = self._noise[self._steps % NOISE_ROWS] * self._disturbance(before)
            self._copy = self._model.advance(self._copy + noise, step)
            if self._copy is None or np.abs(self._copy - self.state).max() > self._tolerance:
                self._copy = None  # One warning is enough until the next reset.
                warnings.warn(RoundingWarning(self._steps), stacklevel=4)
        return True
