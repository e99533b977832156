"""The names of observations: how an environment's values and rewards become them.

When the reward is part of an observation it comes last, as in "hear-left/r=-1". If the same
observation and reward only sometimes end an episode, those that do are named as in "5/end/r=1".
"""

import re
from collections import defaultdict

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import InputError, quoted
from psrviz.systems.names import as_name
from psrviz.systems.sequences import Alphabet

JOINER = "/"
END = "end"

_WITH_REWARD = re.compile(
    r"(?:(.*?)[^A-Za-z0-9])?r=([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)", re.DOTALL
)


def name_of(value: object) -> str:
    """What an environment shows, as text. The parts of a tuple, array or dict are joined."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, dict):
        return JOINER.join(map(name_of, value.values()))
    if isinstance(value, tuple | list | np.ndarray):
        return JOINER.join(map(name_of, value.ravel() if isinstance(value, np.ndarray) else value))
    is_whole = isinstance(value, float | np.floating) and value % 1 == 0
    return str(int(value) if is_whole else value)  # type: ignore[call-overload]


def with_reward(name: str, reward: float) -> str:
    """The name of an observation that comes with a reward."""
    return f"{name}{JOINER if name else ''}r={float(reward) + 0:.12g}"


def split_name(name: str) -> tuple[str, float | None]:
    """What was seen, and the reward if the name has one."""
    match = _WITH_REWARD.fullmatch(name)
    return (match[1] or "", float(match[2])) if match else (name, None)


def as_ending(name: str) -> str:
    """The name for the times when an observation with a reward ends its episode."""
    seen, marker, reward = name.rpartition("r=")
    return f"{seen}{END}{JOINER}{marker}{reward}"


def observed_rewards(alphabet: Alphabet) -> Floats | None:
    """The reward in each observation's name, or None unless every name has one."""
    rewards = [split_name(name)[1] for name in alphabet.observations]
    return None if None in rewards else np.array(rewards)


def seen_names(alphabet: Alphabet) -> list[str]:
    """What each observation shows, without its reward and without the mark of an end."""
    names = [split_name(name)[0] for name in alphabet.observations]
    for index in alphabet.terminal:
        shown, _, last = names[index].rpartition(JOINER)
        if last == END and shown in names:
            names[index] = shown
    return names


class ObservationMatcher:
    """Finds which of a model's observations an environment's observation and reward stand for."""

    def __init__(self, alphabet: Alphabet) -> None:
        names = alphabet.observations
        self._indices = {name: index for index, name in enumerate(names)}
        # An environment's number stands for an index only where no name could be meant by it.
        has_numbers = any(split_name(name)[0].isdecimal() for name in names)
        self._by_number = {} if has_numbers else {str(i): i for i in range(len(names))}
        self._rewards = observed_rewards(alphabet)
        self._terminal = set(alphabet.terminal)
        self._by_seen = defaultdict[str, list[int]](list)
        if self._rewards is not None:
            for index, seen in enumerate(seen_names(alphabet)):
                self._by_seen[seen].append(index)

    def matches(self, observation: object, reward: float | None = None) -> list[int]:
        """The observations that it could be. There are none if the model has never seen it.

        Where names hold rewards, the nearest reward is taken, since a log's rewards may have been
        cut into ranges. With no reward given, every name for what was seen is a match.
        """
        name = name_of(observation)
        if self._rewards is None:
            # `record` names a tuple "1/2", and `from_gymnasium` names it "(1, 2)".
            index = self._indices.get(name)
            if index is None:
                index = self._indices.get(as_name(observation), self._by_number.get(name))
            return [] if index is None else [index]
        if name in self._indices:
            return [self._indices[name]]
        # Observations that hold nothing but a reward match whatever was seen.
        matches = self._by_seen.get(name) or self._by_seen.get("", [])
        if len(matches) > 1 and reward is not None:
            given, rewards = _as_number(reward), self._rewards
            nearest = min(abs(rewards[index] - given) for index in matches)
            matches = [index for index in matches if abs(rewards[index] - given) == nearest]
        # A caller that goes on from an observation is in an episode that has not ended.
        return [index for index in matches if index not in self._terminal] or matches


def _as_number(reward: float) -> float:
    try:
        if np.isfinite(number := float(reward)):
            return number
    except (TypeError, ValueError):
        pass
    raise InputError(f"A reward must be a finite number, not {quoted(repr(reward))}.")
