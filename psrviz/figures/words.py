"""Numbers and sums as they appear in sentences."""

from collections.abc import Mapping

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import counted
from psrviz.systems.psr import OUT_OF_RANGE
from psrviz.systems.sequences import Alphabet, Seq


def number(value: float, digits: int = 4) -> str:
    """A number to that many significant digits, with a true minus sign."""
    text = f"{value + 0.0:.{digits}g}".replace("e-0", "e-").replace("e+0", "e+")
    return f"−{text[1:]}" if text.startswith("-") else text


def is_probability(values: float | Floats) -> bool:
    """Whether all of these lie in [0, 1], but for rounding."""
    return bool(np.all(np.abs(np.asarray(values) - 0.5) <= 0.5 + OUT_OF_RANGE))


def probability(value: float | Floats, digits: int = 4) -> str:
    """As `number`, without a PSR's rounding around 0 and 1. Any other value is not printed."""
    if not is_probability(value):
        return "no valid probability"
    return number(min(float(value), 1) if value >= 1e-15 else 0, digits)


def vector(values: Floats, most: int = 5, digits: int = 3) -> str:
    """The first few entries, to that many decimals."""
    shown = [number(round(value, digits), digits) for value in values[:most].tolist()]
    return f"[{', '.join(shown)}{', …' if len(values) > most else ''}]"


def after(alphabet: Alphabet, history: Seq) -> str:
    """Opens a sentence about the time after a history, which it names by its last steps."""
    if not history:
        return "At the start"
    return f"After {'…, ' if len(history) > 2 else ''}{alphabet.spell(history[-2:])}"


def listing(alphabet: Alphabet, sequences: tuple[Seq, ...], most: int = 6) -> str:
    """The first few sequences: in words if that is short, and otherwise by their codes."""
    more = f" and {len(sequences) - most} more" if len(sequences) > most else ""
    spelled = ", ".join(f"“{alphabet.spell(sequence)}”" for sequence in sequences[:most])
    if len(spelled) <= 16 * most:
        return spelled + more
    return ", ".join(map(alphabet.code, sequences[:most])) + more


def combination(alphabet: Alphabet, weights: Mapping[Seq, float], most: int = 6) -> str:
    """A weighted sum of sequences, by its largest terms."""
    terms = sorted((s for s in weights if abs(weights[s]) > 1e-9), key=lambda s: -abs(weights[s]))
    shown = [s for s in weights if s in terms[:most]]
    name = alphabet.spell if sum(len(alphabet.spell(s)) for s in shown) <= 60 else alphabet.code
    text = " + ".join(f"{number(weights[s])} × [{name(s)}]" for s in shown) or "0"
    more = f" + {counted(len(terms) - most, 'smaller term')}" if len(terms) > most else ""
    return text.replace("+ −", "− ") + more
