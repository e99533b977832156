"""Planning against reference returns and a baseline: python -m benchmarks.planning [SEEDS]

The baseline is QMDP, which acts as if the state would be known from the next step on.
"""

import sys
import time

import numpy as np

import psrviz
from benchmarks.harness import MODELS
from psrviz.planning.evaluation import estimates
from psrviz.planning.model import Model
from psrviz.planning.run import plan
from psrviz.planning.value_iteration import Policy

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

KEYS = "belief", "psr", "reward_psr", "random"


def qmdp_return(world: Model, discount: float) -> float:
    moves, values = world.operators.sum(axis=1), world.rewards
    for _ in range(1000):
        values = world.rewards + discount * moves @ values.max(axis=0)
    policy = Policy(world, values, np.arange(len(values)), 1e-9)
    return list(estimates(world, policy, discount, 0))[-1].value


def main(seeds: int) -> None:
    print("| Model | Reference | Belief | PSR | Reward PSR | Random | QMDP | Worst gap | CPU s |")
    print("|---" * 9 + "|")
    for name in (*REFERENCES, "hallway.POMDP"):
        system = psrviz.load(MODELS / "files" / name)
        began = time.process_time()
        plans = [plan(system, seed=seed) for seed in range(seeds if name in REFERENCES else 1)]
        seconds = (time.process_time() - began) / len(plans)
        returns = np.array([[each.returns[key] for key in KEYS] for each in plans])
        reference = gap = ""
        if name in REFERENCES:
            best = REFERENCES[name][1]
            reference, gap = f"{best:.4g}", f"{np.abs(returns[:, [0, 2]] / best - 1).max():.2%}"
        baseline = qmdp_return(plans[0].policies["belief"].model, plans[0].discount)
        figures = (f"{value:.4g}" for value in (*np.median(returns, axis=0), baseline))
        print("|", " | ".join([name, reference, *figures, gap, f"{seconds:.1f}"]), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
