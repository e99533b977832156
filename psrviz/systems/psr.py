"""Linear PSRs: exact ones, and learned ones that clip."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import orjson

from psrviz.arrays import Floats
from psrviz.errors import InputError, RoundingWarning, counted, quoted
from psrviz.systems import rounding
from psrviz.systems.clipping import (
    LEAST_DIVISOR,
    clipped_probabilities,
    clipped_update,
    floored_update,
)
from psrviz.systems.files import FilePath, decoded, read_file, write_file
from psrviz.systems.filtering import CheckedFilter, Filter
from psrviz.systems.sequences import Alphabet, Seq, Step, Written
from psrviz.systems.system import Operators, System, Trace

FORMAT, VERSION = "psrviz-psr", 2
"""Version 2 adds the keys `terminal` and `reset`. A PSR that needs neither is saved as version 1,
so that older readers still open it."""

OUT_OF_RANGE = 1e-9
"""A prediction no further than this outside [0, 1] does not count as clipped."""


class Psr(System):
    """A system whose state is the prediction vector p(Q | h) (theory paper, equation 3).

    Each update divides by the step's probability, so unlikely histories amplify rounding.
    A small discovered PSR is then followed in exact fractions. Any other gives a
    `RoundingWarning` that names the step from which it is unreliable.

    Parameters
    ----------
    alphabet : Alphabet
    tests, histories : tuple of sequences
        The core, as indices.
    initial : array [test]
    m : array [a, o, test]
    M : array [a, o, test, test]
        Column j of M[a, o] is m_aoq for core test j.
    block : array [history, test], optional
        P(Q_T | Q_H), if the weights were solved against it.
    in_fractions : callable, optional
        Gives the same PSR in exact arithmetic, or None.

    Examples
    --------
    >>> import psrviz
    >>> psr = psrviz.discover("tiger").psr
    >>> round(psr.predict("listen hear-left", history="listen hear-left"), 3)
    0.745
    """

    clipped = False
    """Whether the filter clips its state, as a learned PSR does."""

    def __init__(
        self,
        alphabet: Alphabet,
        tests: tuple[Seq, ...],
        histories: tuple[Seq, ...],
        initial: Floats,
        m: Floats,
        M: Operators,
        block: Floats | None = None,
        in_fractions: Callable[[], System | None] | None = None,
    ) -> None:
        states = tuple(f"q{j + 1}" for j in range(len(initial)))
        super().__init__(alphabet, initial, M, m[0].sum(axis=0), name="PSR", states=states)
        # Only in an exact PSR is m_ao the product of M_ao and one closing column.
        self.one_step = m
        self.tests = tests
        self.histories = histories
        self._block, self._in_fractions = block, in_fractions

    def __repr__(self) -> str:
        tests = "; ".join(map(self.alphabet.spell, self.tests[:4]))[:160]
        more = "; …" if len(self.tests) > 4 else ""
        return f"<{type(self).__name__} of {counted(self.size, 'core test')}: {tests}{more}>"

    @property
    def core_tests(self) -> list[list[list[str]]]:
        """Q_T, each test as a list of [action, observation]."""
        return [self.alphabet.pairs(test) for test in self.tests]

    @property
    def core_histories(self) -> list[list[list[str]]]:
        """Q_H, each history as a list of [action, observation]."""
        return [self.alphabet.pairs(history) for history in self.histories]

    @property
    def initial(self) -> Floats:
        """p(Q | null history)."""
        return self.start

    def m(self, test: Written) -> Floats:
        """The weights m_t, with P(t | h) = p(Q | h) · m_t.

        Parameters
        ----------
        test : sequence

        Returns
        -------
        array [core test]

        Examples
        --------
        >>> import psrviz
        >>> psr = psrviz.discover("tiger").psr
        >>> print(round(psr.initial @ psr.m("listen hear-left"), 6))
        0.5
        """
        return self.outcome(self.alphabet.parse(test))

    def M(self, action: str, observation: str) -> Floats:
        """The update matrix M_ao, with p(Q | h a o) = p(Q | h) M_ao / (p(Q | h) · m_ao).

        Parameters
        ----------
        action, observation : str

        Returns
        -------
        array [core test, core test]

        Examples
        --------
        >>> import psrviz
        >>> psrviz.discover("tiger").psr.M("listen", "hear-left").shape
        (2, 2)
        """
        return np.array(self.operators[self.alphabet.parse([[action, observation]])[0]])

    def predict(self, test: Written, history: Written = "") -> float:
        steps = self.alphabet.parse(history)
        value, trace = self.evaluate(self.alphabet.parse(test), steps)
        self.check_followed(trace, steps)
        if trace.rounded_at is not None:
            warnings.warn(RoundingWarning(trace.rounded_at), stacklevel=2)
        elif not (self.clipped or -rounding.UNRELIABLE < value < 1 + rounding.UNRELIABLE):
            reason = "This PSR's prediction left [0, 1] and was clipped, so the PSR is not exact."
            warnings.warn(reason, stacklevel=2)
        return float(np.clip(np.nan_to_num(value), 0, 1))

    def filter(self) -> Filter:
        return CheckedFilter(self, self.error_scale, rounding.UNRELIABLE)

    @cached_property
    def uninformed_state(self) -> Floats:
        """The mean of the states after the core histories, which span all the others."""
        states = [self.start, *self.states_after(self.histories)]
        return np.mean([state for state in states if state.any()] or states, axis=0)

    def trace(self, sequence: Seq) -> Trace:
        return self.evaluate((), sequence)[1]

    def evaluate(self, test: Seq, history: Seq) -> tuple[float, Trace]:
        """p(Q | h) · m_t, which a wrong PSR may put outside [0, 1], and the history's trace."""
        return rounding.evaluate(self, self.error_scale, lambda: self.exact_twin, history, test)

    @cached_property
    def error_scale(self) -> rounding.ErrorScale:
        block = self.matrix(self.histories, self.tests) if self._block is None else self._block
        return rounding.ErrorScale.of(block, self.size)

    @cached_property
    def exact_twin(self) -> System | None:
        """The same PSR in fractions, if it is small and its system has an exact form."""
        return self._in_fractions() if self._in_fractions else None

    def _identity(self) -> object:
        return self.name, self.to_json()

    def parameters(self) -> dict[str, Any]:
        """The value of the `psr` key in JSON."""
        actions, observations = map(range, self.alphabet.shape)
        return {
            "initial": self.start,
            "predict": self.one_step,
            "update": [[self.operators[a, o] for o in observations] for a in actions],
        }

    def to_json(self) -> bytes:
        names = "actions", "observations", "core_tests", "core_histories"
        fields = {name: getattr(self, name) for name in names}
        if self.clipped:
            fields["clipped"] = True
        header = {"format": FORMAT, "version": saved_version(self.alphabet)}
        return to_json(header | fields | episode_fields(self.alphabet) | {"psr": self.parameters()})

    def save(self, path: FilePath) -> None:
        """Write the PSR as JSON, for `load_psr`.

        Parameters
        ----------
        path : str or path

        Examples
        --------
        >>> import psrviz, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     psrviz.discover("tiger").psr.save(f"{folder}/tiger.json")
        """
        write_file(path, self.to_json())


