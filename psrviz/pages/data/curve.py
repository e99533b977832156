"""Learning without reset against the truth: the error as one trajectory grows."""

from collections.abc import Iterator

from psrviz.figures.losses import errors_by_steps
from psrviz.learning.evaluation.comparison import LogPoint, log_curve
from psrviz.pages.base.view import View
from psrviz.pages.shared.tables import table_download
from psrviz.systems.system import System
from psrviz.web.scene import Frame, Scene

STEPS = (100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000)
PANEL = "Error against steps"


def curve_views(system: System, most: int, seed: int) -> Iterator[View]:
    steps = [*(n for n in STEPS if n < most), most]
    points: list[LogPoint] = []
    for point in log_curve(system, steps, seed):
        points.append(point)
        _, ranks, errors, spectral = zip(*points, strict=True)
        frame = Frame(
            f"One walk on {system.name}, with no reset. Each point is a PSR fitted to its first "
            "steps, with the rank not given. The error is the squared miss on the chances of the "
            "next observation, on fresh steps.",
            {PANEL: errors_by_steps(steps, errors, spectral, ranks)},
            "Without reset" if point.steps == most else f"{len(points)} of {len(steps)}",
        )
        source = f"{system.name} · one walk with no reset, seed {seed}"
        scene = Scene("log curve", '"all" 1fr', {"all": [PANEL]}, [frame], source=source)
        download = table_download("The errors", "-errors", [LogPoint._fields, *points])
        yield View.of(scene).offering(download)
