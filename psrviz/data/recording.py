"""`record`: a log from a Gymnasium environment."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from psrviz.data.boundaries import with_boundaries
from psrviz.data.environment import actions_of, check_discrete, env_name, observation_name
from psrviz.data.episodes import Episodes
from psrviz.data.sampling import SampleOptions
from psrviz.errors import InputError, quoted
from psrviz.systems.observations import with_reward
from psrviz.systems.sequences import Alphabet


def record(
    env: Any,
    steps: int,
    *,
    seed: int = SampleOptions.seed,
    policy: Callable[[Any], int] | None = None,
    observe: Callable[[Any], Any] | None = None,
    reward: bool = False,
) -> Episodes:
    """Act in a Gymnasium environment, resetting it whenever an episode ends.

    Parameters
    ----------
    env : gymnasium.Env
        With discrete actions.
    steps : int
        How many actions to take in all.
    seed : int
        Seeds the environment and the random actions.
    policy : callable, optional
        Maps the environment's last observation to an action. By default, actions are uniform.
    observe : callable, optional
        Maps the environment's observation to the symbol to log. Continuous observations need it.
    reward : bool
        Make the reward part of the observation, as in ``5/r=1``.

    Returns
    -------
    Episodes
        The log. Its alphabet has every action of the environment, tried or not, and marks the
        observations that terminate an episode. If the observation that `reset` returns varies,
        each episode begins with an extra step, whose action is ``reset``.

    Examples
    --------
    >>> import gymnasium
    >>> log = record(gymnasium.make("FrozenLake-v1"), 500, observe=lambda cell: cell % 4)
    >>> log.steps, log.actions
    (500, ('0', '1', '2', '3'))
    """
    from psrviz.data.logs import symbols  # loads pandas

    options, actions = SampleOptions(steps, seed=seed), actions_of(env)
    if not all(each is None or callable(each) for each in (policy, observe)):
        raise InputError("The options policy and observe must be functions of an observation.")
    if not isinstance(reward, bool | np.bool_):
        raise InputError("The option reward must be True or False.")
    # The environment gets `seed` too. The extra 1 keeps the actions independent of its randomness.
    chosen = np.random.default_rng([options.seed, 1]).integers(len(actions), size=options.steps)
    observation_codes, bounds = np.empty(options.steps, np.int32), [0]
    codes: dict[str, int] = {}
    first, ends = list[str](), list[bool]()
    name_of = partial(observation_name, observe=observe)
    raw, _ = env.reset(seed=options.seed)
    for time in range(options.steps):
        if time == bounds[-1]:
            first.append(name_of(raw))
        if policy:
            if np.ndim(action := policy(raw)) or action not in actions:
                raise InputError(f"The policy gave {quoted(str(action))}, which is not an action.")
            chosen[time] = actions.index(action)
        raw, step_reward, terminated, truncated, _ = env.step(actions[chosen[time]])
        name = with_reward(name_of(raw), step_reward) if reward else name_of(raw)
        if name not in codes:
            check_discrete(codes, name)
        observation_codes[time] = codes.setdefault(name, len(codes))
        if terminated or truncated or time + 1 == options.steps:
            bounds.append(time + 1)
            ends.append(bool(terminated))
            raw, _ = env.reset()
    observations = symbols.Symbols(list(codes), observation_codes).sorted()
    log = Episodes(
        Alphabet(tuple(map(str, actions)), tuple(observations.names)),
        chosen.astype(np.int32),
        observations.codes,
        np.array(bounds),
        env_name(env, "log"),
        has_reward_column=bool(reward),
    )
    return with_boundaries(log, first=first, terminated=np.array(ends))
