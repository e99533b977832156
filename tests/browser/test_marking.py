"""marking.js gives the verdict and the feedback that Python does."""

import numpy as np
import pytest

import psrviz
from psrviz.teaching.exercises import TASKS, pose
from psrviz.teaching.exercises.marking import mark, toggled
from psrviz.web.assets import import_map

SCRAPS = [*"0123.,;/%-−+e ()[]\t", "0,5", "abc", "1e99", "٣", "constructor", "__proto__", "😀"]

IN_BROWSER = """async ([key, answers]) => {
    const { mark, toggled } = await import("psrviz/marking.js");
    return answers.map((answer) => {
        const { correct, feedback } = mark(key, answer);
        return [correct, feedback, key.kind === "columns" ? toggled(key, answer, 0) : null];
    });
}"""


def random_answers(problem, rng):
    key = problem.key
    yield problem.solution
    for _ in range(40):
        yield "".join(rng.choice(SCRAPS, rng.integers(6)))
        yield "".join(rng.permutation([problem.solution, rng.choice(SCRAPS)]))
        if key["kind"] == "columns":
            size = max(1, key["rank"] + rng.integers(-1, 2))
            yield "; ".join(rng.choice(list(key["spellings"]), size))
            yield ";".join(rng.permutation(key["names"])[:size])
        elif key["kind"] == "vector":
            vector = np.array(key["known"][rng.integers(3)][0])
            yield str((vector + rng.normal(0, 0.004, len(vector))).round(3).tolist())
        else:
            yield str(rng.integers(-1, 14) if key["whole"] else 10 ** rng.uniform(-4, 1.5))


@pytest.mark.parametrize("name", ["tiger", "float-reset", "4x3", "network", "probability-clock"])
def test_random_answers(visit, name):
    page, rng = visit("about:blank", ready=False).page, np.random.default_rng(0)
    page.set_content(import_map())
    run = psrviz.discover(name, repair=True)
    for task in TASKS:
        problem = pose(run, task, 1)
        key, answers = problem.key, list(random_answers(problem, rng))
        expected = [
            [*mark(key, answer), toggled(key, answer, 0) if task == "columns" else None]
            for answer in answers
        ]
        assert page.evaluate(IN_BROWSER, [key, answers]) == expected
        assert {correct for correct, *_ in expected} == {True, False, None}
