"""A Gymnasium environment as a system with reset, which is really stepped, an episode at a time.

Its steps mean what they do in `from_gymnasium`. After an episode has terminated, every action
shows its last observation again. If what `reset` shows varies, there is one more action, which
resets the environment and shows that.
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
"""Its actions, and its observations as numbered in the order of their first appearance."""

RANDOM_LENGTH = 10
"""The steps in an episode of random actions."""

TURNS = 16
"""The plans of a batch take so many turns each, so that Ctrl-C leaves none of them untried."""

REPORT_EVERY = 1_000
"""Episodes between two looks at the clock."""


class StartOver(Exception):
    """The alphabet has changed, or no more steps can be taken. The episodes so far are kept."""


class SteppedEnvironment:
    """Runs episodes, and keeps them all."""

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
        """The most episodes that any one plan gets. It falls as the budget runs out."""
        self.shortage = ""
        """Why some entries have fewer trials than were asked for, if any have."""
        self._episodes = Counter[Episode]()
        self._numbers: dict[str, int] = {}
        self._first, self._ending, self._continuing = set[str](), set[int](), set[int]()
        # The environment is seeded with the same number, so the actions take a stream of their own.
        self._seed, self._rng = seed, np.random.default_rng([seed, 1])

    def explore(self, steps: int) -> None:
        """Take at most so many random steps, in short episodes."""
        length = min(RANDOM_LENGTH, steps)
        for _ in range(steps // length if length else 0):
            plan = self._rng.integers(len(self._actions), size=length)
            self._episodes[self._episode(tuple(plan.tolist()))] += 1

    def stop(self, reason: str) -> None:
        """Take no more steps."""
        self.is_stopped, self.ration, self.shortage = True, 0, reason

    def counts_so_far(self) -> list[Tally]:
        """Fix the alphabet as it is now known, and count every episode in it."""
        self.alphabet, self._indices = self._current_alphabet()
        return self._tallies(self._episodes)

    def run(self, plans: Ints, episodes: Ints) -> list[Tally]:
        """Run `episodes[i]` episodes with the actions `plans[i]`, and count every prefix."""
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
        now = self._current_alphabet()[0]
        if (now, now.terminal) != (self.alphabet, self.alphabet.terminal):
            raise StartOver
        return self._tallies(batch)

    def _episode(self, plan: tuple[int, ...]) -> Episode:
        """It is shorter than the plan if the environment truncates it."""
        step, actions, observe = self._env.step, self._actions, self._observe
        first, seen = self._reset(), list[int]()
        terminated = truncated = False
        for action in plan:
            if action == len(actions):  # the reset, which has just been made if it comes first
                seen.append(self._number(self._reset() if seen else first))
                terminated = truncated = False
            elif terminated:
                seen.append(seen[-1])
            elif truncated:
                break
            else:
                shown, _, terminated, truncated, _ = step(actions[action])
                self.steps += 1
                seen.append(self._number(observation_name(shown, observe)))
                (self._ending if terminated else self._continuing).add(seen[-1])
        return plan[: len(seen)], tuple(seen)

    def _reset(self) -> str:
        shown, _ = self._env.reset() if self.resets else self._env.reset(seed=self._seed)
        self.resets += 1
        if self.resets % REPORT_EVERY == 0:
            self._progress.show(self.steps, self.budget, "steps")
        if (name := observation_name(shown, self._observe)) not in self._first:
            check_discrete(self._first, name)
            self._first.add(name)
        return name

    def _number(self, name: str) -> int:
        if name not in self._numbers:
            check_discrete(self._numbers, name)
            self._numbers[name] = len(self._numbers)
        return self._numbers[name]

    def _current_alphabet(self) -> tuple[Alphabet, Ints]:
        """The alphabet, and the index in it of each observation's number."""
        from psrviz.data.logs.symbols import Symbols  # loads pandas

        first = set(map(self._number, sorted(self._first))) if len(self._first) > 1 else set()
        names = list(self._numbers)
        stepped = [names[number] for number in self._ending | self._continuing]
        # As in `record`, an observation that only `reset` shows comes after the others.
        natural = Symbols(stepped, np.arange(len(stepped))).sorted().names
        ordered = (*natural, *sorted(set(names) - set(stepped)))
        places = {name: index for index, name in enumerate(ordered)}
        indices = np.array([places[name] for name in names])
        terminal = sorted(indices[list(self._ending - self._continuing - first)].tolist())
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
        for time, (actions, seen) in enumerate(padded.transpose(2, 1, 0)):
            keys = extend_keys(self.alphabet, keys, time, actions, self._indices[seen])
            distinct, which = np.unique(keys[lengths > time], return_inverse=True)
            totals = np.bincount(which, counts[lengths > time]).astype(np.int64)
            tallies.append(Tally(distinct, totals))
        return tallies
