"""A sheet of problems to print, with its answer key on a page of its own."""

from collections.abc import Sequence

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.teaching.exercises import TASKS, pose
from psrviz.teaching.exercises.problem import Problem
from psrviz.teaching.markup import STYLE, introduction, table_html, tag

KEY_STYLE = "#key { break-before: page; } #key article { margin-bottom: 0; }"


def sheet_html(runs: Sequence[Discovery], seed: int) -> str:
    """One problem of each kind on each run's domain. The seed picks them all."""
    rng = np.random.default_rng(seed)
    problems: list[str] = []
    answers: list[str] = []
    for run in runs:
        system = run.system
        problems += [tag("h2", system.name), *(tag("p", text) for text in introduction(system))]
        for task, (title, _) in TASKS.items():
            own_seed = int(rng.integers(1_000_000))
            problem, heading = pose(run, task, own_seed), f"{len(answers) + 1}. {title}"
            problems.append(_problem(heading, problem))
            answers.append(_answer(f"{heading} ({system.name}, seed {own_seed})", problem))
    title = f"Predictive state representations: sheet {seed}"
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            f"{tag('title', title)}<style>{STYLE}{KEY_STYLE}</style>",
            f'<section id="problems">{tag("h1", title)}',
            *problems,
            f'</section><section id="key">{tag("h1", f"Answer key to sheet {seed}")}',
            *answers,
            "</section></html>",
        ]
    )


def _problem(heading: str, problem: Problem) -> str:
    words = tag("h3", heading) + tag("p", problem.question)
    return f"<article>{words}{table_html(problem.table)}</article>"


def _answer(heading: str, problem: Problem) -> str:
    answer = f"<p>{tag('strong', problem.solution)}</p>{tag('p', problem.accepted)}"
    return f"<article>{tag('h3', heading)}{answer}</article>"
