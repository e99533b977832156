"""Find the bug in a NumPy implementation of ADL. It writes debug_your_own.html."""

import numpy as np

import psrviz

rng = np.random.default_rng(0)
T = rng.dirichlet([0.5] * 3, (2, 3))  # [a, s, s']
O = rng.dirichlet([0.5] * 2, (2, 3))  # [a, s', o]
start = np.array([1.0, 0.0, 0.0])
system = psrviz.from_arrays(T, O, start, actions=["push", "wait"], observations=["dim", "lit"])
tests = [[(0, 0)], [(0, 1)], [(1, 0)]]


def my_psr(G: np.ndarray) -> dict[str, np.ndarray]:
    """The weights of these core tests, from the matrices G[a, o]."""
    U = np.column_stack([G[a, o].sum(axis=1) for ((a, o),) in tests])
    inverse = np.linalg.inv(U)
    return {"initial": start @ U, "predict": G.sum(axis=3) @ inverse.T, "update": inverse @ G @ U}


report = psrviz.check(system, core_tests=tests, **my_psr(np.einsum("ast,aso->aost", T, O)))
print(report)
psrviz.show(report).save("debug_your_own.html")

# Mended, it passes. This is the line for your test suite.
assert psrviz.check(system, core_tests=tests, **my_psr(np.einsum("ast,ato->aost", T, O)))
