"""Built-in models as Gymnasium environments, which hide their tables."""

import random
from bisect import bisect

import gymnasium
import numpy as np

import psrviz


class Wrapped(gymnasium.Env):
    """Draws a hidden state's moves one at a time. It counts its own steps and resets."""

    def __init__(self, name):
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

    def draw(self, totals):
        return bisect(totals, self.random.random() * totals[-1])

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            self.random.seed(seed)
        self.resets += 1
        self.state = self.draw(self.starts)
        return 0, {}

    def step(self, action):
        self.steps += 1
        seen, self.state = divmod(self.draw(self.totals[action][self.state]), len(self.starts))
        return seen, 0.0, False, False, {}
