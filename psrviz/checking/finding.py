"""What a check says of one part of the work."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from psrviz.systems.sequences import Alphabet, Seq

Cause = Literal[
    "transposed-update",
    "swapped-axes",
    "state-left",
    "wrong-start",
    "missing-test",
    "dependent-tests",
    "joint-not-conditional",
    "reversed-sequence",
]

NO_SLIP = "None of the usual slips accounts for it."


class Slip(NamedTuple):
    """A common mistake in an implementation."""

    cause: Cause | None
    """None for a slip that only the message names."""
    sentence: str


@dataclass(frozen=True)
class Finding:
    ok: bool
    where: str
    """A sentence that says that the part is right, or where it first goes wrong."""
    slips: tuple[Slip, ...] = ()
    """The usual slips that would give the user's numbers."""
    rules: tuple[str, ...] = ()
    """Rules of probability that are broken, and other remarks."""
    witness: Seq | None = None
    gross: bool = False
    """Whether it is too far off for noise or rounding to be the reason."""

    @property
    def why(self) -> str:
        return " ".join(slip.sentence for slip in self.slips)


def spelled(alphabet: Alphabet, sequence: Seq) -> str:
    """The sequence in words, with the middle of a very long one left out."""
    text = alphabet.spell(sequence)
    return text if len(text) <= 300 else f"{text[:150]} … {text[-150:]}"


def joined(words: Sequence[str], last: str = "and") -> str:
    """A list in prose: a, b and c."""
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if words[1:] else words[0]


def gives(whose: str, shown: str) -> str:
    """What a PSR gives, without passing off a number outside [0, 1] as a probability."""
    return f"{whose} gives {shown}{'' if 0 <= float(shown) <= 1 else ', which is no probability'}"
