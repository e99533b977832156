"""Interpretable OOMs and IO-OOMs (section 6): a state of union tests that share their actions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats
from psrviz.discovery.dimension import dimensions
from psrviz.discovery.selection import SLACK, Points, pick
from psrviz.errors import InputError, quoted
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System

MAX_WORDS = 2_000
NOISE = 1e-10


@dataclass(frozen=True)
class Oom:
    """An interpretable OOM or IO-OOM."""

    unions: list[list[Seq]]
    """Its characteristic events. Under their actions, just one of all these tests succeeds."""
    system: System
    """Its state is the probability of each union."""


def uncontrolled(system: System, action: int) -> System:
    """The system with one action taken for ever."""
    alphabet = Alphabet(system.actions[action : action + 1], system.observations)
    operators = {(0, o): system.operators[action, o] for _, o in alphabet.steps}
    fixed = System(alphabet, system.start, operators, system.closing, states=system.states)
    fixed.floor = system.floor
    return fixed


def richest_action(system: System) -> int:
    """The action that, taken for ever, leaves the system of the highest dimension."""
    actions = range(len(system.actions))
    return max(actions, key=lambda action: dimensions(uncontrolled(system, action)).dimension)


def outcomes_of(psr: Psr, actions: Sequence[int]) -> list[Seq]:
    """The possible tests with just these actions."""
    words: list[Seq] = [()]
    for action in reversed(actions):
        longer = [((action, o), *word) for o in range(len(psr.observations)) for word in words]
        if len(words := _possible(psr, longer)) > MAX_WORDS:
            raise InputError(
                f"The actions {quoted(' '.join(psr.actions[a] for a in actions))} have more "
                f"outcomes than the limit of {MAX_WORDS:,}. Try fewer."
            )
    return words


def to_oom(psr: Psr) -> Oom | None:
    """The OOM of a PSR with one action (Theorem 8), or None if rounding prevents it.

    Its events are made of the leaves of the tree of the core tests' prefixes. Each core test is a
    sum of leaves, so they span the state; and they are far fewer than the words of one length.
    """
    inner = {test[:i] for test in psr.tests for i in range(len(test))}
    leaves = {(*prefix, step) for prefix in inner for step in psr.alphabet.steps} - inner
    return interpretable(psr, _possible(psr, sorted(leaves)))


def interpretable(psr: Psr, words: Sequence[Seq]) -> Oom | None:
    """The OOM whose events are unions of these tests, or None if they do not span the state."""
    weights = psr.outcomes(words)
    if np.linalg.matrix_rank(weights, rtol=NOISE) < psr.size:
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


def indistinguishable(seen: Floats, next_steps: Floats) -> tuple[int, int, int] | None:
    """The two rows, equal in `seen`, that differ most in `next_steps`; and in which column."""
    worst, found = NOISE**0.5, None
    for i in range(len(seen)):
        alike = np.flatnonzero(np.abs(seen[:i] - seen[i]).max(axis=1) < NOISE)
        gaps = np.abs(next_steps[alike] - next_steps[i]).round(9)
        if gaps.max(initial=0) > worst:
            j, column = np.unravel_index(gaps.argmax(), gaps.shape)
            worst, found = gaps.max(), (int(alike[j]), i, int(column))
    return found


def _possible(psr: Psr, words: list[Seq]) -> list[Seq]:
    possible = np.abs(psr.outcomes(words)).max(axis=1) > 1e-13
    return [word for word, can in zip(words, possible, strict=True) if can]
