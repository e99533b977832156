"""What a page can ask of its surroundings: computed results, and the user's files."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from hashlib import sha256
from typing import Any, Self, TypeVar

from psrviz.systems.system import System
from psrviz.teaching.lesson import Lesson, built_in_lessons

T = TypeVar("T")

Task = Callable[[], Iterator[Any]]
"""Yields snapshots of its result, of which the last is final."""


class Pending(Exception):
    """A result is not ready. The browser asks again when there is more."""


class MissingFile(Exception):
    """The server does not hold this file. The browser sends it, if it has it."""

    def __init__(self, reference: str) -> None:
        super().__init__(reference)
        self.reference = reference


@dataclass(frozen=True)
class File:
    """One of the user's files."""

    name: str
    data: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return sha256(f"{self.name}\0".encode() + self.data).hexdigest()


@dataclass(frozen=True)
class Launch:
    """What the explorer was started with."""

    domain: str = ""
    """The domain to open on, in place of each page's example."""
    models: Mapping[str, System] = field(default_factory=dict)
    """The lecturer's own, by the name that a URL gives them."""
    lessons: Mapping[str, Lesson] = field(default_factory=built_in_lessons)


class Context(ABC):
    """Serves one request. Equal calls give the same result, which is computed only once.

    A call's arguments are its key in the cache, so nothing that shapes a result can be left out.
    Each must be hashable, or have a `digest`, or be a result that this context has given.
    `what` names the work in its progress, and `light` work is too quick to need a worker.
    """

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self._given: dict[int, tuple[Hashable, object]] = {}

    def follow(
        self, what: str, steps: Callable[..., Iterator[T]], *arguments: Any, light: bool = False
    ) -> T:
        """The latest snapshot that `steps(*arguments)` has yielded."""
        return self._call(what, steps, arguments, light)[0]

    def finish(
        self, what: str, steps: Callable[..., Iterator[T]], *arguments: Any, light: bool = False
    ) -> T:
        """The last snapshot of `steps(*arguments)`."""
        latest, finished = self._call(what, steps, arguments, light)
        if not finished:
            raise Pending
        return latest

    def compute(
        self, what: str, function: Callable[..., T], *arguments: Any, light: bool = False
    ) -> T:
        """`function(*arguments)`."""
        return self.finish(what, _once, function, *arguments, light=light)

    @property
    def is_finished(self) -> bool:
        """Whether every result so far is final, and none a snapshot."""
        return True

    def with_model(self, domain: str, model: System) -> Self:
        """The same results, in a context that knows one model by this name."""
        other = copy(self)
        other.launch = replace(self.launch, models={domain: model})
        return other

    def file(self, reference: str) -> File:
        """The file that an option of kind "file" refers to."""
        raise MissingFile(reference)

    @abstractmethod
    def run(self, what: str, key: Hashable, task: Task, light: bool) -> tuple[Any, bool]:
        """The task's latest snapshot, and whether that is its last. Raises Pending if none."""

    def _call(
        self, what: str, steps: Callable[..., Iterator[T]], arguments: tuple[Any, ...], light: bool
    ) -> tuple[T, bool]:
        key = steps, *map(self._key, arguments)
        latest, finished = self.run(what, key, partial(steps, *arguments), light)
        if finished:
            parts = latest if isinstance(latest, tuple) else ()
            for i, part in enumerate((latest, *parts)):
                if not isinstance(part, int | float | str | None):
                    self._given[id(part)] = (key, i), part  # holding it keeps its id taken
        return latest, finished

    def _key(self, argument: Any) -> Hashable:
        if id(argument) in self._given:
            return self._given[id(argument)][0]
        return getattr(argument, "digest", argument)


class Immediate(Context):
    """Does all work at once, in this process: for exports, the static site and tests."""

    def __init__(
        self, launch: Launch | None = None, files: Mapping[str, File] | None = None
    ) -> None:
        super().__init__(launch or Launch())
        self._files = files or {}
        self._results: dict[Hashable, Any] = {}

    def file(self, reference: str) -> File:
        return self._files.get(reference) or super().file(reference)

    def run(self, what: str, key: Hashable, task: Task, light: bool) -> tuple[Any, bool]:
        if key not in self._results:
            self._results[key] = deque(task(), maxlen=1).pop()
        return self._results[key], True


def is_light(system: System) -> bool:
    """Whether discovering it and drawing it take only a moment."""
    return system.size <= 16 and system.size * len(system.actions) * len(system.observations) <= 400


def _once(function: Callable[..., T], *arguments: Any) -> Iterator[T]:
    yield function(*arguments)
