"""A plain NumPy implementation to plant slips in. It shares no code with the checker."""

from itertools import product

import numpy as np
import pytest

import psrviz

SEEDS = [0, 1, 2, *(pytest.param(seed, marks=pytest.mark.sweep) for seed in range(3, 25))]


class Theirs:
    """A random POMDP, and AD and ADL on it with one slip, or none."""

    def __init__(self, seed, slip=None, sizes=None):
        self.rng, self.slip = np.random.default_rng(seed), slip
        a, s, o = sizes or (2, int(self.rng.integers(3, 6)), int(self.rng.integers(2, 4)))
        T, O, start = (
            self.rng.dirichlet([0.5] * n, x) for n, x in ((s, (a, s)), (o, (a, s)), (s, ()))
        )
        self.model, self.system = (T, O, start), psrviz.from_arrays(T, O, start)
        T = T.swapaxes(1, 2) if slip == "transposed-moves" else T
        self.G = np.einsum("ast,aso->aost" if slip == "state-left" else "ast,ato->aost", T, O)
        self.start = self.rng.dirichlet([1] * s) if slip == "wrong-start" else start
        self.steps = list(product(range(a), range(o)))
        psr = psrviz.discover(self.system).psr
        self.tests, self.histories = list(psr.tests), list(psr.histories)
        if slip == "reversed-sequence":  # the core that their own AD would find
            self.tests = [test[::-1] for test in self.tests]

    def outcome(self, test):
        vector = np.ones(len(self.start))
        for step in test if self.slip == "reversed-sequence" else reversed(test):
            vector = self.G[step] @ vector
        return vector

    def Z(self, histories, tests):
        rows = []
        for history in histories:
            row = self.start
            for step in history:
                row = row @ self.G[step]
            rows.append(row if self.slip == "joint-not-conditional" else row / row.sum())
        return np.array(rows) @ np.array([self.outcome(test) for test in tests]).T

    def labelled_Z(self):
        tests = [(step,) for step in self.steps] + list(product(self.steps, repeat=2))
        return {"Z": self.Z([(), *tests], tests), "histories": [(), *tests], "tests": tests}

    def psr(self):
        def weights(tests):
            block = self.Z(self.histories, self.tests)
            block = block.T if self.slip == "transposed-block" else block
            return np.linalg.solve(block, self.Z(self.histories, tests))

        shape, k = self.G.shape[:2], len(self.tests)
        predict = weights([(step,) for step in self.steps]).T.reshape(*shape, k)
        update = np.array([weights([(step, *q) for q in self.tests]) for step in self.steps])
        update = update.reshape(*shape, k, k)
        if self.slip == "transposed-update":
            update = update.swapaxes(2, 3)
        if self.slip == "swapped-axes":
            predict, update = predict.swapaxes(0, 1), update.swapaxes(0, 1)
        return {"initial": self.Z([()], self.tests)[0], "predict": predict, "update": update}

    def closing(self):
        block = self.Z(self.histories, self.tests)
        block = block.T if self.slip == "transposed-block" else block
        return np.linalg.solve(block, np.ones(len(block)))

    def core(self):
        return {"core_tests": self.tests, "core_histories": self.histories}

    def check(self, **work):
        return psrviz.check(self.system, **work)


def weights(psr):
    return {key: np.array(value) for key, value in psr.parameters().items()}
