"""Learning from logs: `python -m benchmarks.logs [SECTION]... [SEEDS]`, by default all with five.

Times are CPU seconds, after the compiled code has been loaded.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from time import process_time
from typing import Any, NamedTuple, TypeVar

import numpy as np

from benchmarks.harness import MODELS
from benchmarks.learning import show
from psrviz.arrays import Floats
from psrviz.data.episodes import MISSING, Episodes
from psrviz.data.logs.reading import read_log
from psrviz.data.logs.writing import to_csv
from psrviz.data.sampling import SampleOptions, sample
from psrviz.learning.evaluation.comparison import compare
from psrviz.learning.evaluation.experiments import scientific
from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.training import Trainer
from psrviz.learning.logs.finishing import plain_spectral
from psrviz.learning.logs.fit import FitOptions, fit, fit_snapshots
from psrviz.learning.logs.following import followed
from psrviz.learning.logs.held_out import HeldOut
from psrviz.systems.catalogue import load
from psrviz.systems.system import System

T = TypeVar("T")

SYSTEMS = "tiger", "paint", "bridge-repair", "network", "shuttle", "4x3", "cheese"

TOM = {
    10**4: (4.3e-4, 2.2e-4, 2.4e-3, 1.8e-3, 1.2e-3, 1.1e-2, 3.8e-3),
    10**5: (4.2e-5, 4.0e-5, 8.3e-4, 3.2e-4, 8.3e-5, 4.1e-3, 1.9e-3),
    10**6: (3.8e-6, 3.0e-6, 5.5e-5, 1.9e-4, 6.6e-6, 1.1e-4, 7.7e-5),
}
"""Published: the best of five spectral estimators in the results that Michael Thon stored with his
toolkit, tom. They are the paper's error divided by the number of observations."""

SEEDS = next((int(word) for word in sys.argv[1:] if word.isdecimal()), 5)


class Outcome(NamedTuple):
    error: float
    spectral: float
    rank: int
    seconds: float


def timed(work: Callable[[], T]) -> tuple[T, float]:
    began = process_time()
    return work(), process_time() - began


def reactive(system: System) -> Floats:
    """Half of the time, each observation is answered with an action of its own."""
    n_actions, n_observations = system.alphabet.shape
    return (np.eye(n_actions)[np.arange(n_observations) % n_actions] + 1 / n_actions) / 2


def measure(name: str, steps: int, seed: int, reacts: bool) -> Outcome:
    system = load(name)
    log = sample(system, SampleOptions(steps, seed=seed), reactive(system) if reacts else None)
    run, seconds = timed(lambda: fit(log))
    assert run.psr
    linear = plain_spectral(run.candidates, log, run.reset)
    error, spectral = (
        compare(system, psr, log, seed).error / len(system.observations)
        for psr in (run.psr, linear)
    )
    print(name, seed, run.psr.size, f"{error:.1e} {seconds:.1f}", file=sys.stderr, flush=True)
    return Outcome(error, spectral, run.psr.size, seconds)


def accuracy(steps: int, reacts: bool = False) -> None:
    runs = [[measure(name, steps, seed, reacts) for seed in range(SEEDS)] for name in SYSTEMS]

    def each(summary: Callable[..., Any], field: str) -> list[Any]:
        return [summary(getattr(outcome, field) for outcome in seeds) for seeds in runs]

    ratios, worst = (np.divide(TOM[steps], each(summary, "error")) for summary in (median, max))
    show(
        f"{steps:,} steps, {'actions that react' if reacts else 'uniformly random actions'}",
        {
            "tom (published)": map(scientific, TOM[steps]),
            "`fit`, median": map(scientific, each(median, "error")),
            "`fit`, worst seed": map(scientific, each(max, "error")),
            "Plain spectral, median": map(scientific, each(median, "spectral")),
            "tom / `fit`": (f"{ratio:.1f}" for ratio in ratios),
            "Rank, median": each(median, "rank"),
            "Seconds, slowest": (f"{seconds:.0f}" for seconds in each(max, "seconds")),
        },
        SYSTEMS,
    )
    print(
        f"\nIn the geometric mean, `fit` is {geometric_mean(ratios):.1f} times below tom, and "
        f"{geometric_mean(worst):.1f} times with each system's worst seed."
    )


