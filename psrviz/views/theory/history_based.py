"""n-th-order Markov models: what a window on the past can and cannot predict."""

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.figures.curve import errors_by_order
from psrviz.figures.heatmap import Lines, Scale, heatmap
from psrviz.player.text import block, node, paragraph, strong
from psrviz.systems.tracking import track
from psrviz.theory.markov import markov_models
from psrviz.views.settings import Settings
from psrviz.views.theory.common import Slide, exact_psr, scene, walk
from psrviz.views.view import View
from psrviz.views.words import count, number

WALK = 5_000
EXACT = 1e-20
ROWS, ERRORS, THEOREM = "One row of D for each context", "Error against n", "Theorem 1"


def view(run: Discovery, settings: Settings) -> View:
    system, psr, alphabet = run.system, exact_psr(run), run.system.alphabet
    models = markov_models(system, settings.order or 6, refuse=bool(settings.order))
    steps = walk(system, settings, WALK)
    truth, predicted = track(system, psr, steps).next_steps()
    taken = np.arange(WALK), [a for a, _ in steps]
    psr_error = float(np.mean(np.sum((truth - predicted)[taken] ** 2, axis=1)))
    errors = [model.error(truth, steps) for model in models]
    columns = Lines.of("test", alphabet, [(step,) for step in alphabet.steps], "next step")
    scale = Scale(sentence="After anything that ends in {row}, the model gives {column} {value}")
    curve = errors_by_order(errors, psr_error)
    slides: list[Slide] = []
    for n, (model, error) in enumerate(zip(models, errors, strict=True)):
        rows = model.rows()
        distinct, rank = len(np.unique(rows.round(8) + 0, axis=0)), rows.shape[1]
        ending = (
            "Here that is exact: nothing earlier matters."
            if error < EXACT
            else f"Its error is {number(error, 2)}: what came earlier still matters, and the "
            f"{count(psr.size, 'prediction')} of the PSR remember it."
        )
        contexts = Lines.of("context", alphabet, model.contexts, f"last {count(n, 'step')}")
        panels = {
            ROWS: heatmap(model.chances.reshape(len(rows), -1), contexts, columns, scale),
            ERRORS: curve | {"cursor": n},
            THEOREM: block(
                paragraph(
                    "Its D has ",
                    strong(count(distinct, "distinct row")),
                    " and ",
                    strong(f"rank {rank}"),
                    ".",
                ),
                paragraph(
                    "The bound is (|A| |O|)",
                    node("sup", "", "n"),
                    " = ",
                    strong(f"{model.bound:,}"),
                    ".",
                ),
                paragraph(f"Errors are over {WALK:,} random steps.", style="muted"),
            ),
        }
        caption = (
            f"The best model that sees only the last {count(n, 'step')} of the history. {ending}"
        )
        slides.append((f"Order n = {n}", caption, panels))
    areas = {"rows": [ROWS], "errors": [ERRORS], "theorem": [THEOREM]}
    grid = '"rows errors" 2.2fr "rows theorem" 1fr / 1.3fr 1fr'
    legible = max(model.order for model in models[:3] if len(model.contexts) <= 22)
    shown = scene(system, grid, areas, slides, -1 if settings.order else legible)
    return View.of(shown, order=len(models) - 1, error=number(errors[-1], 2))
