"""Where a system's state can go, and the negative parameters that let a PSR go further."""

from dataclasses import dataclass

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.errors import counted
from psrviz.figures import timeline
from psrviz.figures.cloud import cloud, plane, with_path
from psrviz.figures.heatmap import Labels, Scale, heatmap
from psrviz.figures.theme import BLUE, GREEN, Figure
from psrviz.figures.words import number
from psrviz.options import Options, random_seed
from psrviz.pages.base.view import View
from psrviz.pages.shared.downloads import psr_download
from psrviz.pages.theory.common import Slide, exact_psr, scene, walk
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq, Step
from psrviz.systems.system import System
from psrviz.theory.basis import in_another_basis, negative_trace

PLAYED, REACHED, TRAIL = 60, 600, 7
VECTORS, OVER_TIME = "Prediction vectors", "A prediction over time"


@dataclass(frozen=True)
class OrbitOptions(Options):
    seed: int = random_seed("Picks the walk and, above 0, a random basis for the parameters.")


def view(run: Discovery, options: OrbitOptions) -> View:
    system, psr, alphabet = run.system, exact_psr(run), run.system.alphabet
    proof, is_pomdp = negative_trace(psr), isinstance(system, Pomdp)
    repeated = _repeated(system, proof[0]) if proof and not is_pomdp else ()
    history = repeated or walk(system, options.seed, REACHED)
    states = np.array(list(system.follow(history)))
    predictions = states @ system.outcomes(psr.tests).T
    next_steps = system.next_step(states[: PLAYED + 1])
    step = proof[0] if proof else alphabet.steps[int(next_steps.std(axis=0).round(9).argmax())]
    code = alphabet.code((step,))
    distinct = len(np.unique(predictions.round(9) + 0, axis=0))
    taken = (
        f"Seeing “{code}” {PLAYED} times over" if repeated else f"A random walk of {REACHED} steps"
    )
    sentences = [f"{taken} visits {counted(distinct, 'different prediction vector')}."]
    if proof:
        sentences.append(
            f"The trace of M^{proof[1]} is {number(proof[2], 3)} in every basis, so no change of "
            "basis removes the negative parameters. Change the seed to try one."
        )
    if is_pomdp:
        sentences.append(f"{system.name} is a POMDP; probability-clock is a system that is none.")
    own = "Beliefs" if is_pomdp else "The system's own states"
    parameters = f"M for {code}{' in a random basis' if options.seed else ''}; negative is orange"
    points = {own: plane(states), VECTORS: plane(predictions)}
    clouds = {own: cloud(points[own], GREEN), VECTORS: cloud(points[VECTORS], BLUE)}
    series = {f"P({code} | h)": next_steps[:, *step]}
    over_time = timeline.lines(series, title="probability", range=[-0.05, 1.05])
    over_time["layout"]["margin"]["l"] = 66
    matrix = _parameters(psr, step, options.seed)
    slides: list[Slide] = [
        (
            f"Step {t} of {PLAYED}",
            " ".join(sentences),
            {
                name: with_path(clouds[name], points[name][max(0, t - TRAIL) : t + 1])
                for name in clouds
            }
            | {OVER_TIME: over_time | {"cursor": t}, parameters: matrix},
        )
        for t in range(PLAYED + 1)
    ]
    areas = {"own": [own], "vectors": [VECTORS], "m": [parameters], "time": [OVER_TIME]}
    grid = '"own vectors m" 1.6fr "time time m" 1fr / 1fr 1fr 1.2fr'
    return View.of(
        scene(system, grid, areas, slides, TRAIL, 5), distinct=distinct, rank=psr.size
    ).offering(psr_download(psr, "The PSR"))


def _repeated(system: System, step: Step) -> Seq:
    """One step again and again, or nothing if that cannot happen."""
    history = (step,) * PLAYED
    return history if system.states_after([history]).any() else ()


def _parameters(psr: Psr, step: Step, seed: int) -> Figure:
    operator, names = psr.operators[step], list(map(psr.alphabet.code, psr.tests))
    if seed:
        operator, names = in_another_basis(operator, seed), [f"w{i + 1}" for i in range(psr.size)]
    scale = Scale.signed(operator, "From {row} to {column}: {value}")
    return heatmap(operator, Labels("from", names, names), Labels("to", names, names), scale)