class LearnedPsr(Psr):
    """A PSR of estimates. It clips its state and its predictions, and so can follow any history."""

    clipped = True

    def evaluate(self, test: Seq, history: Seq) -> tuple[float, Trace]:
        """Rounding is not followed, since the error of the estimates dwarfs it."""
        states = np.array(list(self.follow(history)))
        trace = Trace(states, clipped_probabilities(self.step_predictions(states, history)))
        return float(states[-1] @ self.outcome(test)), trace

    def filter(self) -> Filter:
        return Filter(self)

    def chances(self, state: Floats, action: int) -> Floats:
        return clipped_probabilities(self.one_step[action] @ state)

    def advance(self, state: Floats, step: Step) -> Floats:
        """`state` may also be several states, as rows."""
        return clipped_update(state, self.one_step[step], self.operators[step], self.start)

    def clips(self, state: Floats, step: Step) -> bool:
        updated = floored_update(state, self.one_step[step], self.operators[step])
        in_range = updated.min() >= -OUT_OF_RANGE and 0 < updated.max() <= 1 + OUT_OF_RANGE
        return not (in_range and state @ self.one_step[step] >= LEAST_DIVISOR)


def saved_version(alphabet: Alphabet) -> int:
    """The oldest version of a saved PSR or policy that can say how these episodes begin and end."""
    return VERSION if alphabet.terminal or alphabet.has_reset else 1


def episode_fields(alphabet: Alphabet) -> dict[str, Any]:
    """The keys of a saved PSR or policy that say how episodes begin and end."""
    fields: dict[str, Any] = {"assumption": alphabet.assumption} if alphabet.assumption else {}
    if saved_version(alphabet) > 1:
        fields["terminal"] = [alphabet.observations[o] for o in alphabet.terminal]
        fields["reset"] = alphabet.actions[-1] if alphabet.has_reset else None
    return fields


def to_json(value: object) -> bytes:
    return orjson.dumps(value, default=np.ascontiguousarray, option=orjson.OPT_SERIALIZE_NUMPY)


def load_psr(path: FilePath) -> Psr:
    """Read what `Psr.save` or the explorer's download wrote.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    Psr
        The same predictor that was saved: a learned one still clips.

    Examples
    --------
    >>> import psrviz, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     psrviz.discover("tiger").psr.save(f"{folder}/tiger.json")
    ...     load_psr(f"{folder}/tiger.json")
    <Psr of 2 core tests: listen hear-left; listen hear-right>
    """
    return read_psr(read_file(path))


def read_psr(data: bytes) -> Psr:
    """The PSR in the bytes of a saved file."""
    try:
        saved = orjson.loads(decoded(data))
        if saved["format"] != FORMAT:
            raise InputError(f"its format is {quoted(str(saved['format']))}, not '{FORMAT}'")
        if saved["version"] not in range(1, VERSION + 1):
            raise InputError(f"it is not version 1 or {VERSION} of {FORMAT}; try a newer psrviz")
        actions, observations = (tuple(map(str, saved[key])) for key in ("actions", "observations"))
        ends, reset = (saved["terminal"], saved["reset"]) if saved["version"] > 1 else ((), None)
        assumption = str(saved.get("assumption", ""))
        alphabet = Alphabet(actions, observations).with_episodes(ends, reset, assumption)
        tests = tuple(map(alphabet.parse, saved["core_tests"]))
        histories = tuple(map(alphabet.parse, saved["core_histories"]))
        initial, m, M = (np.array(saved["psr"][k], float) for k in ("initial", "predict", "update"))
    except KeyError as error:
        raise InputError(f"Cannot load that PSR: it has no key {error}.") from None
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"Cannot load that PSR: {error}") from None
    k = len(tests)
    shapes = (k,), (*alphabet.shape, k), (*alphabet.shape, k, k)
    for array, shape in zip((initial, m, M), shapes, strict=True):
        if array.shape != shape or not np.isfinite(array).all():
            raise InputError(f"Cannot load that PSR: expected finite numbers in shape {shape}.")
    kind = LearnedPsr if saved.get("clipped") else Psr
    return kind(alphabet, tests, histories, initial, m, M)
