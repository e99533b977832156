"""Drag one of the model's probabilities, and watch Z, its singular values and its rank follow."""

from dataclasses import replace
from functools import partial

import numpy as np

from psrviz.arrays import Floats, Ints, rounding_level
from psrviz.discovery.analytical import Discovery
from psrviz.discovery.loop import Iteration
from psrviz.figures.geometry import Geometry
from psrviz.figures.heatmap import Labels, heatmap
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.transitions import MOST_STATES, transitions
from psrviz.figures.words import number
from psrviz.pages.base.view import Download, Place
from psrviz.pages.shared.downloads import z_csv
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.slider import at_value, slider_of
from psrviz.web.scene import Frame, varied
from psrviz.web.text import row, slider

STEP = "drag"
MODEL, MATRIX, SPECTRUM, BELIEFS = "Model", "Its Z", "Its singular values", "Its beliefs"
AREAS = {"drag": ["_drag"], "model": [MODEL], "varied": [BELIEFS, MATRIX], "sinking": [SPECTRUM]}
GRID = '"drag drag drag" auto "varied sinking model" 1fr / 1.6fr 0.75fr 1fr'

MOST_CELLS, MOST_DRAWN = 20_000, 8
POINTS = 8_000
"""The beliefs that are drawn at each stop of the slider."""

LOWEST = -5
"""The foot of the spectrum's axis, as a power of ten."""


def what_if_frames(run: Discovery, last: Frame) -> list[Frame]:
    """The chapter after `last`, if the model names a probability to vary and is small."""
    system, varying, at = run.system, slider_of(run.system), _iteration(run)
    if not varying or system.size > MOST_STATES or at.rows * at.columns > MOST_CELLS:
        return []
    stops = varying.stops
    opening = stops.index(varying.value)
    models = [at_value(system, value) for value in stops]
    matrices = [model.matrix(at.histories, at.tests) for model in models]
    spectra = [np.linalg.svd(z, compute_uv=False).astype(float) for z in matrices]
    cutoffs = [rounding_level(values[0], at.rows, at.columns) for values in spectra]
    extent = Extent(at.rank + 2, LOWEST, float(np.log10(max(s[0] for s in spectra))) + 0.7)

    rows, columns = (_most_moved(matrices, axis) for axis in (1, 0))
    labels = (
        Labels.of("history", system.alphabet, list(at.histories.subset(rows))),
        Labels.of("test", system.alphabet, list(at.tests.subset(columns))),
    )
    action = _varied_action(models[0], models[-1])
    panels = {
        MODEL: [transitions(model, action) for model in models],
        MATRIX: [heatmap(_possible(z)[np.ix_(rows, columns)], *labels) for z in matrices],
        SPECTRUM: [
            spectrum(values, extent, cutoff, cutoff_name="")
            for values, cutoff in zip(spectra, cutoffs, strict=True)
        ],
    }
    if system.size == 3 and run.psr:  # the whole simplex can be drawn
        panels[BELIEFS] = [Geometry.of(m, run.psr, POINTS).figure(sides=[0]) for m in models]
    captions = [
        f"{varying.label} is {value:g}. {_rank(values[values > cutoff], at.rows, at.columns)}"
        for value, values, cutoff in zip(stops, spectra, cutoffs, strict=True)
    ]
    control = row(slider(STEP, varying.label, [f"{value:g}" for value in stops], opening))
    frame = replace(
        last,
        caption=varied(STEP, captions, opening),
        panels={name: varied(STEP, each, opening) for name, each in panels.items()}
        | {"_drag": control},
        heading="Drag a number",
        place={**last.place, "step": STEP},
        chapter=last.chapter + 1,
        step="",
        grid=GRID,
    )
    return [frame]


def with_dragged_z(download: Download, run: Discovery) -> Download:
    """The download of Z, which in this chapter gives the Z at the slider's value."""
    return replace(download, make=partial(_z_on_show, download, run))


def _z_on_show(download: Download, run: Discovery, place: Place) -> str | bytes:
    if place.get("step") != STEP or not (varying := slider_of(run.system)):
        return download.make(place)
    stops = {f"{STEP}:{i}": value for i, value in enumerate(varying.stops)}
    moved = (stops[each] for each in place.get("slide", "").split(",") if each in stops)
    model, at = at_value(run.system, next(moved, varying.value)), _iteration(run)
    z = _possible(model.matrix(at.histories, at.tests))
    return z_csv(model.alphabet, at.histories, at.tests, z)


def _iteration(run: Discovery) -> Iteration:
    """The first whose Z has the run's full rank."""
    return max(run.iterations, key=lambda iteration: iteration.rank)


def _rank(values: Floats, rows: int, columns: int) -> str:
    return (
        f"The Z of these {rows} histories and {columns} tests has rank {len(values)}, and the "
        f"smallest singular value that counts is {number(values[-1], 2)}."
    )


def _most_moved(matrices: list[Floats], axis: int) -> Ints:
    """The rows or columns to draw: all of a small Z, and otherwise those that change most."""
    movement = np.ptp(matrices, axis=0).sum(axis=axis).round(9)
    return np.sort(np.argsort(-movement, kind="stable")[:MOST_DRAWN])


def _possible(z: Floats) -> Floats:
    """Z with no entries for a history that has become impossible."""
    return np.where(z.any(axis=1, keepdims=True), z, np.nan)


def _varied_action(one: Pomdp, other: Pomdp) -> int:
    return int(np.abs(one.one_step - other.one_step).max(axis=(1, 2)).argmax())
