"""How discovery uses the processor."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def single_threaded_blas() -> AbstractContextManager[Any]:
    """NumPy and SciPy each bring a BLAS, and the two pools of threads spin against each other."""
    return _controller().limit(limits=1)
