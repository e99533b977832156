"""A linear PSR regenerates D; with a core test missing, it cannot."""

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.discovery.core import Core
from psrviz.errors import InputError
from psrviz.figures.heatmap import Lines, Scale, heatmap
from psrviz.figures.matrix import MOST_LINES
from psrviz.player.text import block, node, paragraph, strong, subscripted
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.theory.dynamics import longest_length, sequences
from psrviz.views.settings import Settings
from psrviz.views.theory.common import Slide, exact_psr, scene
from psrviz.views.view import View
from psrviz.views.words import count, number, probability

MAX_TEST = 10
BROKEN = 1e-9
MADE, WRONG, WEIGHTS, PRODUCT = "D from the PSR", "Its errors", "Weights so far", "The product"


def view(run: Discovery, settings: Settings) -> View:
    system, psr, alphabet = run.system, exact_psr(run), run.system.alphabet
    if settings.drop > psr.size or (settings.drop and psr.size == 1):
        raise InputError(f"There is no test {settings.drop} to spare: the core has {psr.size}.")
    if settings.drop:
        kept = psr.tests[: settings.drop - 1] + psr.tests[settings.drop :]
        psr = Core(system, kept, psr.histories).psr()
    test = alphabet.parse(settings.test) or _example(exact_psr(run))
    if len(test) > MAX_TEST:
        raise InputError(f"A test of {len(test)} steps is past this page's limit of {MAX_TEST}.")
    histories, tests = sequences(system, max(1, longest_length(alphabet, 24)), MOST_LINES)
    # The core and its extensions are where a missing test is sure to show.
    histories = sorted({*histories, *exact_psr(run).histories}, key=lambda s: (len(s), s))
    tests = sorted({*tests, *exact_psr(run).tests}, key=lambda s: (len(s), s))
    made = psr.matrix(histories, tests)
    errors = made - system.matrix(histories, tests)
    broken = int(np.count_nonzero(np.abs(errors) > BROKEN))
    if settings.drop:
        caption = (
            f"With one core test taken away, {broken:,} of {errors.size:,} entries are wrong, by "
            f"up to {number(np.abs(errors).max(), 2)}: {count(psr.size, 'test')} cannot give a "
            f"matrix of rank {psr.size + 1} (Lemma 5)."
        )
    else:
        caption = (
            f"From {count(psr.size, 'core test')}, the PSR regenerates all {errors.size:,} "
            f"entries of D to within {number(max(np.abs(errors).max(), 1e-16), 1)} (Lemma 4). "
            "Step through to build one test's weights, then take a core test away."
        )
    lines = Lines.of("history", alphabet, histories), Lines.of("test", alphabet, tests)
    off = Scale.signed(np.append(errors, 1e-3), "P({column} | {row}) is off by {value}")
    fixed = {
        MADE: heatmap(made, *lines, room=(16, 26)),
        WRONG: heatmap(errors, *lines, off, (16, 26)),
    }
    suffixes = [test[i:] for i in reversed(range(len(test)))]
    weights = psr.outcomes(suffixes).round(12)
    scale = Scale.signed(weights, "In the weights of {row}, core test {column} has {value}", 3)
    slides: list[Slide] = []
    for i, suffix in enumerate(suffixes):
        codes = [alphabet.code((step,)) for step in suffix]
        factors = [*(subscripted("M", code) for code in codes[:-1]), subscripted("m", codes[-1])]
        known = np.where(np.arange(len(suffixes))[:, None] <= i, weights, np.nan)
        axes = Lines.of("suffix", alphabet, suffixes), Lines.of("core test", alphabet, psr.tests)
        panels = {
            WEIGHTS: heatmap(known, *axes, scale, (10, 16)),
            PRODUCT: block(
                node("div", "formula", subscripted("m", "t"), " = ", *factors),
                paragraph(
                    f"For t = {alphabet.code(suffix, 40)}, p(Q|∅) · m is ",
                    strong(probability(psr.start @ weights[i]), "psr"),
                    "; the system gives ",
                    strong(probability(system.start @ system.outcome(suffix)), "system"),
                    ".",
                ),
            ),
        }
        slides.append((f"Factor {i + 1} of {len(test)}", caption, fixed | panels))
    areas = {"made": [MADE], "wrong": [WRONG], "weights": [WEIGHTS], "product": [PRODUCT]}
    grid = '"made wrong weights" 2fr "made wrong product" 1fr / 1fr 1fr 1.1fr'
    return View.of(scene(system, grid, areas, slides, -1), rank=psr.size, broken=broken)


def _example(psr: Psr) -> Seq:
    """The likeliest one-step extension of the longest core test."""
    longest = max(psr.tests, key=len)[1 - MAX_TEST :]
    extensions = [(step, *longest) for step in psr.alphabet.steps]
    return extensions[int((psr.outcomes(extensions) @ psr.start).round(9).argmax())]
