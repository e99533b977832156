"""Work with a slip planted in it, made for any system, to show what a check finds."""

from typing import Any

import numpy as np

from psrviz.checking.completion import weights_of
from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError

TRIALS = 10_000
"""The trials behind each entry of the sampled example."""

MOST_NUMBERS = 2_000_000
"""The numbers in an example, past which its download would be too large to serve as a template."""

EXAMPLES = {
    "transposed": "Example: transposed M",
    "joint": "Example: joint Z",
    "sampled": "Example: sampled Z",
    "iterations": "Example: bad iteration",
}


def example_fields(name: str, run: Discovery) -> dict[str, Any]:
    """The keys of a file that a user might have written. `run` is AD's, with repair."""
    system, pairs = run.system, run.system.alphabet.pairs
    if not run.psr:
        raise InputError(f"There is no example for {system.name}, since AD gives no PSR.")
    at = run.iterations[:2][-1]
    if max(at.rows * at.columns, run.psr.size**2 * len(system.alphabet.steps)) > MOST_NUMBERS:
        at = run.iterations[0]
        if name == "transposed" or at.rows * at.columns > MOST_NUMBERS:
            raise InputError(f"{system.name} is too large for this example.")
    if name == "transposed":
        weights = weights_of(run.psr)
        core = {"core_tests": run.psr.core_tests, "core_histories": run.psr.core_histories}
        return core | weights._replace(update=weights.update.swapaxes(2, 3))._asdict()
    if name == "iterations":
        cores = [(at.core_tests, at.core_histories) for at in run.iterations if not at.repairing]
        tests, histories = cores[-1]
        cores[-1] = (*(tests[:-1] or tests), tests[0]), histories  # the first test comes twice
        return {
            "iterations": [
                {"core_tests": list(map(pairs, tests)), "core_histories": list(map(pairs, rows))}
                for tests, rows in cores
            ]
        }
    labels = {"histories": list(map(pairs, at.histories)), "tests": list(map(pairs, at.tests))}
    truth = system.matrix(at.histories, at.tests).clip(0, 1)
    if name == "joint":
        return labels | {"Z": truth * (system.outcomes(at.histories) @ system.start)[:, None]}
    sampled = np.random.default_rng(0).binomial(TRIALS, truth) / TRIALS
    return labels | {"Z": sampled, "counts": TRIALS}
