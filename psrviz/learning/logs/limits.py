"""The highest rank that is fitted to a log."""

from math import isqrt

from psrviz.data.episodes import Episodes

MAX_RANK = 128
"""The highest rank that is fitted to any log."""
MAX_PARAMETERS = 2_000_000
"""The most numbers in a PSR's update matrices: actions × observations × rank²."""


def largest_rank(log: Episodes) -> int:
    """The highest rank that MAX_RANK and MAX_PARAMETERS allow for the log's alphabet."""
    return min(MAX_RANK, isqrt(MAX_PARAMETERS // len(log.alphabet.steps)))
