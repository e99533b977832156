"""Interpretable OOMs and IO-OOMs (section 6): a state of union tests that share their actions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats
from psrviz.discovery.selection import SLACK, Points, pick
from psrviz.errors import InputError
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System

MAX_WORDS = 2_000
MAX_ACTIONS = 40
NOISE = 1e-10


@dataclass(frozen=True)
class Oom:
    unions: list[list[Seq]]
    """Together, every possible outcome of one sequence of actions, each once."""
    system: System
    """Its state is the probability of each union."""


def uncontrolled(system: System, action: int) -> System:
    """The system with one action taken for ever."""
    alphabet = Alphabet(system.actions[action : action + 1], system.observations)
    operators = {(0, o): system.operators[action, o] for _, o in alphabet.steps}
    fixed = System(alphabet, system.start, operators, system.closing, states=system.states)
    fixed.floor = system.floor
    return fixed


def outcomes_of(psr: Psr, actions: Sequence[int]) -> tuple[list[Seq], Floats]:
    """The possible tests with just these actions, and their weights as [test, core test]."""
    if len(actions) > MAX_ACTIONS:
        raise InputError(
            f"A sequence of {len(actions)} actions is past the limit of {MAX_ACTIONS}."
        )
    words: list[Seq] = [()]
    for action in reversed(actions):
        words = [((action, o), *word) for o in range(len(psr.observations)) for word in words]
        possible = np.abs(psr.outcomes(words)).max(axis=1) > 1e-13
        words = [word for word, can in zip(words, possible, strict=True) if can]
        if len(words) > MAX_WORDS:
            raise InputError(f"Those actions have more outcomes than the limit of {MAX_WORDS:,}.")
    return words, psr.outcomes(words)


def rank_of(weights: Floats) -> int:
    return int(np.linalg.matrix_rank(weights, rtol=NOISE))


def interpretable(psr: Psr, actions: Sequence[int]) -> Oom | None:
    """The IO-OOM on this sequence of actions, or None if its outcomes cannot span the state."""
    words, weights = outcomes_of(psr, actions)
    if rank_of(weights) < psr.size:
        return None
    left = np.linalg.svd(weights, full_matrices=False)[0]
    seeds = sorted(pick(Points(left, np.arange(len(left)), np.eye(psr.size)), SLACK["pivoted"]))
    unions, basis = [[words[i]] for i in seeds], weights[seeds].T
    for i in sorted(set(range(len(words))) - set(seeds)):
        # Adding a word to union j multiplies the basis's determinant by 1 + its j-th coordinate.
        j = int(np.abs(1 + np.linalg.solve(basis, weights[i])).round(9).argmax())
        unions[j].append(words[i])
        basis[:, j] += weights[i]
    operators = {
        step: np.linalg.solve(basis, psr.operators[step] @ basis) for step in psr.alphabet.steps
    }
    names = tuple(f"E{j + 1}" for j in range(psr.size))
    return Oom(unions, System(psr.alphabet, psr.start @ basis, operators, name="OOM", states=names))


def to_oom(psr: Psr) -> Oom:
    """Theorem 8: with one action, the words of some length always span the state."""
    for length in range(1, psr.size + 1):
        if oom := interpretable(psr, [0] * length):
            return oom
    raise InputError("In doubles, this system's words cannot be told apart well enough.")


def confused(seen: Floats, next_steps: Floats) -> tuple[int, int, int] | None:
    """Two rows that are alike in `seen` and most unlike in `next_steps`, and the column where."""
    worst, found = NOISE**0.5, None
    for i in range(len(seen)):
        alike = np.flatnonzero(np.abs(seen[:i] - seen[i]).max(axis=1) < NOISE)
        gaps = np.abs(next_steps[alike] - next_steps[i]).round(9)
        if gaps.max(initial=0) > worst:
            j, column = np.unravel_index(gaps.argmax(), gaps.shape)
            worst, found = gaps.max(), (int(alike[j]), i, int(column))
    return found
