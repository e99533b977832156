"""The screens that play the user's PSR against the system, with the user's own weights."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from psrviz.arrays import Floats
from psrviz.checking.finding import gives, joined
from psrviz.checking.of_psr import PsrCheck
from psrviz.checking.search import EXACT
from psrviz.errors import RoundingWarning, told_apart
from psrviz.figures import bars, timeline
from psrviz.figures.heatmap import Labels, Scale, heatmap
from psrviz.figures.theme import BLUE, GREEN, Figure, restyled, with_layout
from psrviz.figures.words import after, number
from psrviz.pages.check import screens
from psrviz.pages.check.screens import LARGEST, Screen, finding_panel, marked
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq, Step
from psrviz.systems.system import System
from psrviz.web.text import paragraph

MOST_BARS, MOST_WEIGHTS = 30, 40
"""The next steps, and the rows of an update matrix, that a panel has room for."""


def psr_screens(
    system: System, found: PsrCheck, tests: tuple[Seq, ...], history: Seq
) -> Iterator[Screen]:
    """One for each time. `tests` are the user's core tests, if they gave any."""
    alphabet, weights, witness = system.alphabet, found.weights, found.finding.witness or ()
    psr = Psr(alphabet, (), (), *weights)
    beliefs, trace = system.trace(history).states, psr.trace(history)
    states = np.full((len(beliefs), psr.size), np.nan)
    states[: len(trace.states)] = trace.states.clip(-LARGEST, LARGEST)
    truth = system.next_step(beliefs).reshape(len(beliefs), -1)
    with np.errstate(all="ignore"):
        predicted = np.inner(states, weights.predict).reshape(truth.shape).clip(-LARGEST, LARGEST)
    gaps = np.abs(truth - predicted)
    failed_at = len(trace.states) if len(trace.states) < len(beliefs) else None

    last = [alphabet.steps.index(step) for step in witness[-1:]]
    interest = np.nan_to_num(gaps).max(axis=0) + 1e-3 * truth.max(axis=0)
    shown = np.union1d(np.argsort(-interest, kind="stable")[:MOST_BARS], last).astype(int)
    steps = Labels.of("test", alphabet, [(alphabet.steps[i],) for i in shown])
    next_bars = bars.with_names(bars.paired(steps.codes, BLUE, "your PSR", "true", 30), steps)
    next_bars = _spanning(next_bars, predicted[:, shown])
    belief_bars = bars.vector(system.states, beliefs[0], GREEN, span=_span(beliefs))
    # Only in the basis of the core tests does the state have a true value.
    wanted = beliefs @ system.outcomes(tests).T
    ticks = ("true p(Q | h)", wanted[0]) if tests and not found.finding.ok else None
    numbers = [str(i + 1) for i in range(psr.size)]
    entries = Labels.of("test", alphabet, tests) if tests else Labels("entry", numbers, numbers)
    state_bars = bars.vector(entries.codes, states[0], BLUE, ticks, _span(states))
    state_bars = bars.with_names(state_bars, entries)
    worst = gaps.max(axis=1)
    difference = timeline.difference(
        np.fmin(worst, np.where(np.isnan(worst), np.nan, 1)), np.zeros(len(gaps), bool), failed_at
    )
    weights_at = cache(lambda step: _weights(psr, entries, step, found.solved))
    verdict = paragraph(found.finding.where, style="muted")

    def is_fault(t: int) -> bool:
        return history[:t] == found.history_at_fault

    def caption(t: int) -> str:
        if is_fault(t):
            return marked(found.finding)
        if trace.rounded_at is not None and t >= trace.rounded_at:
            return str(RoundingWarning(trace.rounded_at))
        if failed_at is not None and t >= failed_at:
            step = alphabet.spell(history[failed_at - 1 : failed_at])
            return f"✕ Your PSR gave step {failed_at}, {step}, no probability, and cannot go on."
        when, i = after(alphabet, history[:t]), int(np.argmax(gaps[t]))
        when += f", with {joined(found.solved)} solved for from your core" if found.solved else ""
        if worst[t] <= EXACT:
            within = number(max(worst[t], 1e-16), 2)
            return f"{when}, your PSR and the system agree on every next step to within {within}."
        true, theirs = told_apart(truth[t, i], predicted[t, i])
        step, yours = alphabet.spell((alphabet.steps[i],)), gives("yours", theirs)
        return f"{when}, they differ most on {step}, of probability {true}: {yours}."

    for t in range(len(beliefs)):
        panels = {
            screens.NEXT: restyled(next_bars, {"y": predicted[t, shown]}, {"y": truth[t, shown]}),
            screens.BELIEF: bars.with_values(belief_bars, beliefs[t]),
            screens.STATE: bars.with_values(state_bars, states[t], *([wanted[t]] if ticks else [])),
            screens.GAPS: difference | {"cursor": t},
            screens.YOUR_WEIGHTS: weights_at(history[t - 1] if t else alphabet.steps[0]),
            screens.FINDING: finding_panel(found.finding, *([] if is_fault(t) else [verdict])),
        }
        yield Screen(
            f"Your PSR, step {t} of {len(history)}", caption(t), screens.THREE_ABOVE, panels
        )


def _span(values: Floats) -> tuple[float, float]:
    """With room for the number beside a negative bar."""
    finite = values[np.isfinite(values)]
    low, high = float(finite.min(initial=0)), float(finite.max(initial=1))
    return low - 0.25 * (high - low) if low < -EXACT else 0, high


def _spanning(figure: Figure, values: Floats) -> Figure:
    """With a y axis that shows how far outside [0, 1] the values go."""
    (low, high), layout = _span(values), figure["layout"]
    if low > -EXACT and high < 1 + EXACT:
        return figure
    axis = {key: value for key, value in layout["yaxis"].items() if key != "dtick"}
    reach = {"range": [max(low, -3) * 1.02, min(high, 4) * 1.02], "nticks": 5}
    return with_layout(figure, yaxis=axis | reach)


def _weights(psr: Psr, entries: Labels, step: Step, solved: tuple[str, ...]) -> Figure:
    """m and M for one step. What the user did not give is left blank."""
    k = min(psr.size, MOST_WEIGHTS)
    values = np.column_stack([psr.one_step[step][:k], psr.operators[step][:k, :k]])
    values = np.where(np.isfinite(values), values, np.nan).clip(-LARGEST, LARGEST).round(12)
    values[:, [("update" if j else "predict") in solved for j in range(k + 1)]] = np.nan
    title = f"ao = {psr.alphabet.spell((step,))}"
    title += f" (the first {k} of {psr.size})" if k < psr.size else ""
    heads = ["m_ao", *(str(j + 1) for j in range(k))]
    columns = Labels("weights", heads, ["m_ao", *(f"M_ao {j}" for j in heads[1:])], title=title)
    scale = Scale.signed(values, "Your {column} gives {row} the weight {value}")
    rows = Labels(entries.kind, entries.codes[:k], entries.names[:k], entries.lengths[:k])
    return heatmap(values, rows, columns, scale)
