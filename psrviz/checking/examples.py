"""Builds example work for any system, most of it deliberately wrong, to show what a check finds."""

from typing import Any

import numpy as np

from psrviz.checking.completion import weights_of
from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError

TRIALS = 10_000
"""The number of trials from which each entry of the sampled example's Z is estimated."""

MOST_NUMBERS = 2_000_000
"""The limit on the entries in an example's Z or update matrices. Users download an example as a
template for their own file, and a larger one would be too big for that."""

EXAMPLES = {
    "transposed": "Example: transposed M",
    "joint": "Example: joint Z",
    "sampled": "Example: sampled Z",
    "iterations": "Example: bad iteration",
}
"""The name of each example, with the label that the page shows for it."""


def example_fields(name: str, run: Discovery) -> dict[str, Any]:
    """Build an example, as the keys and values of a file that a user might have written.

    `run` is the result of running AD on the system, with repair. `name` is a key of EXAMPLES:

    - "transposed": AD's PSR, with each update matrix transposed.
    - "joint": a Z that holds P(h t) in place of P(t | h).
    - "sampled": a correct Z, estimated from TRIALS trials for each entry.
    - "iterations": AD's core at each iteration, with a test repeated in the last core.
    """
    system, pairs = run.system, run.system.alphabet.pairs
    if not run.psr:
        raise InputError(f"There is no example for {system.name}, since AD gives no PSR.")
    # Use the second iteration's Z. Use the first if there is no second, or the example is too big.
    source = run.iterations[:2][-1]
    if (
        max(source.rows * source.columns, run.psr.size**2 * len(system.alphabet.steps))
        > MOST_NUMBERS
    ):
        source = run.iterations[0]
        if name == "transposed" or source.rows * source.columns > MOST_NUMBERS:
            raise InputError(f"{system.name} is too large for this example.")
    if name == "transposed":
        weights = weights_of(run.psr)
        core = {"core_tests": run.psr.core_tests, "core_histories": run.psr.core_histories}
        return core | weights._replace(update=weights.update.swapaxes(2, 3))._asdict()
    if name == "iterations":
        cores = [(it.core_tests, it.core_histories) for it in run.iterations if not it.repairing]
        tests, histories = cores[-1]
        # Make the last core invalid, by listing its first test twice.
        cores[-1] = (*(tests[:-1] or tests), tests[0]), histories
        return {
            "iterations": [
                {"core_tests": list(map(pairs, tests)), "core_histories": list(map(pairs, rows))}
                for tests, rows in cores
            ]
        }
    labels = {
        "histories": list(map(pairs, source.histories)),
        "tests": list(map(pairs, source.tests)),
    }
    truth = system.matrix(source.histories, source.tests).clip(0, 1)
    if name == "joint":
        return labels | {"Z": truth * (system.outcomes(source.histories) @ system.start)[:, None]}
    sampled = np.random.default_rng(0).binomial(TRIALS, truth) / TRIALS
    return labels | {"Z": sampled, "counts": TRIALS}
