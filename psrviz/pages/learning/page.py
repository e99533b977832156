"""Learning: DL(n), step by step."""

from psrviz.learning.dl import Learning
from psrviz.learning.options import LearningOptions
from psrviz.learning.run import learn_with
from psrviz.pages.base.context import Context
from psrviz.pages.base.controls import new_seed
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import View
from psrviz.pages.learning.scene import learning_views
from psrviz.systems.system import System
from psrviz.web.text import Node, button

METHODS = {"The paper's method": ("chebyshev", "inverse"), "By likelihood": ("noise", "refined")}


def learned(system: System, options: LearningOptions, context: Context) -> Learning:
    """The finished run, for a page that builds on it."""
    return context.compute("Learning", learn_with, system, options)


def method_buttons(options: LearningOptions) -> list[Node]:
    """Each sets the cutoff and the estimator at once."""
    in_use = () if options.known_core else (options.cutoff, options.estimator)
    return [
        button(
            name,
            {"set": {"cutoff": cutoff, "estimator": estimator, "known_core": 0}},
            "primary" if (cutoff, estimator) == in_use else "",
        )
        for name, (cutoff, estimator) in METHODS.items()
    ]


def _view(request: Request[LearningOptions], context: Context) -> View:
    return context.follow("Learning", learning_views, request.system, request.options)


def _toolbar(request: Request[LearningOptions]) -> list[Node | str]:
    as_log = button("As a log", {"page": "sample", "set": {"domain": request.domain}})
    return ["samples", *method_buttons(request.options), new_seed(request.options), as_log]


LEARNING = Page("learn", "Learning", LearningOptions, _view, _toolbar, example="network")
ENTRY = MenuEntry(210, "Learning", (LEARNING,))
