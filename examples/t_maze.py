"""A T-maze whose cue is shown only by `reset`: record it, fit a PSR, plan, and run the agent.

It writes the fit as t_maze.html, and the PSR as t_maze.psr.json. The Act page opens that PSR, and
judges it on t_maze.pomdp, which is the same maze as a model.
"""

from typing import Any

import gymnasium
import numpy as np

import psrviz

UP, RIGHT, DOWN = range(3)
DISCOUNT = 0.95


class TMaze(gymnasium.Env[str, int]):
    """Walk right along a corridor, and at its end turn the way that the cue pointed.

    The correct turn pays 1 and the other -1, and either ends the episode. The cue is seen once,
    before the first action, so the agent has to remember it.
    """

    def __init__(self, length: int = 3) -> None:
        self.length = length
        self.action_space = gymnasium.spaces.Discrete(3)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        self.position, self.goal = 0, self.np_random.choice([UP, DOWN])
        return "cue-up" if self.goal == UP else "cue-down", {}

    def step(self, action: int) -> tuple[str, int, bool, bool, dict[str, Any]]:
        if self.position == self.length and action != RIGHT:
            return "arm", 1 if action == self.goal else -1, True, False, {}
        self.position = min(self.position + (action == RIGHT), self.length)
        return "junction" if self.position == self.length else "corridor", 0, False, False, {}


def run_episode(env: gymnasium.Env[Any, Any], agent: Any) -> float:
    """The discounted return of one episode."""
    observation, _ = env.reset()
    action, total, weight = agent.start(observation), 0.0, 1.0
    while True:
        observation, reward, terminated, truncated, _ = env.step(int(action))
        total, weight = total + weight * float(reward), weight * DISCOUNT
        if terminated or truncated:
            return total
        action = agent.step(observation, reward)


if __name__ == "__main__":
    env = gymnasium.wrappers.TimeLimit(TMaze(), 50)
    fitted = psrviz.fit(psrviz.record(env, 5000, reward=True))
    psrviz.show(fitted).save("t_maze.html")
    fitted.psr.save("t_maze.psr.json")
    planned = psrviz.plan(fitted.psr, discount=DISCOUNT)
    agent = planned.agent()
    earned = np.array([run_episode(env, agent) for _ in range(200)])
    print(f"The plan expects {planned.returns['given']:.3f}.")
    print(f"The agent earns {earned.mean():.3f}, and wins {np.mean(earned > 0):.0%} of episodes.")
