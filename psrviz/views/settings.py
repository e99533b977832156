"""What the URL says about what to show. Any value may be bad, and then gets a message."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from math import isfinite
from typing import Any, TypeVar

from psrviz.discovery.analytical import DiscoveryOptions
from psrviz.discovery.candidates import Side
from psrviz.discovery.selection import SLACK
from psrviz.errors import quoted
from psrviz.learning.run import CUTOFFS, ESTIMATORS, MAX_SAMPLES, MIN_SAMPLES, LearningOptions

T = TypeVar("T")
SIDES = ("front", "back")

MAX_STEPS = 1_200
"""The longest history that can be tracked."""

PLACE = ("iteration", "step", "time", "frame", "tabs", "cell", "zoom", "play")
"""The rest of the URL: where the player is. The browser looks after these."""

YOURS = "yours"
"""The name of an uploaded or edited model, which a URL cannot hold."""

PSRS = ("discovered", "learned", "own")
TASKS = ("rank", "columns", "cutoff", "update")

FOR_ONE_DOMAIN = (
    *("repair", "history", "walk", "test", "psr", "tests", "histories"),
    *("length", "order", "drop", "action", "actions", "answer", "hints"),
)
"""These mean nothing in another domain."""


def _setting(default: T, expected: str, read: Callable[[str], Any]) -> T:
    """`read` raises ValueError, or returns None, for a bad value."""
    return field(default=default, metadata={"expected": expected, "read": read})


def _text() -> str:
    return _setting("", "at most 50,000 characters", lambda s: s if len(s) <= 50_000 else None)


def _choice(default: T, known: Iterable[str]) -> T:
    return _setting(default, " or ".join(known), lambda s: s if s in known else None)


def _flag() -> bool:
    return _setting(
        False, "1 or 0", lambda s: {"1": 1, "true": 1, "0": 0, "false": 0}[s.lower()] == 1
    )


def _whole(default: int, low: int, high: int) -> int:
    def read(text: str) -> int | None:
        value = float(text)
        return int(value) if value.is_integer() and low <= value <= high else None

    return _setting(default, f"a whole number from {low} to {high:,}", read)


def _tolerance() -> float | None:
    def read(text: str) -> float | None:
        return float(text) if isfinite(float(text)) and float(text) >= 0 else None

    return _setting(None, "a number from 0 up", read)


@dataclass(frozen=True)
class Settings:
    domain: str = _text()
    """A name, never a path. If it is empty, each page opens on its own example."""
    seed: int = _whole(0, 0, 2**32)
    present: bool = _flag()

    extend: Side = _choice("front", SIDES)
    select: str = _choice("balanced", SLACK)
    tolerance: float | None = _tolerance()
    repair: bool = _flag()

    # The second run of a comparison
    extend_b: Side = _choice("back", SIDES)
    select_b: str = _choice("balanced", SLACK)
    tolerance_b: float | None = _tolerance()

    # Tracking
    history: str = _text()
    walk: int = _whole(0, 0, MAX_STEPS)
    """Random steps after the history."""
    test: str = _text()
    psr: str = _choice("discovered", PSRS)
    tests: str = _text()
    """One's own core: sequences with semicolons between them."""
    histories: str = _text()

    # Learning
    samples: int = _whole(1000, MIN_SAMPLES, MAX_SAMPLES)
    cutoff: str = _choice("noise", CUTOFFS)
    estimator: str = _choice("refined", ESTIMATORS)
    certainty: float = _setting(
        0.8, "between 0 and 1", lambda s: float(s) if 0 < float(s) < 1 else None
    )
    known_core: bool = _flag()

    # Theory; 0 leaves the choice to the demonstration
    length: int = _whole(0, 0, 30)
    order: int = _whole(0, 0, 30)
    drop: int = _whole(0, 0, 10_000)
    action: str = _text()
    actions: str = _text()

    # Class
    lesson: str = _text()
    card: int = _whole(1, 1, 1000)
    task: str = _choice("rank", TASKS)
    answer: str = _text()
    hints: int = _whole(0, 0, 9)

    def changed(self, changes: Mapping[str, object]) -> tuple["Settings", list[str]]:
        """With the good changes made, and a message for each bad one. None or "" is the default."""
        values, problems = dict(vars(self)), []
        for known in fields(self):
            if known.name not in changes:
                continue
            given = changes[known.name]
            if given is None or given == "":
                values[known.name] = known.default
                continue
            try:
                value = known.metadata["read"](str(given).strip())
            except (ValueError, KeyError):
                value = None
            if value is None:
                expected = known.metadata["expected"]
                problems.append(
                    f"Ignored {known.name} {quoted(str(given))}: it must be {expected}."
                )
            else:
                values[known.name] = value
        return Settings(**values), problems

    def query(self) -> dict[str, str]:
        """What differs from the defaults, as a URL has it."""
        own = {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}
        return {name: "1" if value is True else str(value) for name, value in own.items()}

    @property
    def options(self) -> DiscoveryOptions:
        return DiscoveryOptions(self.extend, self.select, self.tolerance, self.repair)

    @property
    def options_b(self) -> DiscoveryOptions:
        return DiscoveryOptions(self.extend_b, self.select_b, self.tolerance_b, self.repair)

    @property
    def learning(self) -> LearningOptions:
        return LearningOptions(
            self.samples, self.seed, self.cutoff, self.estimator, self.certainty, self.known_core
        )
