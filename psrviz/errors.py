"""Errors and warnings, each with a message meant for the user, and help in wording them."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave cannot be used.

    Parameters
    ----------
    reason : str
        The cause, in words for the user.
    line : int, optional
        Where it is, if it is in a file.

    Examples
    --------
    >>> import psrviz
    >>> psrviz.load("tiger").predict("listen")
    Traceback (most recent call last):
    psrviz.errors.InputError: The last action, 'listen', has no observation after it.
    """

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason if line is None else f"Line {line}: {reason}")
        self.reason = reason
        self.line = line

    def __reduce__(self) -> tuple[type, tuple[str, int | None]]:
        return InputError, (self.reason, self.line)


class OverBudget(Exception):
    """Valid work that would pass a stated budget. What was finished before it still stands."""


class RoundingWarning(UserWarning):
    """A PSR's result is unreliable, because an unlikely history has amplified rounding errors.

    Parameters
    ----------
    step : int
        How many steps of the history had been taken when rounding took over.

    Examples
    --------
    >>> RoundingWarning(31).step
    31
    """

    def __init__(self, step: int) -> None:
        super().__init__(step)
        self.step = step

    def __str__(self) -> str:
        return (
            f"Rounding has taken over from step {self.step}, so the PSR is unreliable from there."
        )


def quoted(text: str) -> str:
    """The user's words as they appear in a message: short and printable."""
    shown = "".join(c if c.isprintable() else "?" for c in text[:60])
    return f"'{shown}…'" if len(text) > 60 else f"'{shown}'"


def suggestion(word: str, names: Iterable[str]) -> str:
    """A sentence that helps someone who wrote `word` where one of `names` belongs."""
    by_lower = {name.lower(): name for name in names}
    if close := get_close_matches(word[:60].lower(), by_lower, n=1):
        return f"Did you mean {quoted(by_lower[close[0]])}?"
    shown = [quoted(name) for name in list(by_lower.values())[:12]]
    return f"Expected one of {', '.join(shown)}{', …' if len(by_lower) > 12 else '.'}"


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun: 1 row, 2 rows."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 8) -> str:
    """The first few names, quoted, and a count of the rest."""
    shown = [quoted(name) for name in names if name]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if shown[most:] else "")


def told_apart(one: float, other: float) -> tuple[str, str]:
    """Two numbers, with a digit more than it takes to tell them apart. Mere rounding reads as 0."""
    one, other = (0.0 if abs(x) < 1e-12 * max(abs(one), abs(other)) else x for x in (one, other))

    def differ(digits: int) -> bool:
        return f"{one:.{digits}g}" != f"{other:.{digits}g}"

    digits = next((n for n in range(4, 17) if differ(n - 1) and differ(n)), 4)
    return f"{one:.{digits}g}", f"{other:.{digits}g}"
