"""Numbers and sums as they appear in sentences."""

from collections.abc import Mapping

from psrviz.arrays import Floats
from psrviz.systems.sequences import Alphabet, Seq


def number(value: float, digits: int = 4) -> str:
    return (
        f"{value + 0.0:.{digits}g}".replace("e-0", "e-")
        .replace("e+0", "e+")
        .replace("-", "−")
        .replace("e−", "e-")
    )


def probability(value: float | Floats, digits: int = 4) -> str:
    """As `number`, with a PSR's rounding around 0 left out."""
    return number(float(value) * (abs(float(value)) >= 1e-15), digits)


def count(n: int, singular: str, plural: str = "") -> str:
    return f"{n:,} {singular if n == 1 else plural or singular + 's'}"


def vector(values: Floats, most: int = 5) -> str:
    shown = [number(round(value, 3), 3) for value in values[:most].tolist()]
    return f"[{', '.join(shown + ['…'] * (len(values) > most))}]"


def listing(alphabet: Alphabet, sequences: tuple[Seq, ...], most: int = 6) -> str:
    codes = [alphabet.code(sequence) for sequence in sequences[:most]]
    return ", ".join(codes + ["…"] * (len(sequences) > most))


def combination(alphabet: Alphabet, weights: Mapping[Seq, float], most: int = 6) -> str:
    """A weighted sum of sequences, by its largest terms."""
    terms = sorted((s for s in weights if abs(weights[s]) > 1e-9), key=lambda s: -abs(weights[s]))
    shown = [s for s in weights if s in terms[:most]]
    text = " + ".join(f"{number(weights[s])} × [{alphabet.code(s)}]" for s in shown) or "0"
    more = f" + {count(len(terms) - most, 'smaller term')}" * (len(terms) > most)
    return text.replace("+ −", "− ") + more
