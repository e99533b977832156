"""A core that the user picks by hand, which Check your work judges and Tracking follows."""

from dataclasses import dataclass

from psrviz.discovery.analytical import Discovery
from psrviz.discovery.core import Core
from psrviz.errors import InputError
from psrviz.options import Options, text
from psrviz.systems.sequences import Alphabet, Seq

MOST_PICKED = 60
"""The most tests, and the most histories, that can be picked."""


@dataclass(frozen=True)
class CoreOptions(Options):
    tests: str = text("Tests: a o; a o a o", "Your core tests, with semicolons between them.")
    histories: str = text("Histories, or else AD's: -; a o", "Your core histories.")


def own_core(run: Discovery, tests: str, histories: str) -> Core:
    """Where there are tests and no histories, those that AD found stand in."""
    system = run.system
    picked_tests, picked = (
        read_picked(system.alphabet, tests),
        read_picked(system.alphabet, histories),
    )
    if () in picked_tests:
        raise InputError("A test needs at least one step.")
    for history in picked:
        system.state_after(history)
    if picked_tests and not picked:
        picked = run.psr.histories if run.psr else ((),)
    return Core(system, picked_tests, picked)


def read_picked(alphabet: Alphabet, text: str) -> tuple[Seq, ...]:
    sequences = tuple(dict.fromkeys(alphabet.parse_list(text)))
    if len(sequences) > MOST_PICKED:
        raise InputError(f"A core picked by hand can have at most {MOST_PICKED} of each.")
    return sequences
