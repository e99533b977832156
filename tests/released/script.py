"""A program written against the first release. It prints what it finds, as JSON.

Run on that release, it wrote `script.json` and the saved PSRs beside it. None of them may change.
"""

import json
import sys
import tempfile
from fractions import Fraction as F
from pathlib import Path

import psrviz

HEARD = "listen hear-left listen hear-left"


def described(psr, test, history):
    action, observation = psr.actions[0], psr.observations[0]
    return {
        "names": [psr.states, psr.actions, psr.observations],
        "core": [psr.core_tests, psr.core_histories],
        "initial": psr.initial.tolist(),
        "m": psr.m(test).tolist(),
        "M": psr.M(action, observation).tolist(),
        "predict": psr.predict(test, history=history),
    }


def summary(run):
    return {
        "ranks": run.ranks,
        "sizes": [[at.rows, at.columns, at.rank] for at in run.iterations],
        "largest": [float(at.singular_values[0]) for at in run.iterations],
        "sound": [bool(0 < at.cutoff < 1 <= at.condition) for at in run.iterations],
    }


def findings(folder):
    tiger = psrviz.load("tiger")
    run = psrviz.discover(tiger, extend="front", select="balanced", tolerance=None, repair=False)
    run.psr.save(folder / "tiger.json")
    short = psrviz.discover(psrviz.load("cycle-5"))
    T, O = [[[F(9, 10), F(1, 10)], [F(1, 3), F(2, 3)]]], [[[1, 0], [F(1, 4), F(3, 4)]]]
    names = {"states": ["dry", "wet"], "actions": ["wait"], "observations": ["sun", "rain"]}
    weather = psrviz.from_arrays(T, O, start=[1, 0], name="weather", **names)
    options = {"seed": 0, "cutoff": "chebyshev", "estimator": "inverse", "certainty": 0.8}
    learned = psrviz.learn(tiger, 1000, known_core=False, **options)
    learned.psr.save(folder / "learned.json")
    figures = [
        psrviz.plot_matrix(run, iteration=1),
        psrviz.plot_matrix(learned),
        psrviz.plot_spectrum(run),
        psrviz.plot_spectrum(learned, iteration=1),
        psrviz.plot_ranks(run),
        psrviz.plot_ranks(learned),
        psrviz.plot_domain(tiger, history=HEARD),
        psrviz.plot_tracking(tiger, run.psr, HEARD),
    ]
    (folder / "bad.pomdp").write_text("\nstates: a a\n")
    try:
        psrviz.load(folder / "bad.pomdp")
    except psrviz.InputError as error:
        refusal = [isinstance(error, ValueError), error.line]
    return {
        "system": [tiger.name, tiger.states, tiger.actions, tiger.observations],
        "forms": [
            tiger.predict(test, HEARD)
            for test in ("listen hear-left", "Lhl", [["listen", "hear-left"]])
        ],
        "run": summary(run) | {"dimension": run.dimension, "complete": run.complete},
        "verdict": str(run.verdict).split(".")[0],
        "psr": described(psrviz.load_psr(folder / "tiger.json"), "listen hear-left", HEARD),
        "witness": [short.complete, short.witness.sequence, short.witness.probabilities],
        "repaired": psrviz.discover(psrviz.load("cycle-5"), repair=True).ranks,
        "weather": [weather.name, weather.states, weather.predict("rain", "sun rain")],
        "dimension": psrviz.discover(weather).dimension,
        "learned": [
            learned.ranks,
            learned.stopped,
            learned.error < 0.01,
            0 < learned.resets < learned.steps,
        ],
        "types": [
            isinstance(tiger, psrviz.System),
            isinstance(run, psrviz.Discovery),
            isinstance(learned, psrviz.Learning),
            isinstance(learned.psr, psrviz.Psr),
        ],
        "figures": [type(figure).__name__ for figure in figures],
        "refusal": refusal,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(findings(Path(sys.argv[1] if sys.argv[1:] else scratch)), indent=1))
