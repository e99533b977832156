"""The one kind of system. POMDPs, Markov models, OOMs and PSRs all predict through it."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple, Protocol

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import InputError, RoundingWarning, counted, listed, quoted
from psrviz.systems.files import FilePath
from psrviz.systems.filtering import Filter
from psrviz.systems.gaps import has_gaps, log_likelihood_of_gaps
from psrviz.systems.sequences import Alphabet, Seq, Step, Written


class Operators(Protocol):
    """One square matrix, dense or sparse, per step. An array [a, o, from, to] will do."""

    def __getitem__(self, step: Step, /) -> Any: ...


class Trace(NamedTuple):
    """A system followed along a sequence, for as long as the steps can happen."""

    states: Floats
    """[time, state], from the start on."""
    predictions: Floats
    """[step, o]: P(o) given the earlier steps and this step's action."""
    rounded_at: int | None = None
    """The time from which rounding has taken over, if it has."""
    exact_from: int | None = None
    """The time from which it would have, but for exact arithmetic."""


class System:
    """Anything that gives P(a1 o1 … an on) = start · G[a1, o1] ⋯ G[an, on] · closing.

    `load`, `from_arrays`, `from_hmm` and `from_gymnasium` make one. A sequence is written
    ``"a o a o"`` or ``[[a, o], [a, o]]``.

    Parameters
    ----------
    alphabet : Alphabet
        The names of the actions and observations.
    start : array [state]
    operators : array [a, o, state, state]
    closing : array [state], optional
        By default all ones.
    name, description : str
    states : tuple of str, optional

    Examples
    --------
    >>> import psrviz
    >>> psrviz.load("tiger")
    <Pomdp tiger: 2 states, 3 actions, 2 observations>
    """

    floor = 1e-12
    """Probabilities up to this are taken for 0: sums of mixed sign leave rounding behind."""

    state_noun = "state"
    """What the views call its state vector."""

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
        sizes = map(counted, (self.size, *self.alphabet.shape), ("state", "action", "observation"))
        return f"<{type(self).__name__} {self.name}: {', '.join(sizes)}>"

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
        """The probability of a test's observations, given its actions and a history.

        Parameters
        ----------
        test, history : sequence

        Returns
        -------
        float
            P(test | history), from 0 to 1.

        Examples
        --------
        >>> import psrviz
        >>> round(psrviz.load("tiger").predict("listen hear-left", "listen hear-left"), 3)
        0.745
        """
        state = self.state_after(self.alphabet.parse(history))
        return float(np.clip(state @ self.outcome(self.alphabet.parse(test)), 0, 1))

    def predictions(self, sequence: Written) -> Floats:
        """P(o) before each step, given the steps so far and that step's action.

        Parameters
        ----------
        sequence : sequence
            Every step but the last must be possible.

        Returns
        -------
        array [step, observation]

        Examples
        --------
        >>> import psrviz
        >>> psrviz.load("tiger").predictions("listen hear-left listen hear-left").round(3)
        array([[0.5  , 0.5  ],
               [0.745, 0.255]])
        """
        steps = self.alphabet.parse(sequence)
        trace = self.trace(steps)
        self.check_followed(trace, steps[:-1])
        if trace.rounded_at is not None and trace.rounded_at < len(steps):
            warnings.warn(RoundingWarning(trace.rounded_at), stacklevel=2)
        return np.nan_to_num(trace.predictions).clip(0, 1)

    def log_likelihood(self, episodes: Iterable[Written]) -> float:
        """The natural log of P(observations | actions), summed over episodes.

        Parameters
        ----------
        episodes : Episodes, or a list of sequences
            Each begins at the system's start. Actions and observations are matched by name.
            None stands for one that is missing: that step still moves the system.

        Returns
        -------
        float
            Minus infinity if an episode is impossible.

        Examples
        --------
        >>> import psrviz
        >>> round(psrviz.load("tiger").log_likelihood(["listen hear-left"] * 2), 4)
        -1.3863
        """
        if isinstance(episodes, str) or not np.iterable(episodes):
            raise InputError(
                f"Expected Episodes or a list of sequences, not {quoted(repr(episodes))}."
            )
        total = 0.0
        for episode in (episodes := list(episodes)):
            if has_gaps(episode):
                continue
            steps = self.alphabet.parse(episode)
            trace = self.trace(steps)
            if trace.rounded_at is not None and trace.rounded_at < len(steps):
                warnings.warn(RoundingWarning(trace.rounded_at), stacklevel=2)
            if len(trace.states) <= len(steps):
                return -np.inf
            chances = trace.predictions[np.arange(len(steps)), [o for _, o in steps]]
            with np.errstate(divide="ignore"):
                total += float(np.log(chances.clip(0, 1)).sum())
        return total + log_likelihood_of_gaps(self, episodes)

    def filter(self) -> Filter:
        """An online filter, which follows this system one step at a time from its start.

        Returns
        -------
        Filter
            It has `state`, `probabilities(action)`, `update(action, observation)` and `reset()`.

        Examples
        --------
        >>> import psrviz
        >>> belief = psrviz.load("tiger").filter()
        >>> belief.update("listen", "hear-left")
        >>> belief.state, belief.probabilities("listen")
        (array([0.85, 0.15]), array([0.745, 0.255]))
        """
        return Filter(self)

    def save(self, path: FilePath) -> None:
        """Write a POMDP as a standard .pomdp file, which pomdp-solve and `load` both read.

        Parameters
        ----------
        path : str or path

        Examples
        --------
        >>> import psrviz, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     psrviz.load("float-reset").save(f"{folder}/model.pomdp")
        ...     psrviz.load(f"{folder}/model.pomdp").predict("reset 1")
        1.0
        """
        raise InputError(
            f"{self.name} is no POMDP, so it has no .pomdp file. Save its PSR instead."
        )

    @property
    def uninformed_state(self) -> Floats:
        """A state that rules out as little as possible, from which a lost filter starts again."""
        return self.start

    def chances(self, state: Floats, action: int) -> Floats:
        """P(o | h, a) for each observation."""
        return (self.one_step[action] @ state).clip(0, 1)

    def next_step(self, states: Floats) -> Floats:
        """P(o | h, a) as […, a, o], for states given as […, state]."""
        return np.inner(states, self.one_step).clip(0, 1)

    def trace(self, sequence: Seq) -> Trace:
        states = np.array(list(self.follow(sequence)))
        return Trace(states, self.step_predictions(states, sequence))

    def step_predictions(self, states: Floats, sequence: Seq) -> Floats:
        """[step, o], unclipped, for as many steps as have a state before them."""
        actions = np.array([action for action, _ in sequence[: len(states)]], int)
        predictions = np.zeros((len(actions), len(self.observations)), states.dtype)
        for action in np.unique(actions):
            times = np.flatnonzero(actions == action)
            predictions[times] = states[times] @ self.one_step[action].T
        return predictions

    def check_followed(self, trace: Trace, history: Seq) -> None:
        """Refuse a history that the trace did not get to the end of, and say why."""
        if (followed := len(trace.states) - 1) >= len(history):
            return
        if trace.rounded_at is not None:
            reason = RoundingWarning(trace.rounded_at)
            raise InputError(f"{reason} It cannot follow step {followed + 1}.")
        raise InputError(self._why_impossible(trace.states[-1], history, followed))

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
        instead = listed(self.observations[o] for o in possible) or "nothing"
        nearly = ", to within rounding" if self.floor else ""
        return (
            f"That history is impossible: at step {at + 1}, {quoted(self.actions[action])} "
            f"gives {quoted(self.observations[observation])} with probability 0{nearly}. "
            f"There it can give {instead}."
        )
