"""Functions on a Gymnasium environment for `record` and `learn`. Gymnasium is not imported."""

import re
from collections.abc import Callable, Sized
from typing import Any

from psrviz.data.episodes import MAX_SYMBOLS
from psrviz.errors import InputError, quoted
from psrviz.systems.observations import name_of


def actions_of(env: Any) -> range:
    """The environment's own numbers for its actions."""
    space: Any = getattr(env, "action_space", None)
    if not (hasattr(space, "n") and hasattr(space, "start")):
        raise InputError("Expected a Gymnasium environment whose action space is Discrete.")
    return range(int(space.start), int(space.start + space.n))


def env_name(env: Any, default: str) -> str:
    """The name under which the environment is registered, or `default` if it is not."""
    return str(getattr(getattr(env, "spec", None), "id", default))


def observation_name(shown: Any, observe: Callable[[Any], Any] | None) -> str:
    """The name of the raw observation `shown`, after mapping it by `observe` if that is given."""
    return name_of(observe(shown) if observe else shown) or "None"


def check_discrete(known: Sized, name: str) -> None:
    """Refuse the new observation `name` if the observations are too many or seem continuous.

    `known` holds the distinct observations so far. They seem continuous if there are at least
    MOST_LEVELS of them and `name` contains a number with five or more decimal places.
    """
    from psrviz.data.logs.symbols import MOST_LEVELS  # loads pandas

    is_continuous = len(known) >= MOST_LEVELS and re.search(r"\d\.\d{5}", name)
    if is_continuous or len(known) >= MAX_SYMBOLS:
        raise InputError(
            f"The observations, such as {quoted(name)}, are continuous or number more than "
            f"{MAX_SYMBOLS:,}. Map them to a few symbols with the option observe."
        )