def with_missing_observations(steps: int = 10**5, share: float = 0.3) -> None:
    """The same walks whole, with observations missing at random, and with those rows dropped."""
    errors: dict[str, list[float]] = {"The full log": [], "With gaps": [], "With rows dropped": []}
    for name in SYSTEMS:
        system, by_seed = load(name), []
        for seed in range(SEEDS):
            full = sample(system, SampleOptions(steps, seed=seed))
            kept = np.random.default_rng([seed, 1]).random(steps) >= share
            gaps = replace(
                full,
                observation_indices=np.where(kept, full.observation_indices, np.int32(MISSING)),
            )
            bounds = np.array([0, kept.sum()])
            dropped = replace(
                full,
                action_indices=full.action_indices[kept],
                observation_indices=full.observation_indices[kept],
                bounds=bounds,
            )
            psrs = [fit(log).psr for log in (full, gaps, dropped)]
            found = [compare(system, psr, full, seed).error for psr in psrs if psr]
            by_seed.append(np.divide(found, len(system.observations)))
            print(name, seed, [psr and psr.size for psr in psrs], by_seed[-1], file=sys.stderr)
        for row, error in zip(errors.values(), np.median(by_seed, axis=0), strict=True):
            row.append(error)
    title = f"{steps:,} steps, of which {share:.0%} are not observed"
    show(title, {kind: map(scientific, row) for kind, row in errors.items()}, SYSTEMS)
    whole, *others = map(geometric_mean, errors.values())
    print(
        "\nIn the geometric mean, the error is {:.1f} times that of the full log with gaps, and "
        "{:.0f} times with the rows dropped.".format(*np.divide(others, whole))
    )


def ranks_by_seed() -> None:
    """Whether one seed's rank is within the range that every other seed states."""
    logs = {"geyser": read_log("geyser")}
    if (path := MODELS.parent / "logs" / "reversal.tsv").exists():
        logs["reversal.tsv, the subject"] = read_log(
            path, episode="subjID", observation="choice", previous="outcome"
        )
    for name in "tiger", "network", "shuttle":
        logs[f"{name}, 2,000 steps"] = sample(load(name), SampleOptions(2000))
    rows = {}
    for name, log in logs.items():
        runs = [timed(partial(fit, log, seed=seed)) for seed in range(SEEDS)]
        ranks = [run.psr.size for run, _ in runs if run.psr]
        ranges = [run.rank_range for run, _ in runs if run.rank_range]
        rows[name] = (
            ", ".join(map(str, ranks)),
            ", ".join(f"{low}–{high}" for low, high in ranges),
            sum(not low <= rank <= high for rank in ranks for low, high in ranges),
            f"{max(seconds for _, seconds in runs):.1f}",
        )
    heads = "Ranks", "Stated ranges", "Pairs outside", "Seconds, slowest"
    show("The rank of a short log, by seed", dict(rows), heads)


def hmmlearn_loss(held_out: HeldOut, states: int) -> float:
    """Of the best of ten starts, by the training likelihood, in bits on the same held-out steps."""
    from hmmlearn.hmm import CategoricalHMM

    alphabet, probabilities = held_out.log.alphabet, []
    settings = {"n_features": len(alphabet.observations), "implementation": "scaling"}
    for fold in held_out.folds:
        training = fold.training.observation_indices[:, None], fold.training.lengths
        models = [
            CategoricalHMM(states, n_iter=200, random_state=start, **settings).fit(*training)
            for start in range(10)
        ]
        best = models[np.argmax([model.score(*training) for model in models])]
        operators = best.emissionprob_.T[:, :, None] * best.transmat_
        system = System(alphabet, best.get_stationary_distribution(), operators[None])
        probabilities.append(followed(system, fold.testing).probabilities)
    return held_out.score(held_out.bits(probabilities)).loss


def without_actions() -> None:
    """hmmlearn is given the rank that `fit` had to search for."""
    logs = {"geyser": read_log("geyser")}
    if (clock := MODELS.parent / "logs" / "clock.txt").exists():
        logs["clock.txt"] = read_log(clock)
    for name in "shuttle", "4x3", "cheese":
        seen = sample(load(name), SampleOptions(20_000)).observation_indices
        logs[f"{name}, actions hidden"] = read_log(seen)
    rows = {}
    for name, log in logs.items():
        run, ours = timed(partial(fit, log))
        assert run.psr
        held_out = HeldOut.of(log, np.random.default_rng(0))
        loss, theirs = timed(partial(hmmlearn_loss, held_out, run.psr.size))
        losses = run.log_loss, loss, min(score.loss for score in run.markov)
        rows[name] = [run.psr.size, *(f"{x:.4f}" for x in losses), f"{ours:.1f}", f"{theirs:.1f}"]
    heads = "Rank", "`fit`", "hmmlearn", "Best Markov", "Seconds, `fit`", "Seconds, hmmlearn"
    show("Held-out bits a step, with no actions", dict(rows), heads)


