"""Learning: DL(n), step by step."""

from psrviz.explorer.context import Context
from psrviz.explorer.controls import new_seed
from psrviz.explorer.page import MenuEntry, Page, Request
from psrviz.learning.options import LearningOptions
from psrviz.learning.run import Learning
from psrviz.player.text import Node, button
from psrviz.systems.system import System
from psrviz.views.learning import METHODS, learning_views, method_of
from psrviz.views.view import View


def learned(system: System, options: LearningOptions, context: Context) -> Learning:
    """The finished run, for a page that builds on it."""
    return context.finish("Learning", learning_views, system, options)[0]


def method_buttons(options: LearningOptions) -> list[Node]:
    """Each sets the cutoff and the estimator at once."""
    return [
        button(
            name,
            {"set": {"cutoff": cutoff, "estimator": estimator, "known_core": 0}},
            "primary" if method_of(options) == name else "",
        )
        for name, (cutoff, estimator) in METHODS.items()
    ]


def _view(request: Request[LearningOptions], context: Context) -> View:
    return context.follow("Learning", learning_views, request.system, request.options)[1]


def _toolbar(request: Request[LearningOptions]) -> list[Node | str]:
    return ["samples", *method_buttons(request.options), new_seed(request.options)]


LEARNING = Page("learn", "Learning", LearningOptions, _view, _toolbar, example="network")
ENTRY = MenuEntry(40, "Learning", (LEARNING,))
