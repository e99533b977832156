"""A system that is known only through a function from a history to what comes next."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import groupby
from secrets import token_hex
from typing import Any, NoReturn

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import InputError, counted, quoted
from psrviz.systems.answers import Answers
from psrviz.systems.filtering import Filter
from psrviz.systems.names import checked_names, listed_names
from psrviz.systems.sequences import TICK, Alphabet, Seq, Step, Written
from psrviz.systems.system import System

MAX_STEPS = 1_000
"""The most actions × observations. Z has a column for each, and then as many for each core test."""


def from_function(
    predict: Callable[[Any], Any],
    observations: Iterable[object],
    actions: Iterable[object] | None = None,
    *,
    batch: bool = False,
    name: str = "function",
) -> System:
    """Build a system from a function that predicts the next observation, such as a network.

    The function is asked about each history at most once, and never about one to which it has
    given probability 0. So it must always give the same answer to the same history.

    Parameters
    ----------
    predict : callable
        From a history to the next observation's probabilities: [o] or, with actions, [a, o].
        A history is a tuple of observation names or, with actions, of (action, observation).
    observations : iterable
        The names. The function is given them as they are, so numbers stay numbers.
    actions : iterable, optional
    batch : bool
        Whether `predict` takes a list of histories, and gives an array with an answer for each.
    name : str

    Returns
    -------
    System

    Examples
    --------
    >>> def urn(history):
    ...     ones = (history.count("1") + 1) / (len(history) + 2)
    ...     return [1 - ones, ones]
    >>> round(from_function(urn, ["0", "1"]).predict("1 1"), 4)
    0.3333
    """
    if not callable(predict):
        raise InputError(f"predict must be a function of a history, not {quoted(repr(predict))}.")
    seen = listed_names("observations", observations)
    taken = [TICK] if actions is None else listed_names("actions", actions)
    alphabet = Alphabet(checked_names("actions", taken), checked_names("observations", seen))
    if (steps := len(alphabet.actions) * len(alphabet.observations)) > MAX_STEPS:
        raise InputError(
            f"Actions × observations is {steps:,}, past the limit of {MAX_STEPS:,} for a function. "
            "Keep a few symbols, and scale their probabilities to sum to 1."
        )
    answers = Answers(predict, alphabet, None if actions is None else taken, seen, bool(batch))
    return FunctionSystem(alphabet, answers, str(name))


class FunctionSystem(System):
    """A system with no operators.

    Its own state is hidden, so its answer stands in for one: P(o | h, a), with an entry for each
    step. That tells the next observation, but it cannot be updated without the history.
    """

    def __init__(self, alphabet: Alphabet, answers: Answers, name: str) -> None:
        # System's constructor stores a start and operators, which a function does not have.
        self.alphabet, self.answers, self.name = alphabet, answers, name
        self.description = "A function from a history to the next observation's probabilities."
        self.states = tuple(alphabet.spell((step,)) for step in alphabet.steps)

    def __repr__(self) -> str:
        sizes = map(counted, self.alphabet.shape, ("action", "observation"))
        return f"<Function {self.name}: {', '.join(sizes)}>"

    @property
    def start(self) -> Floats:  # type: ignore[override]
        return self.answers.after([()]).ravel()

    @property
    def size(self) -> int:
        return len(self.states)

    @property
    def operators(self) -> NoReturn:  # type: ignore[override]
        raise self.needs_table()

    @property
    def closing(self) -> NoReturn:  # type: ignore[override]
        raise self.needs_table()

    @cached_property
    def one_step(self) -> Floats:
        return np.eye(self.size).reshape(*self.alphabet.shape, -1)

    def needs_table(self) -> InputError:
        """The refusal of whatever cannot be done by asking about histories."""
        return InputError(
            f"{self.name} is a function, and this needs a model with a table. Use the PSR that "
            "psrviz.discover finds in it."
        )

    def predict(self, test: Written, history: Written = "") -> float:
        self.state_after(steps := self.alphabet.parse(history))  # refuses an impossible one
        return float(self.matrix([steps], [self.alphabet.parse(test)])[0, 0])

    def filter(self) -> Filter:
        return _HistoryFilter(self)

    def save(self, path: object) -> NoReturn:
        raise self.needs_table()

    def follow(self, history: Iterable[Step]) -> Iterator[Floats]:
        steps: Seq = ()
        yield (answer := self.answers.after([steps])[0]).ravel()
        for step in history:
            if answer[step] <= self.floor:
                return
            yield (answer := self.answers.after([steps := (*steps, step)])[0]).ravel()

    def states_after(self, histories: Iterable[Seq]) -> Floats:
        possible = self.matrix([()], histories := list(histories))[0] > 0
        states = np.zeros((len(histories), self.size))
        asked = [history for history, can in zip(histories, possible, strict=True) if can]
        states[possible] = self.answers.after(asked).reshape(-1, self.size)
        return states

    def matrix(self, histories: Iterable[Seq], tests: Iterable[Seq]) -> Floats:
        """The histories must be possible. Tests are followed together, a step at a time."""
        histories, tests = list(histories), list(tests)
        # For each beginning of a test, as [history, a, o]: the chance of it and then that step.
        onward: dict[Seq, Floats] = {}

        def column(test: Seq) -> Floats:
            return onward[test[:-1]][:, *test[-1]] if test else np.ones(len(histories))

        beginnings = {test[:i] for test in tests for i in range(len(test))}
        for _, same_length in groupby(sorted(beginnings, key=lambda x: (len(x), x)), len):
            level = list(same_length)
            reached = np.array(list(map(column, level)))
            which, rows = np.nonzero(reached)
            pairs = zip(rows.tolist(), which.tolist(), strict=True)
            answers = self.answers.after([histories[i] + level[j] for i, j in pairs])
            joint = np.zeros((*reached.shape, *self.alphabet.shape))
            joint[which, rows] = np.where(answers > self.floor, answers, 0)
            onward.update(zip(level, joint * reached[:, :, None, None], strict=True))
        return np.array([column(test) for test in tests]).reshape(len(tests), -1).T

    def walk(self, length: int, rng: np.random.Generator, after: Seq = ()) -> Seq:
        steps = after
        for _ in range(length):
            action = int(rng.integers(len(self.actions)))
            answer = self.answers.after([steps]).ravel()
            steps = (*steps, (action, self.observe(answer, action, rng)))
        return steps[len(after) :]

    @cached_property
    def digest(self) -> str:
        """Functions cannot be compared, so no two systems share one."""
        return token_hex(16)


class _HistoryFilter(Filter):
    """Keeps the whole history, since the function needs it. `state` is the function's answer."""

    def __init__(self, system: FunctionSystem) -> None:
        self._system = system
        super().__init__(system)

    def reset(self, observation: object = None) -> None:
        self._history: Seq = ()
        self.state = self._system.start

    def update(self, action: object, observation: object, reward: float | None = None) -> None:
        if action is None or observation is None:
            raise InputError("A function needs every step of its history, so none can be missing.")
        super().update(action, observation, reward)

    def _update(self, action: int, observations: list[int]) -> None:
        system = self._system
        if len(observations) != 1:
            raise InputError("A function cannot follow an observation that is not one of its own.")
        history = (*self._history, (action, observations[0]))
        if system.chances(self.state, action)[observations[0]] <= system.floor:
            system.state_after(history)  # refuses it, and says why
        self._history, self.state = history, system.answers.after([history]).ravel()
