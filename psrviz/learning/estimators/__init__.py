"""From counts and a core to the parameters of a PSR."""

from collections.abc import Callable

from psrviz.learning.estimators import grown, linear, refined
from psrviz.learning.estimators.evidence import Evidence
from psrviz.systems.psr import LearnedPsr

ESTIMATORS: dict[str, Callable[[Evidence], LearnedPsr]] = {
    "inverse": linear.inverse,
    "weighted": linear.weighted,
    "refined": refined.refined,
    "grown": grown.grown,
}
