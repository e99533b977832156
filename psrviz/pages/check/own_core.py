"""Tests and histories picked by hand, and the PSR that we solve from them."""

from functools import partial

import numpy as np

from psrviz.checking.run import check
from psrviz.discovery.analytical import Discovery
from psrviz.discovery.candidates import Candidates
from psrviz.discovery.core import Core
from psrviz.discovery.verdict import conditioning_warning
from psrviz.errors import InputError, counted
from psrviz.figures.matrix import Matrix, MatrixAxis, exact
from psrviz.figures.parameters import parameters
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.words import number
from psrviz.pages.base.view import View, cell_of, window_of
from psrviz.pages.check.screens import OUR_WEIGHTS
from psrviz.pages.shared.downloads import psr_download
from psrviz.pages.shared.picked_core import own_core, read_picked
from psrviz.pages.shared.pictures import key_of_codes
from psrviz.systems.sequences import NULL, Alphabet, Seq
from psrviz.systems.system import System
from psrviz.web.scene import Answer, Content, Frame, Question, Scene
from psrviz.web.text import Node, block, button, paragraph, row, span

MOST_STEPS = 2_000
MOST_FRAMES = 100
GRID = '"z spectrum" 1fr "z weights" 1.2fr "foot foot" auto / 1.2fr 1fr'
CANDIDATES = "Click a cell to add its test and its history"
SPECTRUM, FILES, PICKING = "Singular values of your block", "Check a file", "Pick a core"

ABOUT_FILES = (
    "Have you written your own discovery? Under “Your files”, open your model if it is no "
    "built-in, and then your Z, core or PSR. See where it first goes wrong, and why.",
    "It takes JSON, .npz, or a Z as CSV. Choose an example above to try it, and download that "
    "example to see the layout.",
)
ABOUT_PICKING = (
    "A core is a set of tests whose columns span Z, with histories that tell them apart. "
    "We solve for its weights, and say if the PSR is exact."
)


def own_core_view(run: Discovery, tests: str, histories: str) -> View:
    core, system, alphabet = own_core(run, tests, histories), run.system, run.system.alphabet
    if len(alphabet.steps) > MOST_STEPS:
        raise InputError(f"This page takes at most {MOST_STEPS:,} pairs of action and observation.")
    picked = read_picked(alphabet, histories)
    matrix = _candidates(system, core.tests, core.histories)
    psr = core.psr() if 0 < core.rank == len(core.tests) else None
    panels: dict[str, Content] = {
        CANDIDATES: matrix.drawn,
        "_foot": _picked(alphabet, core.tests, picked, psr is not None),
    }
    if core.tests:
        extent = Extent.of([core.singular_values], [core.cutoff])
        panels[SPECTRUM] = spectrum(core.singular_values, extent, core.cutoff)
    else:
        panels[PICKING] = block(paragraph(ABOUT_PICKING))
    if not psr:
        panels[FILES] = block(*map(paragraph, ABOUT_FILES))
    hint = alphabet.list_hint(tests) or alphabet.list_hint(histories)
    caption = f"{_assess(core, bool(picked))} {hint}".strip()
    frames = [
        Frame(
            caption,
            panels | ({OUR_WEIGHTS: parameters(psr, step)} if psr else {}),
            f"Rank {core.rank} of {run.dimension}" if run.dimension else f"Rank {core.rank}",
            {"frame": i},
        )
        for i, step in enumerate(alphabet.steps[: MOST_FRAMES if psr else 1])
    ]
    areas = {
        "z": [CANDIDATES],
        "spectrum": [SPECTRUM, PICKING],
        "weights": [OUR_WEIGHTS, FILES],
        "foot": ["_foot"],
    }
    footnote = "Step through to see the weights of each action and observation. " if psr else ""
    scene = Scene(
        f"core {system.digest}",
        GRID,
        areas,
        frames,
        footnote=footnote + key_of_codes(system),
        source=f"{system.name}, a core picked by hand",
    )
    view = View.of(scene, partial(_answer, matrix, core.tests, core.histories), rank=core.rank)
    return view.offering(psr_download(psr, "Your core's PSR")) if psr else view


def _write(alphabet: Alphabet, sequences: tuple[Seq, ...]) -> str:
    return "; ".join(alphabet.write(sequence) or NULL for sequence in dict.fromkeys(sequences))


def _candidates(system: System, tests: tuple[Seq, ...], histories: tuple[Seq, ...]) -> Matrix:
    """What is picked, and everything one step longer, so that each click offers the next."""
    alphabet = system.alphabet
    rows = list(Candidates.around(alphabet, "back", {(), *histories}))
    rows = [rows[i] for i in np.flatnonzero(system.states_after(rows).any(axis=1))]
    columns = list(Candidates.around(alphabet, "front", {(), *tests}))[1:]
    axes = MatrixAxis.of(alphabet, rows, histories), MatrixAxis.of(alphabet, columns, tests)
    return Matrix(partial(exact, system), *axes)


def _answer(
    matrix: Matrix, tests: tuple[Seq, ...], histories: tuple[Seq, ...], question: Question
) -> Answer:
    if "cell" not in question:
        return {"panels": {CANDIDATES: window_of(matrix, question).drawn}}
    (i, j), alphabet = cell_of(matrix, question), matrix.rows.candidates.alphabet
    settings = {
        "tests": _write(alphabet, (*tests, matrix.columns.candidates[j])),
        "histories": _write(alphabet, (*histories, matrix.rows.candidates[i])),
    }
    return {"send": {"set": settings}}


def _assess(core: Core, own_histories: bool) -> str:
    if not core.tests:
        return "Pick core tests and histories: click cells of Z, or type them above."
    report = check(core.system, core_tests=core.tests, core_histories=core.histories)
    assert report.core
    histories = counted(len(core.histories), "history", "histories")
    histories += "" if own_histories else " from AD"
    text = f"{counted(len(core.tests), 'test')} and {histories} give a block of rank"
    text, finding = f"{text} {report.core.rank}", report.core.finding
    if not report.core.independent:
        why = next(slip.sentence for slip in finding.slips if slip.cause == "dependent-tests")
        return f"{text}: the tests are not independent, so there is no PSR. {why}"
    if core.rank < len(core.tests):
        return f"{text}, but in doubles it is singular, so there is no PSR."
    text += f", with condition number {number(core.condition, 2)}."
    if warning := conditioning_warning(core.condition):
        return f"{text} {warning}"
    if report.ok:
        return f"{text} That is the dimension, so the PSR that we solve from them is exact."
    return " ".join([text, "It is incomplete.", *finding.rules])


def _picked(
    alphabet: Alphabet, tests: tuple[Seq, ...], histories: tuple[Seq, ...], usable: bool
) -> Node:
    def removers(key: str, picked: tuple[Seq, ...]) -> list[Node]:
        without = (tuple(other for other in picked if other != one) for one in picked)
        buttons = [
            button(f"{alphabet.code(one)} ✕", {"set": {key: _write(alphabet, rest)}})
            for one, rest in zip(picked, without, strict=True)
        ]
        return [span(f"{key.capitalize()}:", "muted"), *buttons] if picked else []

    tracking = {"page": "track", "set": {"psr": "own"}}
    return row(
        *removers("tests", tests),
        *removers("histories", histories),
        button("Track with this PSR", tracking, "primary") if usable else None,
    )
