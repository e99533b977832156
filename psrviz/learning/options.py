"""The choices in DL(n)."""

from dataclasses import dataclass

from psrviz.learning.core.cutoffs import CUTOFFS
from psrviz.learning.estimators import ESTIMATORS
from psrviz.options import Options, choice, flag, number, random_seed, whole

MIN_SAMPLES, MAX_SAMPLES = 50, 10**9
SAMPLES = (MIN_SAMPLES, *(digit * 10**power for power in range(2, 9) for digit in (1, 3)), 10**9)


@dataclass(frozen=True)
class LearningOptions(Options):
    """The choices in DL(n)."""

    samples: int = whole(
        1000,
        MIN_SAMPLES,
        MAX_SAMPLES,
        "Samples n",
        "The least number of trials of any entry.",
        {n: f"{n:,}" for n in SAMPLES},
    )
    seed: int = random_seed()
    cutoff: str = choice(
        "noise", list(CUTOFFS), "Cutoff rule", "What tells singular values from noise."
    )
    estimator: str = choice(
        "refined", list(ESTIMATORS), "Estimator", "How the parameters are fitted."
    )
    certainty: float = number(
        0.8,
        lambda certainty: 0 < certainty < 1,
        "between 0 and 1",
        "Certainty",
        "The certainty with which the Chebyshev cutoff bounds the error of an entry.",
    )
    known_core: bool = flag("Known core", "Take the core from AD; learn only the parameters.")

    def applies(self, name: str) -> bool:
        match name:
            case "cutoff":
                return not self.known_core
            case "certainty":
                return CUTOFFS[self.cutoff].reads_certainty and not self.known_core
        return True

    def method(self) -> str:
        """Every choice that shapes the run, in words."""
        certainty = f" at {self.certainty}" if self.applies("certainty") else ""
        core = f"{CUTOFFS[self.cutoff].label} cutoff{certainty}"
        return f"{'known core' if self.known_core else core}, {self.estimator} estimator"

    def describe(self) -> str:
        """As "DL(1,000), noise cutoff, refined estimator, seed 0"."""
        return f"DL({self.samples:,}), {self.method()}, seed {self.seed}"
