"""Linear PSRs, and the JSON in which they are saved."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from psrviz.arrays import Floats
from psrviz.errors import InputError
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import Operators, System

FORMAT, VERSION = "psrviz-psr", 1


class Psr(System):
    """A system whose state is the prediction vector p(Q | h) (theory paper, equation 3)."""

    def __init__(
        self,
        alphabet: Alphabet,
        tests: tuple[Seq, ...],
        histories: tuple[Seq, ...],
        initial: Floats,
        m: Floats,
        M: Operators,
    ) -> None:
        """`m` is [a, o, test]. Column j of M[a, o] is m_aoq for core test j."""
        states = tuple(f"q{j + 1}" for j in range(len(tests)))
        super().__init__(alphabet, initial, M, m[0].sum(axis=0), name="PSR", states=states)
        # Only in an exact PSR is m_ao the product of M_ao and one closing column.
        self.one_step = m
        self.tests = tests
        self.histories = histories

    @property
    def core_tests(self) -> list[list[list[str]]]:
        return [self.alphabet.pairs(test) for test in self.tests]

    @property
    def core_histories(self) -> list[list[list[str]]]:
        return [self.alphabet.pairs(history) for history in self.histories]

    @property
    def initial(self) -> Floats:
        """p(Q | null history)."""
        return self.start

    def m(self, test: str) -> Floats:
        """The weights m_t, with P(t | h) = p(Q | h) · m_t."""
        return self.outcome(self.alphabet.parse(test))

    def M(self, action: str, observation: str) -> Floats:
        return np.array(self.operators[self.alphabet.parse([[action, observation]])[0]])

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
        return to_json({"format": FORMAT, "version": VERSION, **fields, "psr": self.parameters()})

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.to_json())


def to_json(value: object) -> bytes:
    return orjson.dumps(value, default=np.ascontiguousarray, option=orjson.OPT_SERIALIZE_NUMPY)


def load_psr(path: str | os.PathLike[str]) -> Psr:
    """Read what `Psr.save` or the explorer's download wrote."""
    try:
        saved = orjson.loads(Path(path).read_text(encoding="utf-8-sig"))
        if (saved["format"], saved["version"]) != (FORMAT, VERSION):
            raise InputError(f"it is not version {VERSION} of {FORMAT}; try a newer psrviz")
        alphabet = Alphabet(tuple(saved["actions"]), tuple(saved["observations"]))
        tests = tuple(map(alphabet.parse, saved["core_tests"]))
        histories = tuple(map(alphabet.parse, saved["core_histories"]))
        initial, m, M = (np.array(saved["psr"][k], float) for k in ("initial", "predict", "update"))
    except KeyError as error:
        raise InputError(f"Cannot load that PSR: it has no key {error}.") from None
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"Cannot load that PSR: {error}") from None
    k = len(tests)
    shapes = (k,), (*alphabet.shape, k), (*alphabet.shape, k, k)
    for array, shape in zip((initial, m, M), shapes, strict=True):
        if array.shape != shape or not np.isfinite(array).all():
            raise InputError(f"Cannot load that PSR: expected finite numbers in shape {shape}.")
    return Psr(alphabet, tests, histories, initial, m, M)
