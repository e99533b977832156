"""Systems whose tables psrviz cannot see: functions, and environments. The tests use them too."""

import json
import random
from bisect import bisect
from typing import Any

import gymnasium
import numpy as np

import psrviz
from benchmarks.harness import MODELS
from psrviz.arrays import Floats
from psrviz.systems.system import System

NETWORKS = MODELS.parent / "networks"
"""Two small recurrent networks, trained on Mess3 and RRXOR, which are not part of the project."""

History = tuple[Any, ...]


def hidden(name: str, asked: list[History] | None = None, dtype: type = float) -> System:
    """A built-in as a function, by the forward algorithm. It fails on an impossible history."""
    model = psrviz.load(name)
    pairs = map(tuple, model.alphabet.pairs(model.alphabet.steps))
    steps = dict(zip(pairs, model.alphabet.steps, strict=True))
    states: dict[History, Floats] = {(): model.start}

    def predict(history: History) -> Any:
        if asked is not None:
            asked.append(history)
        if history:
            joint = states[history[:-1]] @ model.operators[steps[history[-1]]]
            states[history] = joint / (joint @ model.closing)
        return (model.one_step @ states[history]).astype(dtype)

    return psrviz.from_function(predict, model.observations, model.actions, name=name)


def network(name: str) -> System:
    saved = json.loads((NETWORKS / f"{name}.json").read_text())
    h0, W, E, V, c = (np.array(saved[key]) for key in ("h0", "W", "E", "V", "c"))

    def predict(history: History) -> Floats:
        h = h0
        for symbol in history:
            h = np.tanh(h @ W + E[int(symbol)])
        odds = np.exp(h @ V + c)
        return odds / odds.sum()

    return psrviz.from_function(predict, range(len(c)), name=name)


def urn(history: History) -> list[float]:
    """Pólya's urn, whose dimension is infinite."""
    ones = (history.count("1") + 1) / (len(history) + 2)
    return [1 - ones, ones]


class Wrapped(gymnasium.Env[Any, Any]):
    """A built-in that draws its hidden state's moves one at a time, and counts them."""

    def __init__(self, name: str) -> None:
        self.model = model = psrviz.load(name)
        actions, observations = model.alphabet.shape
        self.action_space = gymnasium.spaces.Discrete(actions)
        self.observation_space = gymnasium.spaces.Discrete(observations)
        joint = np.array(
            [[model.operators[a, o] for o in range(observations)] for a in range(actions)]
        )
        self.totals = joint.swapaxes(1, 2).reshape(actions, model.size, -1).cumsum(axis=2).tolist()
        self.starts = model.start.cumsum().tolist()
        self.random = random.Random()
        self.steps = self.resets = 0

    def draw(self, totals: list[float]) -> int:
        return bisect(totals, self.random.random() * totals[-1])

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        if seed is not None:
            self.random.seed(seed)
        self.resets += 1
        self.state = self.draw(self.starts)
        return 0, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self.steps += 1
        seen, self.state = divmod(self.draw(self.totals[action][self.state]), len(self.starts))
        return seen, 0.0, False, False, {}
