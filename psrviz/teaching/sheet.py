"""A sheet of problems to print, with its answer key on a page of its own."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.teaching.exercises import TASKS, pose
from psrviz.teaching.exercises.problem import Problem, Table

MOST_COLUMNS = 10
"""The most columns of numbers that fit across a page of A4."""

STYLE = """
body { max-width: 46em; margin: 2em auto; font: 11pt/1.4 system-ui, sans-serif; }
article { margin-bottom: 3.5em; break-inside: avoid; }
#key { break-before: page; }
#key article { margin-bottom: 0; }
table + table { margin-top: 0.8em; }
table { border-collapse: collapse; font-size: 9pt; font-variant-numeric: tabular-nums; }
caption { text-align: left; font-style: italic; white-space: nowrap; }
th, td { padding: 0.2em 0.45em; border: 1px solid #999; text-align: right; }
h1 { font-size: 16pt; }
h2 { break-after: avoid; }
"""


def sheet_html(runs: Sequence[Discovery], seed: int) -> str:
    """One problem of each kind on each run's domain. The seed picks them all."""
    rng = np.random.default_rng(seed)
    problems: list[str] = []
    answers: list[str] = []
    for run in runs:
        system = run.system
        story, codes = system.description.partition("\n\n")[0], system.alphabet.legend()
        problems += [
            _tag("h2", system.name),
            _tag("p", story),
            _tag("p", codes and f"Codes: {codes}"),
        ]
        for task, (title, _) in TASKS.items():
            own_seed = int(rng.integers(1_000_000))
            problem, heading = pose(run, task, own_seed), f"{len(answers) + 1}. {title}"
            problems.append(_problem(heading, problem))
            answers.append(_answer(f"{heading} ({system.name}, seed {own_seed})", problem))
    title = f"Predictive state representations: sheet {seed}"
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            f"{_tag('title', title)}<style>{STYLE}</style>",
            f'<section id="problems">{_tag("h1", title)}',
            *problems,
            f'</section><section id="key">{_tag("h1", f"Answer key to sheet {seed}")}',
            *answers,
            "</section></html>",
        ]
    )


def _problem(heading: str, problem: Problem) -> str:
    words = _tag("h3", heading) + _tag("p", problem.question)
    return f"<article>{words}{_table(problem.table)}</article>"


def _answer(heading: str, problem: Problem) -> str:
    answer = f"<p>{_tag('strong', problem.solution)}</p>{_tag('p', problem.accepted)}"
    return f"<article>{_tag('h3', heading)}{answer}</article>"


def _table(table: Table) -> str:
    """A table that is too wide for the paper goes on in a second one."""
    count = len(table.columns)
    width = -(-count // -(-count // MOST_COLUMNS))
    parts = []
    for start in range(0, count, width):
        shown = slice(start, start + width)
        rows = [_tags("th", ["", *table.columns[shown]])]
        rows += [
            _tag("th", name) + _tags("td", cells[shown])
            for name, cells in zip(table.rows, table.cells, strict=True)
        ]
        caption = _tag("caption", f"{table.title}{', continued' if start else ''}")
        parts.append(f"<table>{caption}{''.join(f'<tr>{row}</tr>' for row in rows)}</table>")
    return "".join(parts)


def _tags(name: str, texts: Iterable[str]) -> str:
    return "".join(_tag(name, text) for text in texts)


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"
