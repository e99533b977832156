"""All that a worker imports before its first job, so that no user waits for it."""

import gc

import scipy.optimize  # noqa: F401 (the learners import it only when they first need it)

from psrviz.pages import menu

menu.entries()
gc.freeze()  # a collection would write to every page that forked workers share
