"""How far one model's predictions are from another's, along random walks."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import kl_div

from psrviz.arrays import Floats, Ints, groups
from psrviz.systems.clipping import clipped_probabilities
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System

LENGTH = 20
"""The steps in a walk. A function's cost grows with its history, so walks are short and many."""

LEAST_CHANCE = 1e-12
"""A model that rules out what can happen is charged 40 bits for it, and not infinitely many."""


def bits(true: Floats, theirs: Floats) -> Floats:
    """The Kullback-Leibler divergence from `true` to `theirs`, which are […, outcome]."""
    terms = kl_div(true.clip(LEAST_CHANCE), theirs.clip(LEAST_CHANCE))
    return terms.sum(axis=-1).clip(0) / np.log(2)


@dataclass(frozen=True)
class Walks:
    """Walks from a system's start, under uniformly random actions."""

    system: System
    sequences: list[Seq]
    steps: Ints
    """[time, walk]: indices into `alphabet.steps`."""
    predictions: Floats
    """[time, walk, a, o]: the system's, before each step."""

    @classmethod
    def of(cls, system: System, count: int, rng: np.random.Generator) -> Self:
        """All the walks take each step together, so that a function is asked in batches."""
        actions, observations = system.alphabet.shape
        sequences: list[Seq] = [()] * count
        steps, predictions = [], []
        for _ in range(LENGTH):
            predictions.append(system.next_step(system.states_after(sequences)))
            taken = rng.integers(actions, size=count)
            chances = predictions[-1][np.arange(count), taken]
            totals = np.cumsum(np.where(chances > system.floor, chances, 0), axis=1)
            seen = np.sum(totals <= rng.random((count, 1)) * totals[:, -1:], axis=1)
            steps.append(taken * observations + seen)
            latest = map(system.alphabet.steps.__getitem__, steps[-1].tolist())
            sequences = [(*walk, step) for walk, step in zip(sequences, latest, strict=True)]
        return cls(system, sequences, np.array(steps), np.array(predictions))

    def histories(self) -> list[Seq]:
        """Each history after which a step was taken, once, and the shortest first."""
        return list(dict.fromkeys(walk[:t] for t in range(LENGTH) for walk in self.sequences))

    def predictions_of(self, psr: LearnedPsr) -> Floats:
        """[time, walk, a, o]: the PSR's, before any clipping of the probabilities themselves."""
        states, found = np.tile(psr.start, (len(self.sequences), 1)), []
        for steps in self.steps:
            found.append(np.inner(states, psr.one_step))
            for step, walks in groups(steps):
                states[walks] = psr.advance(states[walks], psr.alphabet.steps[step])
        return np.array(found)

    def divergence(self, psr: LearnedPsr) -> float:
        """From the system to the PSR, in bits a step."""
        predicted = clipped_probabilities(self.predictions_of(psr))
        return float(bits(self.predictions, predicted).mean())
