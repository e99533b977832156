"""Runs episodes in a Gymnasium environment, by calling its `reset` and `step`.

The conventions are those of `from_gymnasium`. After an episode has terminated, every action repeats
its last observation. If the observation that `reset` returns varies, the alphabet has an extra
action, which resets the environment and gives that observation.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from psrviz.arrays import Ints
from psrviz.data.environment import actions_of, check_discrete, observation_name
from psrviz.data.reset.codes import extend_keys
from psrviz.data.reset.prefixes import Tally
from psrviz.errors import counted
from psrviz.progress import Progress
from psrviz.systems.sequences import Alphabet

Episode = tuple[tuple[int, ...], tuple[int, ...]]
"""(actions, observations). Observations are numbered in the order of their first appearance."""

RANDOM_LENGTH = 10
"""The steps in an episode of random actions."""

TURNS = 16
"""A batch is run in this many rounds, each with an equal share of every plan's episodes, so that a
batch interrupted by Ctrl-C is still spread over its plans."""

REPORT_EVERY = 1_000
"""The number of resets between two updates of the progress display."""


class StartOver(Exception):
    """Raised when learning must begin again, from the episodes collected so far.

    Either the alphabet has changed, or no more steps can be taken.
    """


class SteppedEnvironment:
    """Runs episodes in a Gymnasium environment, and keeps every episode that it has run.

    `observe` maps the environment's observations to symbols. `budget` is the most steps to take.
    This class only stores the budget: its callers must not ask for more steps.
    """

    def __init__(
        self,
        env: Any,
        observe: Callable[[Any], Any] | None,
        seed: int,
        budget: int,
        progress: Progress,
    ) -> None:
        self._env, self._observe, self._progress = env, observe, progress
        self._actions = actions_of(env)
        self.budget = budget
        self.steps = self.resets = 0
        self.is_stopped = False
        self.ration = np.inf
        """The most episodes to run with any one sequence of actions. `RationedSimulator` lowers it
        as the budget runs out."""
        self.shortage = ""
        """A sentence on why some entries of Z have fewer trials than were asked for, or else ""."""
        self._episodes = Counter[Episode]()
        self._numbers: dict[str, int] = {}
        # The names of the observations that `reset` has returned, and the numbers of those that
        # `step` has returned with and without terminating the episode.
        self._initial, self._terminating, self._continuing = set[str](), set[int](), set[int]()
        # The environment gets `seed` too. The extra 1 keeps our actions independent of its draws.
        self._seed, self._rng = seed, np.random.default_rng([seed, 1])

    def explore(self, steps: int) -> None:
        """Take at most `steps` random actions, in episodes of at most RANDOM_LENGTH steps."""
        length = min(RANDOM_LENGTH, steps)
        for _ in range(steps // length if length else 0):
            plan = self._rng.integers(len(self._actions), size=length)
            self._episodes[self._episode(tuple(plan.tolist()))] += 1

    def stop(self, reason: str) -> None:
        """Allow no more episodes, and record `reason` as the `shortage`."""
        self.is_stopped, self.ration, self.shortage = True, 0, reason

    def counts_so_far(self) -> list[Tally]:
        """Set `alphabet` from the observations so far, and count the prefixes of every episode."""
        self.alphabet, self._indices = self._current_alphabet()
        return self._tallies(self._episodes)

    def run(self, plans: Ints, episodes: Ints) -> list[Tally]:
        """Run `episodes[i]` episodes with the actions `plans[i]`, and count every prefix.

        Raises StartOver if the batch changes the alphabet, or if all its episodes are truncated
        before the end of their plans.
        """
        batch = Counter[Episode]()
        try:
            for turn in range(TURNS):
                shares = ((episodes + turn) // TURNS).tolist()
                for plan, count in zip(map(tuple, plans.tolist()), shares, strict=True):
                    for _ in range(count):
                        batch[self._episode(plan)] += 1
        finally:  # also after Ctrl-C
            self._episodes.update(batch)
        if batch and (longest := max(len(actions) for actions, _ in batch)) < plans.shape[1]:
            self.stop(
                f"The environment truncates its episodes after {counted(longest, 'step')}, and "
                "the next Z needs longer ones."
            )
            raise StartOver
        current = self._current_alphabet()[0]
        if (current, current.terminal) != (self.alphabet, self.alphabet.terminal):
            raise StartOver
        return self._tallies(batch)

    def _episode(self, plan: tuple[int, ...]) -> Episode:
        """Run one episode. It is shorter than `plan` if the environment truncates it."""
        step, actions, observe = self._env.step, self._actions, self._observe
        first, observations = self._reset(), list[int]()
        terminated = truncated = False
        for action in plan:
            # The index after the real actions means reset. If that is the plan's first step, the
            # environment has just been reset, so its observation `first` is used.
            if action == len(actions):
                observations.append(self._number(self._reset() if observations else first))
                terminated = truncated = False
            elif terminated:
                observations.append(observations[-1])
            elif truncated:
                break
            else:
                raw, _, terminated, truncated, _ = step(actions[action])
                self.steps += 1
                observations.append(self._number(observation_name(raw, observe)))
                (self._terminating if terminated else self._continuing).add(observations[-1])
        return plan[: len(observations)], tuple(observations)

    def _reset(self) -> str:
        """Reset the environment, and return the name of its first observation."""
        raw, _ = self._env.reset() if self.resets else self._env.reset(seed=self._seed)
        self.resets += 1
        if self.resets % REPORT_EVERY == 0:
            self._progress.show(self.steps, self.budget, "steps")
        if (name := observation_name(raw, self._observe)) not in self._initial:
            check_discrete(self._initial, name)
            self._initial.add(name)
        return name

    def _number(self, name: str) -> int:
        """An observation's number. A new observation gets the next unused one."""
        if name not in self._numbers:
            check_discrete(self._numbers, name)
            self._numbers[name] = len(self._numbers)
        return self._numbers[name]

    def _current_alphabet(self) -> tuple[Alphabet, Ints]:
        """The alphabet so far, and an array that maps observation numbers to indices in it."""
        from psrviz.data.logs.symbols import Symbols  # loads pandas

        first = set(map(self._number, sorted(self._initial))) if len(self._initial) > 1 else set()
        names = list(self._numbers)
        stepped = [names[number] for number in self._terminating | self._continuing]
        # Observations that only `reset` returns go last, so the order matches a recorded log's.
        natural = Symbols(stepped, np.arange(len(stepped))).sorted().names
        ordered = (*natural, *sorted(set(names) - set(stepped)))
        index_of = {name: index for index, name in enumerate(ordered)}
        indices = np.array([index_of[name] for name in names])
        terminal = sorted(indices[list(self._terminating - self._continuing - first)].tolist())
        alphabet = Alphabet(tuple(map(str, self._actions)), ordered, tuple(terminal))
        return alphabet.with_reset() if first else alphabet, indices

    def _tallies(self, episodes: Counter[Episode]) -> list[Tally]:
        """Count each episode under every one of its prefixes."""
        counts = np.array(list(episodes.values()), np.int64)
        lengths = np.array([len(actions) for actions, _ in episodes], int)
        padded = np.zeros((len(counts), 2, lengths.max(initial=0)), int)
        for row, episode in zip(padded, episodes, strict=True):
            row[:, : len(episode[0])] = episode
        keys: Ints = np.zeros(len(counts), np.int64)
        tallies = [Tally(np.zeros(1, np.int64), counts.sum(keepdims=True))]
        for time, (actions, observations) in enumerate(padded.transpose(2, 1, 0)):
            keys = extend_keys(self.alphabet, keys, time, actions, self._indices[observations])
            distinct, which = np.unique(keys[lengths > time], return_inverse=True)
            totals = np.bincount(which, counts[lengths > time]).astype(np.int64)
            tallies.append(Tally(distinct, totals))
        return tallies
