"""A linear PSR regenerates Z; with a core test missing, it cannot."""

from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats
from psrviz.discovery.analytical import Discovery
from psrviz.discovery.core import Core
from psrviz.errors import InputError, counted
from psrviz.figures.heatmap import Labels, Scale, heatmap
from psrviz.figures.words import number, probability
from psrviz.options import Options, text, whole
from psrviz.pages.base.view import View
from psrviz.pages.shared.downloads import psr_download
from psrviz.pages.theory.common import ROUNDING, Slide, agreement, exact_psr, scene, typed_test
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.theory.dynamics import corner
from psrviz.web.text import Node, block, node, paragraph, strong, subscripted

MAX_TEST, LINES = 10, 16
MADE, WRONG, WEIGHTS, PRODUCT = "Z from the PSR", "Its errors", "Weights so far", "The product"

VISIBLE = 0.005
"""An error that is no larger is printed as 0, and has next to no colour."""


@dataclass(frozen=True)
class LinearOptions(Options):
    test: str = text("Type a test: a o a o", "The test whose weights are built.")
    drop: int = whole(
        0, 0, 10_000, "Take away test", "The core test to take away, from 1; 0 for none."
    )


def _shown_psr(run: Discovery, options: LinearOptions) -> Psr:
    """The run's PSR, or the nearest one without the test that is dropped."""
    psr, drop = exact_psr(run), options.drop
    if drop > psr.size or (drop and psr.size == 1):
        raise InputError(f"There is no test {drop} to spare: the core has {psr.size}.")
    if not drop:
        return psr
    return Core(run.system, psr.tests[: drop - 1] + psr.tests[drop:], psr.histories).psr()


def view(run: Discovery, options: LinearOptions) -> View:
    system, whole_psr, psr = run.system, exact_psr(run), _shown_psr(run, options)
    alphabet = system.alphabet
    test = typed_test(system, options.test, MAX_TEST) or _example(whole_psr)
    # A missing test is sure to show in the core block.
    histories, tests = (
        sorted({*core, *short[: max(1, LINES - len(core))]}, key=lambda s: (len(s), s))
        for core, short in zip(
            (whole_psr.histories, whole_psr.tests), corner(system, 2 * LINES), strict=True
        )
    )
    made = psr.matrix(histories, tests)
    errors = made - system.matrix(histories, tests)
    broken = int(np.count_nonzero(np.abs(errors).round(12) > VISIBLE))
    lines = Labels.of("history", alphabet, histories), Labels.of("test", alphabet, tests)
    given = Scale(sentence="After {row}, the PSR gives {column} {value}")
    off = Scale.signed(np.append(errors, 1e-3), "P({column} | {row}) is off by {value}")
    fixed = {
        MADE: heatmap(made, *lines, given),
        WRONG: heatmap(errors, *lines, off),
    }
    suffixes = [test[i:] for i in reversed(range(len(test)))]
    weights = psr.outcomes(suffixes).round(12)
    scale = Scale.signed(weights, "In the weights of {row}, core test {column} has {value}", 3)
    axes = Labels.of("suffix", alphabet, suffixes), Labels.of("core test", alphabet, psr.tests)
    dropped = alphabet.code(whole_psr.tests[options.drop - 1]) if options.drop else ""
    caption = _caption(psr, errors, broken, dropped)
    slides: list[Slide] = []
    for i, suffix in enumerate(suffixes):
        known = np.where(np.arange(len(suffixes))[:, None] <= i, weights, np.nan)
        panels = {
            WEIGHTS: heatmap(known, *axes, scale),
            PRODUCT: _product(system, suffix, float(psr.start @ weights[i])),
        }
        slides.append((f"Factor {i + 1} of {len(test)}", caption, fixed | panels))
    areas = {"made": [MADE], "wrong": [WRONG], "weights": [WEIGHTS], "product": [PRODUCT]}
    grid = '"made wrong weights" 1.5fr "made wrong product" 1fr / 1fr 1fr 1.1fr'
    shown = View.of(scene(system, grid, areas, slides, -1), rank=psr.size, broken=broken)
    name = f"The PSR without core test {options.drop}" if options.drop else "The PSR"
    return shown.offering(psr_download(psr, name))


def _caption(psr: Psr, errors: Floats, broken: int, dropped: str) -> str:
    tests, worst = counted(psr.size, "core test"), float(np.abs(errors).max())
    inexact = int(np.count_nonzero(np.abs(errors) > ROUNDING))
    if not dropped and inexact:
        return (
            f"In exact arithmetic, {tests} would regenerate Z. In doubles, rounding has spoiled "
            f"{inexact:,} of the {errors.size:,} entries on show, the worst by {number(worst, 2)}."
        )
    if not dropped:
        return (
            f"From {tests}, the PSR regenerates all {errors.size:,} entries on show: it and the "
            f"system {agreement(worst)}. Step through to build one test's weights."
        )
    if broken:
        smaller = f", and {inexact - broken:,} by less" if inexact > broken else ""
        found = f"{broken:,} of {errors.size:,} entries are off by more than {VISIBLE}{smaller}"
    elif inexact:
        found = f"{inexact:,} of {errors.size:,} entries are off, though all by under {VISIBLE}"
    else:
        found = "no entry on show is off by more than rounding, though the PSR cannot be exact"
    return (
        f"Without the core test {dropped}, {found}. The worst is off by {number(worst, 2)}: "
        f"{counted(psr.size, 'test')} cannot give a matrix of rank {psr.size + 1}."
    )


def _product(system: System, test: Seq, predicted: float) -> Node:
    *first, last = (system.alphabet.code((step,)) for step in test)
    factors = [*(subscripted("M", code) for code in first), subscripted("m", last)]
    predicted = round(predicted, 10)
    return block(
        node("div", "formula", subscripted("m", "t"), " = ", *factors),
        paragraph(
            f"For t = {system.alphabet.code(test, 40)}, p(Q|∅) · m is ",
            strong(number(predicted), "psr"),
            None if 0 <= predicted <= 1 else ", which is no probability",
            "; the system gives ",
            strong(probability(system.start @ system.outcome(test)), "system"),
            ".",
        ),
    )


def _example(psr: Psr) -> Seq:
    """The likeliest one-step extension of the longest core test."""
    longest = max(psr.tests, key=len)[1 - MAX_TEST :]
    extensions = [(step, *longest) for step in psr.alphabet.steps]
    return extensions[int((psr.outcomes(extensions) @ psr.start).round(9).argmax())]
