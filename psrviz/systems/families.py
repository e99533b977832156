"""Built-in systems that are generated, not stored."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from psrviz.systems.sequences import TICK, Alphabet
from psrviz.systems.system import System


class Family(NamedTuple):
    text: Callable[[int], str]
    sizes: range
    example: int
    letter: str = "N"


def cycle(n: int) -> str:
    moves = "\n".join(f"T: tick : s{i} : s{(i + 1) % n} 1" for i in range(n))
    return f"""\
# A clock that shows 1 once in {n} ticks, and 0 otherwise.
#
# Its dimension is {n}, but from 4 states up AD sees only zeros for two iterations and stops at
# rank 1. Watch it fail, and repair it.
#
# cycle-5 is the counterexample of James and Singh (2004), section 6.

# picture: cycle-{n}
states: {" ".join(f"s{i}" for i in range(n))}
actions: tick
observations: 0 1
start: s0

{moves}

O: tick : * 1 0
O: tick : s0 0 1
"""


def lock(n: int) -> str:
    # The Thue–Morse sequence: a combination with no short period.
    keys = [("left", "right")[i.bit_count() % 2] for i in range(n)]
    moves = "\n".join(
        f"T: {key} : s{i} : s0 0\nT: {key} : s{i} : s{i + 1} 1" for i, key in enumerate(keys)
    )
    return f"""\
# A combination lock that opens after {n} correct turns in a row. A wrong turn starts it again,
# and it shows nothing on the way.
#
# AD stops early on all but the shortest locks, and the witness is the combination.

states: {" ".join(f"s{i}" for i in range(n + 1))}
actions: left right
observations: shut open
start: s0

T: * : * : s0 1
{moves}

O: * : * 1 0
O: * : s{n} 0 1
"""


def rotate_register(k: int) -> str:
    registers = [f"{value:0{k}b}" for value in range(2**k)]
    moves = "\n".join(
        f"T: left : b{bits} : b{bits[1:]}{bits[0]} 1\n"
        f"T: right : b{bits} : b{bits[-1]}{bits[:-1]} 1\n"
        f"T: flip : b{bits} : b{1 - int(bits[0])}{bits[1:]} 1\n"
        f"O: * : b{bits} : {bits[0]} 1"
        for bits in registers
    )
    return f"""\
# A register of {k} bits that rotates either way. Only the leftmost bit can be seen, or flipped.
#
# A linear PSR needs a test for each of its {2**k} states; a nonlinear one needs only {k + 1}.
#
# From Rudary and Singh (2004), as described by Singh, James and Rudary (2004), Theorem 7.

states: {" ".join(f"b{bits}" for bits in registers)}
actions: left right flip
observations: 0 1
start: b{registers[0]}

{moves}
"""


FAMILIES = {
    "cycle": Family(cycle, range(2, 1001), 5),
    "lock": Family(lock, range(1, 501), 6),
    "rotate-register": Family(rotate_register, range(1, 10), 3, "K"),
}


def probability_clock() -> System:
    c, s = np.cos(1), np.sin(1)
    start = np.array([0.75, 0, 0.25])
    turn = 0.5 * np.array([[1, 0, 0], [0, c, -s], [0, s, c]])
    restart = np.outer(1 - turn.sum(axis=1), start)
    return System(
        Alphabet((TICK,), ("a", "b")),
        start,
        np.array([[turn, restart]]),
        name="probability-clock",
        description=(
            "Each a turns the state by one radian, so it never comes back to where it was; each b "
            "starts it again.\n\nThe dimension is 3, yet no HMM of any size gives these "
            "probabilities, so there is no belief.\n\nJaeger's probability clock."
        ),
    )
