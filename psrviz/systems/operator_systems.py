"""The systems that `from_operators` makes, which are saved as their operators."""

from fractions import Fraction

import numpy as np

from psrviz.systems.files import FilePath, write_file
from psrviz.systems.pomdp import DENSE_STATES, Pomdp
from psrviz.systems.psr import to_json
from psrviz.systems.system import System

FORMAT, VERSION = "psrviz-operators", 1


class OperatorSystem(System):
    """Its state is a vector of weights, which may be negative, and not a belief."""

    floor = 1e-10
    """The user's change of basis has left more rounding than a model of our own has."""

    def save(self, path: FilePath) -> None:
        write_file(path, operators_json(self))


class ArcPomdp(Pomdp):
    """What is seen depends on the move. A standard .pomdp file would need copies of its states."""

    def save(self, path: FilePath) -> None:
        write_file(path, operators_json(self))


def operators_json(system: System) -> bytes:
    """The file of any system with operators. Exact numbers are written as text, such as "1/3"."""
    is_exact = isinstance(system, Pomdp) and system.exact and system.size <= DENSE_STATES
    numbers = system.in_fractions() if isinstance(system, Pomdp) and is_exact else system
    identity = np.eye(system.size, dtype=int)
    matrices = np.array([identity @ numbers.operators[step] for step in system.alphabet.steps])
    arrays = {
        "start": numbers.start,
        "operators": matrices.reshape(*system.alphabet.shape, system.size, system.size),
        "closing": numbers.closing,
    }
    as_text = np.frompyfunc(lambda number: str(Fraction(number)), 1, 1)
    return to_json(
        {"format": FORMAT, "version": VERSION}
        | {key: getattr(system, key) for key in ("states", "actions", "observations")}
        | {key: (as_text(each) if is_exact else each).tolist() for key, each in arrays.items()}
    )
