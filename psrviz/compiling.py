"""Compiling inner loops. Numba is slow to load, so import this only where a loop is defined."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Numba's `njit`, which keeps the machine code on disk if there is a folder that it may use."""

    def decorate(function: Function) -> Function:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # the install and the home folder are both read-only
            return njit(**options)(function)

    return decorate
