"""What a check says of one part of the work."""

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
    cause: Cause | None
    """None for a slip that only the message names."""
    sentence: str


@dataclass(frozen=True)
class Finding:
    ok: bool
    where: str
    """That it is right, or the first place at which it is not."""
    slips: tuple[Slip, ...] = ()
    """Those that account for the user's numbers."""
    rules: tuple[str, ...] = ()
    """Rules of probability that are broken, and other remarks."""
    witness: Seq | None = None
    gross: bool = False
    """Whether it is too far off for noise or rounding to be the reason."""

    @property
    def why(self) -> str:
        return " ".join(slip.sentence for slip in self.slips)


def spelled(alphabet: Alphabet, sequence: Seq) -> str:
    text = alphabet.spell(sequence)
    return text if len(text) <= 300 else f"{text[:150]} … {text[-150:]}"


def gives(whose: str, shown: str) -> str:
    """What a PSR gives, without passing off a number outside [0, 1] as a probability."""
    return f"{whose} gives {shown}{'' if 0 <= float(shown) <= 1 else ', which is no probability'}"
