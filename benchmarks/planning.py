"""Planning against reference returns and two baselines: python -m benchmarks.planning [SEEDS]

On the public files the baseline is QMDP, which acts as if the state would be known from the next
step on. On sparse, fully observed models it is plain value iteration.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from typing import TypeVar

import gymnasium
import numpy as np
from scipy import sparse

import psrviz
from benchmarks.harness import MODELS
from psrviz.arrays import Floats
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.evaluation import estimates
from psrviz.planning.pairing import Pairing
from psrviz.planning.plan import Plan
from psrviz.planning.policy import Policy
from psrviz.planning.quality import gap
from psrviz.planning.run import plan
from psrviz.systems.pomdp import Pomdp

T = TypeVar("T")

REFERENCES = {
    "tiger.aaai.POMDP": (True, 1.933),
    "paint.95.POMDP": (False, 3.294),
    "cheese.95.POMDP": (True, 3.486),
    "network.POMDP": (True, 293.2),
    "shuttle.95.POMDP": (True, 32.89),
    "4x3.95.POMDP": (False, 1.890),
    "loadunload.pomdp": (False, 4.563),
    "parr95.95.POMDP": (False, 7.201),
}
"""Whether the reward is linear, and the best return of a separate point-based planner."""

LARGE = "tiger-grid.POMDP", "hallway.POMDP", "hallway2.POMDP"
KEYS = "belief", "psr", "reward_psr", "random"
DISCOUNT = 0.95


def chain(length: int) -> Pomdp:
    """A fully observed corridor that pays only at its far end. A step right fails 1 time in 10."""
    here = np.arange(length)
    stay = sparse.eye_array(length, format="csr")
    left, right = (stay[np.clip(here + move, 0, length - 1)] for move in (-1, 1))
    return psrviz.from_arrays(
        [left, 0.9 * right + 0.1 * stay],
        start=1.0 * (here == 0),
        rewards=1.0 * (here == length - 1),
        name=f"chain of {length}",
    )


def value_iteration(model: Pomdp, discount: float) -> Floats:
    """Q[a, s] for an agent that sees the state, by sweeps until nothing changes."""
    assert model.rewards is not None
    arcs, count = model.arcs, len(model.alphabet.choices)
    cells = arcs.action * model.size + arcs.source, arcs.target
    moves = sparse.csr_array((model.weights, cells), shape=(model.rewards.size, model.size))
    moves, q = moves[: count * model.size], model.rewards[:count]
    while True:
        onward = (moves @ q.max(axis=0)).reshape(q.shape)
        q, before = model.rewards[:count] + discount * onward, q
        if np.allclose(q, before, rtol=1e-12, atol=0):
            return q


def qmdp_return(planned: Plan) -> float:
    world = planned.world
    assert isinstance(planned.system, Pomdp)
    assert isinstance(world, BeliefModel)
    q = value_iteration(planned.system, planned.discount)
    policy = Policy(world, q, np.arange(len(q)), np.eye(world.size)[q.argmax(axis=1)])
    return list(estimates(Pairing.of(policy, world), planned.discount, 0))[-1].value


def timed(work: Callable[..., T], *arguments: object, **options: object) -> tuple[T, float]:
    began = time.process_time()
    return work(*arguments, **options), time.process_time() - began


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.4g}" if isinstance(c, float) else str(c) for c in cells), "|")


def public_files(seeds: int) -> None:
    headings = "Reference", "Belief", "PSR", "Reward PSR", "Random", "QMDP", "Upper bound"
    print_row("Model", *headings, "Widest gap", "CPU s")
    print("|---" * 10 + "|")
    for name in (*REFERENCES, *LARGE):
        system = psrviz.load(MODELS / "files" / name)
        runs = [timed(plan, system, seed=seed) for seed in range(1 if name in LARGE else seeds)]
        plans = [planned for planned, _ in runs]
        returns = np.median([[each.returns[key] for key in KEYS] for each in plans], axis=0)
        bounds = [each.upper_bound or 0.0 for each in plans]
        widest = max(gap(p.judged["belief"], b) for p, b in zip(plans, bounds, strict=True))
        reference = REFERENCES[name][1] if name in REFERENCES else ""
        figures = *returns, qmdp_return(plans[0]), np.median(bounds)
        print_row(name, reference, *figures, f"{widest:.2%}", f"{max(s for _, s in runs):.1f}")


def sparse_models() -> None:
    headings = "Belief", "Value iteration", "Policies", "CPU s", "Its CPU s", "Peak MB"
    print_row("Model", "States", *headings, "Agent's step, µs")
    print("|---" * 9 + "|")
    names = "FrozenLake8x8-v1", "CliffWalking-v1", "Taxi-v4"
    environments = [psrviz.from_gymnasium(gymnasium.make(name)) for name in names]
    for model in (*environments, *map(chain, (60, 150, 1000))):
        planned, seconds = timed(plan, model, discount=DISCOUNT)
        q, baseline = timed(value_iteration, model, DISCOUNT)
        tracemalloc.start()
        plan(model, discount=DISCOUNT)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        returns = planned.returns["belief"], float(model.start @ q.max(axis=0))
        costs = f"{seconds:.2f}", f"{baseline:.3f}", f"{peak:.0f}", f"{step_time(planned):.0f}"
        print_row(model.name, model.size, *returns, len(planned.policies), *costs)


def step_time(planned: Plan, repeats: int = 200) -> float:
    """Microseconds for one step of the agent, along the likeliest observations."""
    system, agent, observations = planned.system, planned.agent(), []
    first = system.observations[int(planned.world.first.observations[0])]
    truth, action = system.filter(), agent.start(first)
    truth.reset(first)
    for _ in range(20):
        observations.append(system.observations[int(truth.probabilities(action).argmax())])
        truth.update(action, observations[-1])
        action = agent.step(observations[-1])
    began = time.process_time()
    for _ in range(repeats):
        agent.start(first)
        for observation in observations:
            agent.step(observation)
    return 1e6 * (time.process_time() - began) / (repeats * len(observations))


if __name__ == "__main__":
    sparse_models()
    print()
    public_files(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
