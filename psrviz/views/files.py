"""What can be taken away: a Z for a spreadsheet, and a page that plays on its own."""

import csv
import io

from psrviz.discovery.analytical import Discovery
from psrviz.discovery.loop import Iteration
from psrviz.player.export import export_html
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.views.tracking import tracking_view
from psrviz.views.view import View

MAX_CELLS = 8_000_000
EXPORTED_STEPS = 100
"""Of the random walk in an export, where the user has tracked nothing of their own."""


def fits_csv(at: Iteration) -> bool:
    return at.rows * at.columns <= MAX_CELLS


def z_csv(system: System, at: Iteration) -> bytes:
    """The whole Z if it fits, and otherwise its core block.

    Every label begins with "h:" or "t:", so that no spreadsheet takes one for a formula or a date.
    """
    whole = fits_csv(at)
    histories = list(at.histories if whole else at.core_histories)
    tests = list(at.tests if whole else at.core_tests)
    outcomes, write = system.outcomes(tests), system.alphabet.write
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["P(t | h)", *(f"t: {write(test)}" for test in tests)])
    for history, belief in zip(histories, system.states_after(histories), strict=True):
        writer.writerow([f"h: {write(history) or '(null)'}", *(outcomes @ belief).tolist()])
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel the encoding


def standalone(run: Discovery, discovery: View, history: Seq, learning: View | None) -> str:
    views = {"Discovery": discovery}
    if run.psr:
        views["Tracking"] = tracking_view(run.system, run.psr, history, opening=0)
    if learning:
        views["Learning"] = learning
    return export_html(run.system.name, {name: view.packed for name, view in views.items()})
