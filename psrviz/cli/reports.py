"""What the commands print: for people, and as JSON."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from psrviz.discovery.analytical import Discovery
from psrviz.discovery.loop import Iteration
from psrviz.discovery.verdict import conditioning_warning
from psrviz.learning.experiments import DIFFERENCES, Row, cells
from psrviz.learning.run import Learning
from psrviz.systems.catalogue import EXAMPLES, built_in
from psrviz.systems.families import FAMILIES
from psrviz.systems.sequences import Alphabet

MOST_LISTED = 30


def domains() -> None:
    families = {f"{stem}-{family.example}": (stem, family) for stem, family in FAMILIES.items()}
    for name in EXAMPLES:
        about = built_in(name).description.split(". ")[0]
        if name in families:
            stem, family = families[name]
            about = f"{family.letter} from {family.sizes[0]} to {family.sizes[-1]}. {name}: {about}"
            name = f"{stem}-{family.letter}"
        _say(f"{name:18} {about}.")


def iteration_line(at: Iteration) -> str:
    repair = " (repair)" * at.repairing
    return f"Iteration {at.number}{repair}: Z is {at.rows:,} x {at.columns:,}, with rank {at.rank}"


def discovery(run: Discovery) -> None:
    _run(run)
    if sizes := run.dimensions:
        kind = "Exact" if sizes.exact else "Numerical"
        _say(
            f"{kind} dimension {sizes.dimension}; rank of U {sizes.rank_U}; {sizes.states} states."
        )
    _say(str(run.verdict))
    if run.psr and (warning := conditioning_warning(run.iterations[-1].condition)):
        _say(warning)
    if witness := run.witness:
        truth, predicted = witness.probabilities
        _say(f"Witness: {run.system.alphabet.spell(witness.sequence)}")
        _say(f"Its probability is {truth:.10g}, but {predicted:.10g} by the PSR.")
    if run.verdict and run.verdict.ending == "early" and not run.options.repair:
        _say("--repair feeds the witness back and goes on.")


def learning(run: Learning) -> None:
    _run(run)
    options = run.options
    rules = "the known core" if options.known_core else f"the {options.cutoff} cutoff"
    _say(
        f"DL({options.samples:,}) with {rules} and the {options.estimator} estimator, seed "
        f"{options.seed}."
    )
    _say(f"It took {run.resets:,} resets and {run.steps:,} steps.")
    _say(run.stopped or f"Error over {options.walk:,} steps: {run.error:.2e}")


def prediction(
    alphabet: Alphabet, history: str, test: str, truth: float, psr: float | None
) -> None:
    _say(f"P({alphabet.spell(alphabet.parse(test))} | {alphabet.spell(alphabet.parse(history))})")
    _say(f"  system  {truth:.12g}")
    _say(f"  PSR     {'none' if psr is None else format(psr, '.12g')}")


def table_1(rows: Sequence[Row]) -> None:
    """One column per system would be too wide, so each gets a computed and a published row."""
    if rows:
        lines = [
            [name, *(texts[which] for texts in cells(row).values())]
            for row in rows
            for name, which in ((row.domain, 1), ("  published", 0))
        ]
        _table(["System", *cells(rows[0])], lines)
    for difference in DIFFERENCES:
        _say(f"- {difference}")


def discovery_json(run: Discovery) -> dict[str, Any]:
    return _json(run) | {
        "dimension": run.dimension,
        "complete": run.complete,
        "witness": run.witness and run.system.alphabet.pairs(run.witness.sequence),
        "verdict": run.verdict and run.verdict.ending,
        "message": str(run.verdict),
    }


def learning_json(run: Learning) -> dict[str, Any]:
    # A count of resets can pass the 64 bits that JSON writers keep exact.
    costs = {
        key: n if (n := getattr(run, key)) < 2**63 else float(n) for key in ("resets", "steps")
    }
    return _json(run) | {"error": run.error, **costs, "message": run.stopped}


def _json(run: Discovery | Learning) -> dict[str, Any]:
    tests, histories = _core(run)
    alphabet = run.system.alphabet
    return {
        "actions": alphabet.actions,
        "observations": alphabet.observations,
        "iterations": [at.summary() for at in run.iterations],
        "core_tests": list(map(alphabet.pairs, tests)),
        "core_histories": list(map(alphabet.pairs, histories)),
        "psr": run.psr and run.psr.parameters(),
    }


def _core(run: Discovery | Learning) -> tuple[Sequence[Any], Sequence[Any]]:
    if run.psr:
        return run.psr.tests, run.psr.histories
    return (
        (run.iterations[-1].core_tests, run.iterations[-1].core_histories)
        if run.iterations
        else ((), ())
    )


def _run(run: Discovery | Learning) -> None:
    if run.iterations:
        lines = (
            [
                f"{'repair ' * at.repairing}{at.number}",
                f"{at.rows:,} x {at.columns:,}",
                str(at.rank),
                *(f"{value:.3g}" for value in (at.singular_values[0], at.cutoff, at.condition)),
            ]
            for at in run.iterations
        )
        _table(["Iteration", "Z", "Rank", "Largest value", "Cutoff", "Condition"], lines)
    for kind, core in zip(("tests", "histories"), _core(run), strict=True):
        _say(f"Core {kind} ({len(core)}):")
        for sequence in core[:MOST_LISTED]:
            _say(f"  {run.system.alphabet.spell(sequence)}")
        if len(core) > MOST_LISTED:
            _say("  ... (--json lists them all)")


def _table(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for i, heading in enumerate(headings):
        table.add_column(heading.replace(" ", "\n"), justify="right" if i else "left")
    for line in lines:
        table.add_row(*line)
    Console(markup=False, highlight=False, width=140).print(table)


def _say(text: str) -> None:
    Console(markup=False, highlight=False, emoji=False, soft_wrap=True).print(text)
