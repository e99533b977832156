"""The Compare page: two runs of AD, iteration by iteration."""

from dataclasses import replace

from psrviz.discovery.analytical import Discovery, DiscoveryOptions, first_difference
from psrviz.errors import InputError
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.player.scene import Content, Frame, Scene
from psrviz.views.discovery import ALL, Analytical, verdict_row
from psrviz.views.view import View
from psrviz.views.words import listing

GRID = '"z0 z1" 2fr "spectrum0 spectrum1" 1fr "foot0 foot1" auto / 1fr 1fr'


def comparison_view(one: Discovery, other: Discovery) -> View:
    runs = one, other
    if not (one.iterations and other.iterations):
        raise InputError(str(one.verdict))
    alphabet, every = one.system.alphabet, one.iterations + other.iterations
    extent = Extent.of_run(every)
    first, what = first_difference(one, other) or (None, "")
    finding = (
        f"The runs first differ at iteration {first}, in {what}." if first else "They never differ."
    )
    titles = [f"{side}: {_describe(run.options)}" for side, run in zip("AB", runs, strict=True)]
    total = max(len(run.iterations) for run in runs)

    def frame(number: int) -> Frame:
        panels: dict[str, Content] = {}
        states = []
        for i, run in enumerate(runs):
            at = run.iterations[:number][-1]
            matrix = Analytical.of(run).matrix(at, ALL)
            assert matrix
            panels[titles[i]] = replace(matrix, room=(9, 30), selectable=False).drawn
            panels[f"_spectrum {'AB'[i]}"] = spectrum(at.singular_values, extent, at.cutoff)
            panels[f"_verdict {'AB'[i]}"] = verdict_row(run, buttons=False)
            state = "has rank" if at.number == number else "stopped at rank"
            states.append(f"{'AB'[i]} {state} {at.rank} ({listing(alphabet, at.core_tests, 5)})")
        mark = " · first difference" * (number == first)
        heading = f"Iteration {number} of {total}{mark}"
        return Frame(
            f"{finding} Here {' and '.join(states)}.",
            panels,
            heading,
            {"iteration": number},
            number,
        )

    areas: dict[str, list[str]] = {}
    for i, side in enumerate("AB"):
        areas |= {
            f"z{i}": [titles[i]],
            f"spectrum{i}": [f"_spectrum {side}"],
            f"foot{i}": [f"_verdict {side}"],
        }
    frames = [frame(number) for number in range(1, total + 1)]
    subject = f"compare {one.system.digest} {titles}"
    scene = Scene(subject, GRID, areas, frames, (first or 1) - 1, alphabet.legend())
    return View.of(scene, first_difference=first, rank=one.ranks[-1], rank_b=other.ranks[-1])


def _describe(options: DiscoveryOptions) -> str:
    cutoff = "default" if options.tolerance is None else f"{options.tolerance:g} × σ1"
    return f"tests grow at the {options.extend} · {options.select} · cutoff {cutoff}"
