"""Functions to discover: a model behind a function, two trained networks, and an urn."""

import json

import numpy as np
import pytest

import psrviz
from benchmarks.harness import MODELS

NETWORKS = MODELS.parent / "networks"
needs_networks = pytest.mark.skipif(not NETWORKS.is_dir(), reason="the networks are not here")


def hidden(name, asked=None, dtype=float):
    """A built-in as a function, by the forward algorithm. It fails on an impossible history."""
    model = psrviz.load(name)
    steps = dict(
        zip(
            map(tuple, model.alphabet.pairs(model.alphabet.steps)),
            model.alphabet.steps,
            strict=True,
        )
    )
    states = {(): model.start}

    def predict(history):
        if asked is not None:
            asked.append(history)
        if history:
            joint = states[history[:-1]] @ model.operators[steps[history[-1]]]
            states[history] = joint / (joint @ model.closing)
        return (model.one_step @ states[history]).astype(dtype)

    return psrviz.from_function(predict, model.observations, model.actions, name=name)


def network(name):
    text = (NETWORKS / f"{name}.json").read_text()
    h0, W, E, V, c = (np.array(json.loads(text)[key]) for key in ("h0", "W", "E", "V", "c"))

    def predict(history):
        h = h0
        for symbol in history:
            h = np.tanh(h @ W + E[int(symbol)])
        odds = np.exp(h @ V + c)
        return odds / odds.sum()

    return psrviz.from_function(predict, range(len(c)), name=name)


def urn(history):
    ones = (history.count("1") + 1) / (len(history) + 2)
    return [1 - ones, ones]
