"""The one kind of system. POMDPs, Markov models, OOMs and PSRs all predict through it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from typing import Any, Protocol

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import InputError, quoted
from psrviz.systems.sequences import Alphabet, Seq, Step, Written


class Operators(Protocol):
    """One square matrix, dense or sparse, per step. An array [a, o, from, to] will do."""

    def __getitem__(self, step: Step, /) -> Any: ...


class System:
    """P(a1 o1 … an on) = start · G[a1, o1] ⋯ G[an, on] · closing."""

    floor = 1e-12
    """Probabilities up to this are taken for 0: sums of mixed sign leave rounding behind."""

    def __init__(
        self,
        alphabet: Alphabet,
        start: Floats,
        operators: Operators,
        closing: Floats | None = None,
        *,
        name: str = "system",
        description: str = "",
        states: tuple[str, ...] | None = None,
    ) -> None:
        self.alphabet = alphabet
        self.start = start
        self.operators = operators
        self.closing = np.ones(len(start)) if closing is None else closing
        self.name = name
        self.description = description
        self.states = states or tuple(f"w{i + 1}" for i in range(len(start)))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}, size {self.size}>"

    @property
    def size(self) -> int:
        """The length of the state vector."""
        return len(self.start)

    @property
    def actions(self) -> tuple[str, ...]:
        return self.alphabet.actions

    @property
    def observations(self) -> tuple[str, ...]:
        return self.alphabet.observations

    @cached_property
    def digest(self) -> str:
        """The same for equal models, wherever they came from."""
        return sha256(repr(self._identity()).encode()).hexdigest()

    def _identity(self) -> object:
        operators = [self.operators[step].tolist() for step in self.alphabet.steps]
        return self.name, self.alphabet, self.start.tolist(), operators

    @cached_property
    def one_step(self) -> Floats:
        """[a, o, state]: the outcome vector of each one-step test. A PSR calls it m_ao."""
        vectors = [self.operators[step] @ self.closing for step in self.alphabet.steps]
        return np.reshape(vectors, (*self.alphabet.shape, self.size))

    def predict(self, test: Written, history: Written = "") -> float:
        """P(test | history), with both given by name."""
        state = self.state_after(self.alphabet.parse(history))
        return float(state @ self.outcome(self.alphabet.parse(test)))

    def next_step(self, states: Floats) -> Floats:
        """P(o | h, a) as […, a, o], for states given as […, state]."""
        return np.inner(states, self.one_step)

    def clips(self, state: Floats, step: Step) -> bool:
        """Whether `advance` has to force this update back into range, as a learned model may."""
        return False

    def advance(self, state: Floats, step: Step) -> Floats | None:
        """The state after one more step, or None if the step cannot happen."""
        probability = state @ self.one_step[step]
        if not probability > self.floor:
            return None
        return state @ self.operators[step] / probability

    def follow(self, history: Iterable[Step]) -> Iterator[Floats]:
        """The start, then the state after each step, for as long as the steps can happen."""
        state = self.start
        yield state
        for step in history:
            if (advanced := self.advance(state, step)) is None:
                return
            yield (state := advanced)

    def state_after(self, history: Seq) -> Floats:
        *earlier, state = self.follow(history)
        if len(earlier) < len(history):
            raise InputError(self._why_impossible(state, history, len(earlier)))
        return state

    def outcome(self, test: Seq) -> Floats:
        """u(t), with P(t | h) = state(h) · u(t). A PSR calls it m_t."""
        return self.outcomes([test])[0] if test else self.closing

    def states_after(self, histories: Iterable[Seq]) -> Floats:
        """B: [history, state]. An impossible history gets zeros."""

        def advance(state: Floats, step: Step) -> Floats:
            advanced = self.advance(state, step)
            return np.zeros(self.size) if advanced is None else advanced

        return self.fold(histories, self.start, advance)

    def outcomes(self, tests: Iterable[Seq]) -> Floats:
        """U, transposed: [test, state]."""

        def prepend(outcome: Floats, step: Step) -> Any:
            last = outcome is self.closing
            return self.one_step[step] if last else self.operators[step] @ outcome

        return self.fold((test[::-1] for test in tests), self.closing, prepend)

    def matrix(self, histories: Iterable[Seq], tests: Iterable[Seq]) -> Floats:
        """The submatrix of Z with these rows and columns."""
        return self.states_after(histories) @ self.outcomes(tests).T

    def observe(self, state: Floats, action: int, rng: np.random.Generator) -> int:
        """Draw the system's answer to an action."""
        chances = self.one_step[action] @ state
        totals = np.cumsum(np.where(chances > self.floor, chances, 0))
        return int(np.searchsorted(totals, rng.random() * totals[-1], side="right"))

    def walk(self, length: int, rng: np.random.Generator, after: Seq = ()) -> Seq:
        """Steps under uniformly random actions, going on from a history."""
        state, steps = self.state_after(after), []
        for _ in range(length):
            action = int(rng.integers(len(self.actions)))
            step = action, self.observe(state, action, rng)
            steps.append(step)
            state = state @ self.operators[step] / (state @ self.one_step[step])
        return tuple(steps)

    def fold(
        self, sequences: Iterable[Seq], first: Floats, apply: Callable[[Floats, Step], Floats]
    ) -> Floats:
        """Fold each sequence from `first`, working out every shared prefix once."""
        vectors, ends = [first], []
        children: dict[tuple[int, Step], int] = {}
        for sequence in sequences:
            node = 0
            for step in sequence:
                if (node, step) not in children:
                    children[node, step] = len(vectors)
                    vectors.append(apply(vectors[node], step))
                node = children[node, step]
            ends.append(vectors[node])
        return np.array(ends, first.dtype).reshape(len(ends), self.size)

    def _why_impossible(self, state: Floats, history: Seq, at: int) -> str:
        action, observation = history[at]
        possible = np.flatnonzero(self.one_step[action] @ state > self.floor)
        listed = ", ".join(quoted(self.observations[o]) for o in possible[:8]) or "nothing"
        return (
            f"That history is impossible: at step {at + 1}, {quoted(self.actions[action])} "
            f"gives {quoted(self.observations[observation])} with probability 0. "
            f"There it can give {listed}."
        )
