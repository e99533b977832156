"""`psrviz reproduce`."""

import click

from psrviz.cli.common import flags, print_table
from psrviz.cli.progress import followed
from psrviz.learning.evaluation.experiments import DIFFERENCES, Row, cells, table_1
from psrviz.learning.run import LearningOptions
from psrviz.systems.catalogue import TABLE_1


@click.command("reproduce")
@flags(LearningOptions, "seed")
def command(seed: int) -> None:
    """Recompute Table 1 of the discovery paper, beside the published figures."""
    rows: list[Row] = []
    with followed("Recomputing Table 1") as report:
        for row in table_1(LearningOptions(seed=seed).seed):
            rows.append(row)
            report(f"{len(rows)} of {len(TABLE_1)}: {row.domain}", always=True)
    if rows:
        # One column per system would be too wide, so each gets a computed and a published row.
        lines = [
            [name, *(texts[which] for texts in cells(row).values())]
            for row in rows
            for name, which in ((row.domain, 1), ("  published", 0))
        ]
        print_table(["System", *cells(rows[0])], lines)
    for difference in DIFFERENCES:
        click.echo(f"- {difference}")
