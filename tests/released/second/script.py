"""A program written against the second release, commit 5d8166d. It prints what it finds, as JSON.

Run on that release, it wrote `script.json` and the saved PSRs beside it. None of them may change.
Of a fit or a plan, it reports only what a better method would leave the same.
"""

import inspect
import json
import sys
import tempfile
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd

import psrviz

HEARD = "listen hear-left listen hear-left"


def systems(folder):
    T, O = [[[0.9, 0.1], [0.2, 0.8]]], [[[1, 0], [0.25, 0.75]]]
    paid = psrviz.from_arrays(T, O, [1, 0], rewards=[[1, -1]], discount=0.5, name="paid")
    paid.save(folder / "paid.pomdp")
    again = psrviz.load(folder / "paid.pomdp")
    names = {"states": ["dry", "wet"], "observations": ["sun", "rain"], "name": "weather"}
    hmm = psrviz.from_hmm([1, 0], T[0], O[0], **names)
    lake = psrviz.from_gymnasium(gymnasium.make("FrozenLake-v1"), observe=lambda s: s % 4)
    tiger = psrviz.load("tiger")
    return {
        "paid": [again.rewards.tolist(), again.discount, again.predict("1", "0")],
        "hmm": [hmm.name, hmm.observations, hmm.predict("rain", "sun")],
        "lake": [len(lake.actions), lake.states[:3]],
        "predictions": np.asarray(tiger.predictions(HEARD)).tolist(),
        "likelihood": tiger.log_likelihood([[("listen", "hear-left")] * 2]),
        "runs": tiger.predict("Lhl", "(listen hear-left) ×4"),
        "frame": psrviz.discover("tiger").iterations[0].to_frame().shape,
        "warning": issubclass(psrviz.RoundingWarning, Warning),
    }


def logs(folder):
    table = pd.DataFrame(
        {"who": [1, 1, 2], "do": list("aba"), "x": [1.5, 4.0, 2.5], "r": [0, 1, 0], "t": [2, 1, 1]}
    )
    columns = {"episode": "who", "action": "do", "observation": "x", "reward": "r", "order": "t"}
    log = psrviz.read_log(table, cuts="x=3", wide=False, **columns)
    env = gymnasium.make("FrozenLake-v1")
    recorded = psrviz.record(env, 50, seed=0, policy=lambda _: 1, observe=None, reward=False)
    run = psrviz.fit(psrviz.read_log("geyser"), rank=2, seed=0, reset="auto")
    run.psr.save(folder / "fitted.psr.json")
    return {
        "log": [len(log), log.steps, log.actions, log.observations, log[0], list(log)[1]],
        "recorded": [isinstance(recorded, psrviz.Episodes), recorded.steps],
        "fit": [isinstance(run, psrviz.Fit), run.episodes, run.steps, run.psr.observations],
        "losses": [0.3 < run.log_loss < 0.9, 2 in run.losses, len(run.baselines) > 1],
        "texts": [isinstance(run.message, str), all(isinstance(n, str) for n in run.notes)],
        "iterations": len(run.ranks) == len(run.iterations),
    }


def checks(folder):
    psr = psrviz.discover("float-reset").psr
    psr.save(folder / "exact.psr.json")
    psrviz.learn("paint", 1000, seed=1).psr.save(folder / "learned.psr.json")
    update = np.array([[psr.M(a, o) for o in psr.observations] for a in psr.actions])
    predict = np.array([[psr.m([(a, o)]) for o in psr.observations] for a in psr.actions])
    wrong = psrviz.check("float-reset", core_tests=psr.core_tests, update=update.swapaxes(2, 3))
    Z = {"Z": [[0.5], [0.74]], "histories": ["", "Lhl"], "tests": ["Lhl"]}
    reports = [
        psrviz.check("float-reset", psr),
        psrviz.check("float-reset", {"initial": psr.initial, "predict": predict, "update": update}),
        psrviz.check("float-reset", core_tests=psr.core_tests[:-1]),
        psrviz.check("tiger", **Z),
        psrviz.check("tiger", **Z, tolerance=0.01),
        psrviz.check("tiger", **Z, counts=1000),
    ]
    psrviz.show(wrong).save(folder / "report.html")
    return {
        "wrong": [isinstance(wrong, psrviz.Report), bool(wrong), wrong.causes, wrong.witness],
        "reports": [[each.ok, each.causes, isinstance(each.message, str)] for each in reports],
        "shown": (folder / "report.html").stat().st_size > 10_000,
    }


def plans():
    plan = psrviz.plan("tiger", psrviz.discover("tiger").psr, discount=0.75, seed=0)
    return {
        "plan": [isinstance(plan, psrviz.Plan), plan.discount, plan.reward_is_linear],
        "returns": {key: round(plan.returns[key], 1) for key in ("belief", "psr", "given")},
        "errors": [plan.standard_errors.keys() == plan.returns.keys(), plan.own_estimate],
    }


def signatures():
    """The parameters of each public function, with whether each is given by keyword only."""
    functions = (getattr(psrviz, name) for name in psrviz.__all__)
    return {
        function.__name__: {
            name: parameter.kind == parameter.KEYWORD_ONLY
            for name, parameter in inspect.signature(function).parameters.items()
        }
        for function in functions
        if inspect.isfunction(function)
    }


def findings(folder):
    return systems(folder) | logs(folder) | checks(folder) | plans()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(findings(Path(sys.argv[1] if sys.argv[1:] else scratch)), indent=1))
