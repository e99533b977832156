"""The panels of Tracking. Each is one fixed figure, which is given the vectors of one time."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.figures import bars, timeline
from psrviz.figures.domain import maze, with_belief
from psrviz.figures.heatmap import Labels, Scale, heatmap
from psrviz.figures.parameters import parameters
from psrviz.figures.theme import BLUE, GREEN, PURPLES, Figure, label, restyled
from psrviz.pages.shared.pictures import graphs_by_action, pictures
from psrviz.pages.tracking.reachable import Reachable
from psrviz.pages.tracking.updates import updates
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.sequences import Seq, Step
from psrviz.systems.system import System
from psrviz.systems.tracking import Track
from psrviz.web.scene import Content

LINK = "× U(Q) ="

MOST_SHOWN = 120
"""States or tests in U(Q), and steps among the next observations."""

MOST_WEIGHTS = 100_000
"""In the Parameters panels of one history. Steps that come later have none."""


@dataclass(frozen=True)
class TrackingPanels:
    """Everything that is drawn of one track."""

    followed: Track
    vector_name: str
    test: Seq = ()
    _parameters: dict[Step, Figure] = field(default_factory=dict)

    def at(self, time: int) -> dict[str, Content | None]:
        """The panels at one time."""
        followed, history = self.followed, self.followed.history
        belief, prediction = _rounded(followed.beliefs[time]), _rounded(followed.predictions[time])
        step = history[time - 1] if time else followed.system.alphabet.steps[0]
        truth, predicted = (
            _rounded(values[time, self.likely_steps]) for values in self._next_steps
        )
        return {
            **self._fixed,
            **{name: with_belief(each, belief) for name, each in self._states(step[0]).items()},
            self.state_name: bars.with_values(self._belief_bars, belief),
            self.vector_name: bars.with_probabilities(
                self._prediction_bars,
                prediction,
                _rounded(followed.beliefs[time] @ self.reachable.outcomes),
            ),
            "Geometry": self.reachable.figure(belief, prediction),
            "Over time": self._over_time | {"cursor": time},
            "Updates": updates(followed, time, self._letter),
            "Parameters": self._weights(step),
            "Next observation": restyled(self._next_bars, {"y": predicted}, {"y": truth}),
            "Difference": self._difference | {"cursor": time},
            "Forecast": self._forecast(belief) if self.test else None,
        }

    @property
    def state_name(self) -> str:
        """The name of the panel with the system's own state."""
        return "Belief b(h)" if self._letter == "b" else "Own state w(h)"

    @cached_property
    def gaps(self) -> Floats:
        """The largest difference between the system and the PSR on the next step, by time."""
        truth, predicted = self._next_steps
        return np.abs(truth - predicted).max(axis=1)

    @cached_property
    def reachable(self) -> Reachable:
        """The geometry of the system's states and the PSR's."""
        return Reachable(self.followed.system, self.followed.psr, self.followed.beliefs)

    @property
    def _letter(self) -> str:
        return "b" if isinstance(self.followed.system, Pomdp) else "w"

    @cached_property
    def _next_steps(self) -> list[Floats]:
        return [steps.reshape(len(steps), -1) for steps in self.followed.next_steps()]

    @cached_property
    def likely_steps(self) -> Ints:
        """The steps that some state allows, or that the PSR expects at some time."""
        allowed = np.abs(self.followed.system.one_step).max(axis=2).ravel()
        chances = np.fmax(allowed, np.fmax.reduce(self._next_steps[1]))
        return np.sort(
            np.argsort(-chances, kind="stable")[: min(MOST_SHOWN, np.sum(chances > 1e-9))]
        )

    @cached_property
    def _pictures(self) -> dict[str, Content]:
        return pictures(self.followed.system)

    @cached_property
    def _graphs(self) -> list[Figure]:
        system = self.followed.system
        return graphs_by_action(system) if isinstance(system, Pomdp) else []

    @cached_property
    def _fixed(self) -> dict[str, Content | None]:
        """Graph follows the last action, so Model is there for looking at any other."""
        model = self._pictures["Graph"] if len(self._graphs) > 1 else None
        return {"Model": model, "About": self._pictures["About"], LINK: self._link()}

    def _states(self, action: int) -> dict[str, Figure]:
        """The pictures that a belief is drawn on."""
        graph = {"Graph": self._graphs[action % len(self._graphs)]} if self._graphs else {}
        return self._map | graph

    @cached_property
    def _map(self) -> dict[str, Figure]:
        system = self.followed.system
        return {"Map": maze(system)} if isinstance(system, Pomdp) and system.map else {}

    @cached_property
    def _belief_bars(self) -> Figure:
        states, beliefs = self.followed.system.states, self.followed.beliefs
        span = min(0, beliefs.min()), max(1, beliefs.max())
        labels = Labels("state", states, states)
        return bars.with_names(bars.vector(states, beliefs[0], GREEN, span=span), labels)

    @cached_property
    def _prediction_bars(self) -> Figure:
        psr = self.followed.psr
        labels = Labels.of("core test", psr.alphabet, psr.tests)
        marks = f"ticks: from the {'belief' if self._letter == 'b' else 'system'}"
        return bars.with_names(
            bars.vector(labels.codes, psr.start, BLUE, (marks, psr.start)), labels
        )

    @cached_property
    def _next_bars(self) -> Figure:
        alphabet = self.followed.system.alphabet
        steps = [(alphabet.steps[i],) for i in self.likely_steps]
        labels = Labels.of("step", alphabet, steps)
        drawn = bars.paired(
            labels.codes, BLUE, "PSR", "belief" if self._letter == "b" else "system", MOST_SHOWN
        )
        return bars.with_names(drawn, labels)

    @cached_property
    def _over_time(self) -> Figure:
        return timeline.states_over_time(self.followed)

    @cached_property
    def _difference(self) -> Figure:
        followed = self.followed
        return timeline.difference(self.gaps, followed.clipped, followed.failed_at)

    @cached_property
    def _forecast_bars(self) -> Figure:
        return forecast_bars(self.followed.system, self.test[0][0])

    def _forecast(self, belief: Floats) -> Figure:
        chances = self.followed.system.next_step(belief)[self.test[0][0]]
        return bars.with_probabilities(self._forecast_bars, chances)

    def _weights(self, step: Step) -> Figure | None:
        psr, known = self.followed.psr, self._parameters
        if step not in known and len(known) * min(psr.size, 40) ** 2 <= MOST_WEIGHTS:
            known[step] = parameters(psr, step)
        return known.get(step)

    def _link(self) -> Figure:
        """U(Q), with its rows level with the belief's bars."""
        system, psr = self.followed.system, self.followed.psr
        states = system.states[:MOST_SHOWN]
        tests = Labels.of("core test", psr.alphabet, psr.tests[:MOST_SHOWN])
        scale = Scale(PURPLES, sentence="From {row}, the test {column} has probability {value}")
        outcomes = self.reachable.outcomes[:MOST_SHOWN, :MOST_SHOWN]
        if not isinstance(system, Pomdp):
            scale = Scale.signed(outcomes, "The test {column} gives {row} the weight {value}")
        drawn = heatmap(outcomes, Labels("state", states, states), tests, scale)
        layout = drawn["layout"]
        layout["xaxis"]["side"] = "bottom"
        layout["margin"] |= {"t": bars.TOP, "b": bars.BOTTOM}
        return drawn


def _rounded(values: Floats) -> Floats:
    """To more decimals than any panel shows. Short numbers keep a long walk's scene small."""
    return values.round(6) + 0.0


def forecast_bars(system: System, action: int) -> Figure:
    """Empty bars for the observation that follows an action."""
    names = system.observations
    drawn = bars.vector(names, np.zeros(len(names)), BLUE)
    title = label(f"chance of each observation, if the action is {system.actions[action]}", 90)
    drawn["layout"]["xaxis"]["title"]["text"], drawn["layout"]["margin"]["b"] = title, 50
    return bars.with_names(drawn, Labels("observation", names, names))
