"""From counts and a core to the parameters of a PSR."""

from collections.abc import Callable

import numpy as np

from psrviz.data.reset.prefixes import PrefixCounts
from psrviz.learning.estimators import grown, linear, refined
from psrviz.systems.psr import Psr

Estimator = Callable[[linear.Evidence, PrefixCounts, np.random.Generator], Psr]
"""From the entries around the core, the counts of whole episodes, and a source of chance."""

ESTIMATORS: dict[str, Estimator] = {
    "inverse": lambda evidence, *_: linear.inverse(evidence),
    "weighted": lambda evidence, *_: linear.weighted(evidence)[0],
    "refined": lambda evidence, prefixes, _: refined.refined(evidence, prefixes),
    "grown": grown.grown,
}