def one_pass() -> None:
    from hmmlearn.hmm import CategoricalHMM

    rng, rows = np.random.default_rng(0), {}
    log = read_log(rng.integers(6, size=10**6))
    for k in 4, 10, 30:
        model = HiddenModel(np.ones(k), rng.random((1, k, k)), rng.random((1, k, 6)))
        rival = CategoricalHMM(k, n_iter=1, random_state=0, implementation="scaling")
        ours = min(timed(partial(Trainer(log).em, model))[1] for _ in range(3))
        theirs = min(
            timed(partial(rival.fit, log.observation_indices[:, None]))[1] for _ in range(3)
        )
        rows[f"{k} states"] = f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"
    show(
        "Seconds for one EM pass over 1,000,000 steps", dict(rows), ("psrviz", "hmmlearn", "Ratio")
    )


def first_z() -> None:
    def first(log: Episodes) -> None:
        next(fit_snapshots(log, FitOptions()))

    logs = (sample(load(name), SampleOptions(10**5)) for name in SYSTEMS)
    seconds = [f"{timed(partial(first, log))[1]:.2f}" for log in logs]
    show("Seconds to the first Z of 100,000 steps", {"`fit`": seconds}, SYSTEMS)


def reading() -> None:
    """Each size has its own process, so that its peak memory can be read."""
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        for steps in 10**5, 10**6, 10**7:
            path = Path(folder, "log.csv")
            path.write_bytes(to_csv(sample(load("cheese"), SampleOptions(1000, steps // 1000))))
            code = f"from benchmarks.logs import read_and_count; read_and_count({str(path)!r})"
            rows[f"{steps:,}"] = subprocess.check_output(
                [sys.executable, "-c", code], text=True
            ).split()
    heads = "Seconds to read", "Seconds to count every Z", "Peak MB"
    show("Reading and counting steps of cheese", dict(rows), heads)


def read_and_count(path: str) -> None:
    read_log("geyser")
    log, to_read = timed(lambda: read_log(path))
    runs = fit_snapshots(log, FitOptions())
    _, to_count = timed(lambda: next(run for run in runs if not run.iterations[-1].grew))
    print(f"{to_read:.1f} {to_count:.1f} {peak_megabytes():,}")


def peak_megabytes() -> int:
    # Not from getrusage, which starts at the parent's peak.
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1024


def reading_two_columns(columns: int = 275, thousands: int = 257) -> None:
    """From a file of 493 MB, beside pandas with `usecols`, which does not hold the file."""
    rng, rows = np.random.default_rng(0), {}
    lines = (
        ",".join([f"a{i % 3}", f"o{i % 4}", *(f"{x:.4f}" for x in rng.random(columns - 2))]) + "\n"
        for i in range(1000)
    )
    header = ",".join(["action", "observation", *(f"c{i}" for i in range(columns - 2))]) + "\n"
    readers = {
        "`read_log`": "read_log(path)",
        "pandas": "pandas.read_csv(path, usecols=['action', 'observation'])",
    }
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "wide.csv")).open("w") as file:
            file.writelines([header, *["".join(lines)] * thousands])
        for name, call in readers.items():
            code = (
                f"import pandas; from benchmarks.logs import *; path = {str(path)!r}; "
                f"print(round(timed(lambda: {call})[1], 1), peak_megabytes())"
            )
            rows[name] = subprocess.check_output([sys.executable, "-c", code], text=True).split()
        title = f"Reading two of {columns} columns from {path.stat().st_size / 1e6:.0f} MB"
    show(title, dict(rows), ("Seconds", "Peak MB"))


def hallway() -> None:
    if not (path := MODELS / "files" / "hallway.POMDP").exists():
        print("\nSkipped hallway: the public model files are not here.")
        return
    log = sample(system := load(path), SampleOptions(10**6))
    run, seconds = timed(lambda: fit(log))
    assert run.psr
    found = compare(system, run.psr, log, 0)
    print(f"\nHallway, 1,000,000 steps: rank {run.psr.size} in {seconds:.0f} s. {found}")
    print(run.message)


SECTIONS: dict[str, Callable[[], None]] = {
    "1e4": partial(accuracy, 10**4),
    "1e5": partial(accuracy, 10**5),
    "1e6": partial(accuracy, 10**6),
    "reactive": partial(accuracy, 10**5, reacts=True),
    "missing": with_missing_observations,
    "seeds": ranks_by_seed,
    "hmmlearn": without_actions,
    "pass": one_pass,
    "first": first_z,
    "reading": reading,
    "wide": reading_two_columns,
    "hallway": hallway,
}

if __name__ == "__main__":
    fit("geyser")  # loads the compiled code
    for section in [word for word in sys.argv[1:] if not word.isdecimal()] or SECTIONS:
        SECTIONS[section]()
