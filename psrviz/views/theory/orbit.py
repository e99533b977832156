"""Where a system's state can go, and the negative parameters that let a PSR go further."""

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.figures import timeline
from psrviz.figures.cloud import cloud, plane, with_path
from psrviz.figures.heatmap import Lines, Scale, heatmap
from psrviz.figures.theme import BLUE, GREEN
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.tracking import track
from psrviz.theory.basis import in_another_basis, negative_trace
from psrviz.views.settings import Settings
from psrviz.views.theory.common import Slide, exact_psr, scene, walk
from psrviz.views.view import View
from psrviz.views.words import number

PLAYED, REACHED, TRAIL = 60, 600, 7
VECTORS, CHANCE = "Prediction vectors", "A prediction over time"


def view(run: Discovery, settings: Settings) -> View:
    system, psr, alphabet = run.system, exact_psr(run), run.system.alphabet
    proof = negative_trace(psr)
    turning = proof and not isinstance(system, Pomdp)
    history = (proof[0],) * PLAYED if proof and turning else walk(system, settings, REACHED)
    followed = track(system, psr, history)
    chances = followed.next_steps()[1][: PLAYED + 1]
    step = proof[0] if proof else alphabet.steps[int(chances.std(axis=0).round(9).argmax())]
    code = alphabet.code((step,))
    distinct = len(np.unique(followed.predictions.round(9) + 0, axis=0))
    if proof:
        caption = (
            f"Each {code} turns the state: {len(history)} steps reach {distinct} different states. "
            if turning
            else ""
        ) + (
            f"The trace of M^{proof[1]} is {number(proof[2], 3)} in every basis, so no change of "
            "basis removes the negative parameters. Change the seed to try one."
        )
    else:
        caption = (
            f"A random walk of {len(history)} steps reaches {distinct} different states. The "
            "prediction vectors are a linear image of the beliefs. Each cloud is drawn along its "
            "own two main directions."
        )
    operator = (
        in_another_basis(psr.operators[step], settings.seed)
        if settings.seed
        else psr.operators[step]
    )
    names = (
        [f"w{i + 1}" for i in range(psr.size)]
        if settings.seed
        else list(map(alphabet.code, psr.tests))
    )
    scale = Scale.signed(operator, "From {row} to {column}: {value}")
    matrix = heatmap(
        operator, Lines("from", names, names), Lines("to", names, names), scale, (8, 16)
    )
    over_time = timeline.lines({f"P({code} | h)": chances[:, step[0], step[1]]}, range=[0, 1])
    own = "Beliefs" if isinstance(system, Pomdp) else "The system's own states"
    parameters = f"M for {code}{' in a random basis' * bool(settings.seed)}; negative is orange"
    points = {own: plane(followed.beliefs), VECTORS: plane(np.nan_to_num(followed.predictions))}
    clouds = {own: cloud(points[own], GREEN), VECTORS: cloud(points[VECTORS], BLUE)}
    slides: list[Slide] = [
        (
            f"Step {t} of {PLAYED}",
            caption,
            {
                name: with_path(clouds[name], points[name][max(0, t - TRAIL) : t + 1])
                for name in clouds
            }
            | {CHANCE: over_time | {"cursor": t}, parameters: matrix},
        )
        for t in range(PLAYED + 1)
    ]
    areas = {"own": [own], "vectors": [VECTORS], "m": [parameters], "time": [CHANCE]}
    grid = '"own vectors m" 1.6fr "time time time" 1fr / 1fr 1fr 1fr'
    return View.of(scene(system, grid, areas, slides, TRAIL, 5), distinct=distinct, rank=psr.size)
