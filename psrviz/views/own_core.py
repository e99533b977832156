"""The Your core page: tests and histories picked by hand, and the PSR that they give."""

from functools import partial

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.discovery.candidates import Candidates
from psrviz.discovery.core import Core
from psrviz.discovery.verdict import conditioning_warning
from psrviz.discovery.witness import DISAGREEMENT, find_witness
from psrviz.errors import InputError
from psrviz.figures.matrix import Edge, Matrix, exact
from psrviz.figures.parameters import parameters
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.player.scene import Answer, Content, Frame, Question, Scene
from psrviz.player.text import Node, button, row, span
from psrviz.systems.sequences import NULL, Alphabet, Seq
from psrviz.systems.system import System
from psrviz.views.discovery import witness_sentence
from psrviz.views.view import View, cell_of, window_of
from psrviz.views.words import count, number

MOST_PICKED = 60
MOST_STEPS = 2_000
GRID = '"z spectrum" 1fr "z weights" 1.2fr "foot foot" auto / 1.2fr 1fr'
CANDIDATES = "Click a cell to add its test and its history"


def read_list(alphabet: Alphabet, text: str) -> tuple[Seq, ...]:
    """Sequences with semicolons between them. The null history is ∅, or a dash."""
    parts = [part.strip() for part in text.split(";") if part.strip()]
    if len(parts) > MOST_PICKED:
        raise InputError(f"A core picked by hand can have at most {MOST_PICKED} of each.")
    return tuple(dict.fromkeys(() if part == "-" else alphabet.parse(part) for part in parts))


def write_list(alphabet: Alphabet, sequences: tuple[Seq, ...]) -> str:
    return "; ".join(alphabet.write(sequence) or NULL for sequence in dict.fromkeys(sequences))


def own_core(run: Discovery, tests: str, histories: str) -> Core:
    """Where no histories are given, those that AD found stand in."""
    system = run.system
    picked_tests, picked = read_list(system.alphabet, tests), read_list(system.alphabet, histories)
    if () in picked_tests:
        raise InputError("A test needs at least one step.")
    for history in picked:
        system.state_after(history)
    return Core(system, picked_tests, picked or (run.psr.histories if run.psr else ((),)))


def own_core_view(run: Discovery, tests: str, histories: str) -> View:
    core, system, alphabet = own_core(run, tests, histories), run.system, run.system.alphabet
    if len(alphabet.steps) > MOST_STEPS:
        raise InputError(f"This page takes at most {MOST_STEPS:,} pairs of action and observation.")
    picked = read_list(alphabet, histories)
    matrix = _candidates(system, core.tests, picked)
    panels: dict[str, Content] = {CANDIDATES: matrix.drawn}
    psr = core.psr() if 0 < core.rank == len(core.tests) else None
    if core.tests:
        extent = Extent.of([core.singular_values], [core.cutoff])
        panels["Singular values of your block"] = spectrum(
            core.singular_values, extent, core.cutoff
        )
    panels["_foot"] = _picked(alphabet, core.tests, picked, psr is not None)
    caption = _assess(core, run.dimension, bool(picked))
    frames = [
        Frame(
            caption,
            panels | ({"Weights": parameters(psr, step, (9, 20))} if psr else {}),
            f"Rank {core.rank}" + f" of {run.dimension}" * bool(run.dimension),
            {"frame": i},
        )
        for i, step in enumerate(alphabet.steps[: 100 if psr else 1])
    ]
    areas = {
        "z": [CANDIDATES],
        "spectrum": ["Singular values of your block"],
        "weights": ["Weights"],
        "foot": ["_foot"],
    }
    footnote = "Step through to see the weights of each action and observation. " * bool(psr)
    scene = Scene(f"core {system.digest}", GRID, areas, frames, 0, footnote + alphabet.legend())
    return View.of(scene, partial(_answer, matrix, core.tests, picked), rank=core.rank)


def _candidates(system: System, tests: tuple[Seq, ...], histories: tuple[Seq, ...]) -> Matrix:
    """What is picked, and everything one step longer, so that each click offers the next."""
    alphabet = system.alphabet
    rows = list(Candidates.around(alphabet, "back", {(), *histories}))
    rows = [rows[i] for i in np.flatnonzero(system.states_after(rows).any(axis=1))]
    columns = list(Candidates.around(alphabet, "front", {(), *tests}))[1:]
    edges = Edge.of(alphabet, rows, histories), Edge.of(alphabet, columns, tests)
    return Matrix(partial(exact, system), *edges, room=(20, 36))


def _answer(
    matrix: Matrix, tests: tuple[Seq, ...], histories: tuple[Seq, ...], question: Question
) -> Answer:
    if "cell" not in question:
        return {"panels": {CANDIDATES: window_of(matrix, question).drawn}}
    (i, j), alphabet = cell_of(matrix, question), matrix.rows.candidates.alphabet
    settings = {
        "tests": write_list(alphabet, (*tests, matrix.columns.candidates[j])),
        "histories": write_list(alphabet, (*histories, matrix.rows.candidates[i])),
    }
    return {"send": {"set": settings}}


def _assess(core: Core, dimension: int | None, own_histories: bool) -> str:
    if not core.tests:
        return "Pick core tests and histories: click cells of Z, or type them above."
    histories = count(len(core.histories), "history", "histories") + " from AD" * (
        not own_histories
    )
    block = f"{count(len(core.tests), 'test')} and {histories} give a block of rank {core.rank}"
    if core.rank < len(core.tests):
        return f"{block}: the tests are not independent over these histories, so there is no PSR."
    text = f"{block}, with condition number {number(core.condition, 2)}."
    if warning := conditioning_warning(core.condition):
        return f"{text} {warning}"
    if core.rank == dimension:
        return f"{text} That is the dimension, so this PSR is exact."
    witness = find_witness(core.system, core.psr())
    if witness.gap <= DISAGREEMENT:
        return text
    return f"{text} It is incomplete. {witness_sentence(core.system.alphabet, witness)}"


def _picked(
    alphabet: Alphabet, tests: tuple[Seq, ...], histories: tuple[Seq, ...], usable: bool
) -> Node:
    def removers(key: str, picked: tuple[Seq, ...]) -> list[Node]:
        without = (tuple(other for other in picked if other != one) for one in picked)
        buttons = [
            button(f"{alphabet.code(one)} ✕", {"set": {key: write_list(alphabet, rest)}})
            for one, rest in zip(picked, without, strict=True)
        ]
        return [span(f"{key.capitalize()}:", "muted"), *buttons] if picked else []

    tracking = {"page": "track", "set": {"psr": "own"}}
    return row(
        *removers("tests", tests),
        *removers("histories", histories),
        button("Track with this PSR", tracking, "primary") if usable else None,
    )
