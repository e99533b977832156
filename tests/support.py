"""Shared by the tests: public files, random models, and brute force in exact fractions."""

import json
import os
import shutil
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import strategies as st

import psrviz
from benchmarks.harness import MODELS

needs_models = pytest.mark.skipif(not MODELS.is_dir(), reason="the public model files are not here")
EXPECTED = json.loads((MODELS / "expected.json").read_text()) if MODELS.is_dir() else {}

AWKWARD = """
states: <b>x</b> $a$ 1e3
actions: =SUM(A1) <img/src=x/onerror=alert(1)> </script>
observations: *bold* %{z}
T: * uniform
T: 0 identity
O: *
0.9 0.1
0.4 0.6
0.2 0.8
"""


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("PSRVIZ_NEED_BROWSER") else pytest.skip)(
            f"{names[0]} is not installed"
        )
    return found


def public(name):
    return psrviz.load(MODELS / "files" / name)


def distributions(rng, shape):
    """Sparse rows of small fractions."""
    weights = rng.integers(0, 4, shape) * (rng.random(shape) < 0.6)
    rows = weights.reshape(-1, shape[-1])
    rows[np.arange(len(rows)), rng.integers(shape[-1], size=len(rows))] += 1
    exact = [[Fraction(int(w), int(row.sum())) for w in row] for row in rows]
    return np.array(exact, object).reshape(shape)


@st.composite
def models(draw, degenerate=False):
    """T, O and start, in fractions."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    a, s, o = draw(st.integers(1, 2)), draw(st.integers(1, 4)), draw(st.integers(2, 3))
    model = [distributions(rng, shape) for shape in ((a, s, s), (a, s, o), (s,))]
    changes = st.lists(st.sampled_from([duplicated, unreachable, delayed]), min_size=1, max_size=2)
    for change in draw(changes) if degenerate else ():
        model = change(rng, *model)
    return model


def _grown(T, O, start, more):
    def pad(array, *sides):
        return np.pad(array, [(0, side) for side in sides], constant_values=Fraction(0))

    return pad(T, 0, more, more), pad(O, 0, more, 0), pad(start, more)


def duplicated(_, T, O, start):
    """State 0 is split in two."""
    T, O, start = _grown(T, O, start, 1)
    T[:, -1], O[:, -1] = T[:, 0], O[:, 0]
    T[:, :, -1], T[:, :, 0] = T[:, :, 0] / 3, T[:, :, 0] * 2 / 3
    return T, O, start


def unreachable(rng, T, O, start):
    T, O, start = _grown(T, O, start, 1)
    T[:, -1], O[:, -1] = distributions(rng, T[:, -1].shape), distributions(rng, O[:, -1].shape)
    return T, O, start


def delayed(rng, T, O, start):
    """Nothing shows for several steps, and then the model begins."""
    size, delay = len(start), int(rng.integers(3, 7))
    T, O, old = _grown(T, O, start, delay)
    for i in range(size, size + delay - 1):
        T[:, i, i + 1] = Fraction(1)
    T[:, -1], O[:, size:, 0] = old, Fraction(1)
    return T, O, np.array([Fraction(i == size) for i in range(size + delay)], object)


def operators(T, O):
    return {(a, o): T[a] * O[a][:, o] for a, o in product(range(len(T)), range(O.shape[-1]))}


def independent(vectors):
    """Those that Gaussian elimination in fractions finds independent of the ones before."""
    kept, reduced = [], []
    for vector in vectors:
        rest = vector
        for pivot, row in reduced:
            rest = rest - row * rest[pivot]
        if any(rest):
            pivot = next(i for i, value in enumerate(rest) if value)
            reduced.append((pivot, rest / rest[pivot]))
            kept.append(vector)
    return kept


def brute_dimension(T, O, start):
    """The rank of Z over every length up to the number of states, trying every operator."""
    G = operators(T, O).values()
    rows, columns = [start], [np.array([Fraction(1)] * len(start), object)]
    for _ in start:
        rows = independent(rows + [row @ g for row in rows for g in G])
        columns = independent(columns + [g @ column for column in columns for g in G])
    return len(independent(np.array(rows) @ np.array(columns).T))


def sweeping(cases, kept):
    """Parameters of which the default run takes only those in `kept`, the extreme ones."""
    return [pytest.param(case, marks=() if case in kept else pytest.mark.sweep) for case in cases]
