"""Calling a user's function: each history once, in batches, within a budget."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Any

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import InputError, OverBudget, counted, quoted
from psrviz.progress import Progress
from psrviz.systems.sequences import Alphabet, Seq

BATCH = 256
"""The most histories in one call. A language model's activations for so many fit in memory."""

SUM_TOLERANCE = 1e-3
"""An answer may miss a sum of 1 by this much, as rounded numbers do. It is then scaled."""

ROUNDED_ZERO = 1e-7
"""A negative probability no larger than this is a 0 that rounding has moved."""


class Answers:
    """What a function has said of the next observation after each history."""

    def __init__(
        self,
        predict: Callable[[Any], Any],
        alphabet: Alphabet,
        actions: Sequence[object] | None,
        observations: Sequence[object],
        batch: bool,
    ) -> None:
        """`actions` and `observations` are the user's own objects, which the function is given."""
        self._predict, self._alphabet = predict, alphabet
        self._has_actions, self._batch = actions is not None, batch
        named = observations if actions is None else product(actions, observations)
        self._named = dict(zip(alphabet.steps, named, strict=True))
        self._known: dict[Seq, Floats] = {}
        self._spend: Callable[[int, int], None] = lambda _now, _in_all: None
        self.is_single = False
        """Whether any answer has come in less than double precision."""

    def __len__(self) -> int:
        """The number of histories that the function has been asked about."""
        return len(self._known)

    def after(self, histories: Sequence[Seq]) -> Floats:
        """P(o | h, a) as [history, a, o]. Every history must be possible."""
        known = self._known
        new = list(dict.fromkeys(history for history in histories if history not in known))
        size = BATCH if self._batch else 1
        for i in range(0, len(new), size):
            self._spend(len(asked := new[i : i + size]), len(new) - i)
            known.update(zip(asked, self._ask(asked), strict=True))
        answers = [known[history] for history in histories]
        return np.array(answers).reshape(len(answers), *self._alphabet.shape)

    def named(self, history: Seq) -> tuple[Any, ...]:
        """The history as the function takes it."""
        return tuple(map(self._named.__getitem__, history))

    @contextmanager
    def limited(self, calls: int, what: str) -> Iterator[None]:
        """Show progress, and raise OverBudget instead of asking about more histories than this."""
        before, unlimited = len(self), self._spend

        def spend(now: int, in_all: int) -> None:
            if len(self) - before + in_all > calls:
                raise OverBudget(f"Going on would pass the budget of {counted(calls, 'call')}.")
            progress.show(len(self) - before + now, calls, "calls")

        with Progress(what) as progress:
            self._spend = spend
            try:
                yield
            finally:
                self._spend = unlimited

    def _ask(self, histories: list[Seq]) -> Floats:
        try:
            array = self._array(histories, self._call(histories))
        except InputError as error:
            refusal = error
        else:
            return self._distributions(histories, array)
        # Asking one by one finds the history to blame. If none fails alone, the batch is blamed.
        for history in histories if len(histories) > 1 else ():
            self._ask([history])
        raise refusal

    @property
    def _hint(self) -> str:
        """A function that fails on its very first call may take the other form of argument."""
        if self._known:
            return ""
        if self._batch:
            return " With batch=True it is given a list of histories."
        return " If it takes a list of histories, give batch=True."

    def _call(self, histories: list[Seq]) -> Any:
        named = list(map(self.named, histories))
        try:
            return self._predict(named if self._batch else named[0])
        except Exception as error:
            fault = f"raised {type(error).__name__}: {str(error)[:300].rstrip('.')}.{self._hint}"
            raise self._refusal(histories, fault) from error

    def _array(self, histories: list[Seq], given: Any) -> Floats:
        """[history, a, o], if the answer has the right shape."""
        actions, observations = self._alphabet.shape
        shape = (len(histories),) * self._batch + (actions,) * self._has_actions + (observations,)
        axes = ["history"] * self._batch + ["action"] * self._has_actions + ["observation"]
        wanted = f"It must give probabilities as [{', '.join(axes)}], of shape {shape}.{self._hint}"
        try:
            array = np.asarray(given)
            self.is_single |= array.dtype.kind == "f" and array.itemsize < 8
            array = array.astype(float, casting="unsafe" if array.dtype == object else "safe")
        except (TypeError, ValueError, RuntimeError):
            raise self._refusal(histories, f"gave {quoted(repr(given))}. {wanted}") from None
        if array.shape != shape:
            found = quoted(repr(given)) if not array.ndim else f"the shape {array.shape}"
            raise self._refusal(histories, f"gave {found}. {wanted}")
        return array.reshape(len(histories), actions, observations)

    def _distributions(self, histories: list[Seq], array: Floats) -> Floats:
        with np.errstate(all="ignore"):
            sums = array.sum(axis=2)
            valid = np.abs(sums - 1).round(9) <= SUM_TOLERANCE
            valid &= array.min(axis=2) >= -ROUNDED_ZERO
        if not valid.all():
            i, action = np.argwhere(~valid)[0]
            where = f" for {quoted(self._alphabet.actions[action])}" * self._has_actions
            fault = f"gave {_in_brief(array[i, action])}{where}, which is not a distribution"
            raise self._refusal(histories[i : i + 1], f"{fault}: {_why_not(array[i, action])}.")
        array = array.clip(0)
        return array / array.sum(axis=2, keepdims=True)

    def _refusal(self, histories: list[Seq], fault: str) -> InputError:
        history = f"the history {self.named(histories[0])!r}"
        history = history if len(history) <= 400 else f"{history[:200]} … {history[-200:]}"
        if len(histories) > 1:
            history = f"a batch of {len(histories)} that begins with {history}"
        return InputError(f"Asked about {history}, the function {fault}")


def _in_brief(answer: Floats) -> str:
    return f"[{', '.join(f'{value:.4g}' for value in answer[:8])}{', …' * (len(answer) > 8)}]"


def _why_not(answer: Floats) -> str:
    if not np.isfinite(answer).all():
        return "it holds a number that is not finite"
    if answer.min() < -ROUNDED_ZERO:
        return "it has a negative entry. If these are logits or logarithms, apply a softmax"
    return (
        f"it sums to {answer.sum():.6g}. If these are logits, apply a softmax. If they leave out "
        "some symbols, divide them by their sum"
    )
