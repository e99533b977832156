"""The little that all users have in common: what the server was started with, and its jobs."""

from dataclasses import dataclass, field
from functools import cache
from threading import Lock

from psrviz.systems.system import System
from psrviz.teaching.lesson import Lesson, built_in_lessons
from psrviz.ui.jobs import Jobs


@dataclass
class Launch:
    domain: str = ""
    """As named on the command line, with YOURS for a file."""
    system: System | None = None
    """What that file held."""
    lessons: dict[str, Lesson] = field(default_factory=built_in_lessons)


LAUNCH = Launch()

HEAVY = Lock()
"""Held for work on a large model that is done in the server itself, such as a download."""

jobs = cache(Jobs)


def is_light(system: System) -> bool:
    """Whether all that is done with it takes a moment, and so need not wait for a worker."""
    return system.size <= 16 and system.size * len(system.actions) * len(system.observations) <= 400
