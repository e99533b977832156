"""The figures of Tracking, at the start. The browser gives them the vectors of each later time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psrviz.arrays import Ints
from psrviz.figures import bars, timeline
from psrviz.figures.domain import maze
from psrviz.figures.geometry import Geometry
from psrviz.figures.heatmap import Labels, Scale, heatmap
from psrviz.figures.parameters import MOST_TESTS, parameters
from psrviz.figures.theme import BLUE, GREEN, PURPLES, Figure, label
from psrviz.figures.worlds.drawing import world
from psrviz.pages.shared.pictures import WORLD, drawing_of, graphs_by_action, pictures
from psrviz.systems.function import FunctionSystem
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.systems.tracking import Track
from psrviz.web.scene import Content

LINK, GEOMETRY, SO_FAR = "× U(Q) =", "Geometry", "Reachable so far"

MOST_SHOWN = 120
"""The most states or tests drawn in U(Q), and the most bars among the next observations."""

MOST_SAMPLED = 150
"""The prediction vectors that are asked which steps the PSR expects."""

MOST_WEIGHTS = 100_000
"""The most weights in all the Parameters panels together, which bounds the size of a scene."""


@dataclass(frozen=True)
class TrackingPanels:
    """All that is drawn of a system and a PSR. A PSR with no true system stands in for one."""

    system: System
    psr: Psr
    vector_name: str

    def at_start(self) -> dict[str, Content | None]:
        """The panels of the first frame."""
        system, shown = self.system, pictures(self.system)
        # This track is clipped, so that its figure has a trace for the marks of clipping.
        start = Track(
            system, self.psr, (), system.start[None], self.psr.start[None], np.ones(1) > 0
        )
        drawing = drawing_of(system)
        return {
            WORLD: world(drawing, system.start) if drawing else None,
            "Map": maze(system) if isinstance(system, Pomdp) and system.map else None,
            # Graph follows the last action, so Model is there for looking at any other.
            "Model": shown["Graph"] if len(self.graphs) > 1 else None,
            "About": shown["About"],
            LINK: self._link() if self.truth in ("belief", "system") else None,
            self.state_name: self._state_bars(),
            self.vector_name: self._prediction_bars(),
            GEOMETRY: self.geometry.with_marks(),
            "Over time": timeline.states_over_time(start),
            "Next observation": self._without_ticks_if_alone(self._next_bars()),
        }

    @property
    def truth(self) -> str:
        """What the PSR is compared with: a "belief", a "system" or a "function", or nothing."""
        if self.system is self.psr:
            return ""
        if isinstance(self.system, FunctionSystem):
            return "function"
        return "belief" if isinstance(self.system, Pomdp) else "system"

    @property
    def state_name(self) -> str:
        """The name of the panel with the system's own state."""
        names = {"belief": "Belief b(h)", "function": "The function's answer"}
        return names.get(self.truth, "Own state w(h)")

    @cached_property
    def geometry(self) -> Geometry:
        """The states that the system and the PSR can reach."""
        return Geometry.of(self.system, self.psr)

    @cached_property
    def graphs(self) -> list[Figure]:
        """The pictures on which a belief is drawn, by action."""
        return graphs_by_action(self.system) if isinstance(self.system, Pomdp) else []

    @cached_property
    def likely_steps(self) -> Ints:
        """The steps that some state allows, or that the PSR wrongly expects."""
        allowed = np.abs(self.system.one_step).max(axis=2)
        expected = self.psr.next_step(self.geometry.predictions[:MOST_SAMPLED]).max(axis=0)
        chances = np.fmax(allowed, expected).ravel()
        count = min(MOST_SHOWN, np.sum(chances > 1e-9))
        return np.sort(np.argsort(-chances, kind="stable")[:count])

    def parameters(self, first: Seq) -> dict[str, Figure]:
        """m_ao and M_ao by the index of the step, for as many as fit. `first` have priority."""
        steps = self.system.alphabet.steps
        possible = np.abs(self.system.one_step).max(axis=2).ravel() > 0
        wanted = dict.fromkeys([*map(steps.index, set(first)), *np.flatnonzero(possible).tolist()])
        most = 1 + MOST_WEIGHTS // min(self.psr.size, MOST_TESTS) ** 2
        return {str(i): parameters(self.psr, steps[i]) for i in list(wanted)[:most]}

    def forecast(self, action: int) -> Figure:
        """Empty bars for the observation that follows an action."""
        names, acting = self.system.observations, self.system.actions[action]
        drawn = bars.vector(names, np.zeros(len(names)), BLUE)
        condition = f", if the action is {acting}" if len(self.system.actions) > 1 else ""
        title = label(f"chance of each observation{condition}", 90)
        drawn["layout"]["xaxis"]["title"]["text"], drawn["layout"]["margin"]["b"] = title, 50
        return bars.with_names(drawn, Labels("observation", names, names))

    def _without_ticks_if_alone(self, drawn: Figure) -> Figure:
        return drawn if self.truth else drawn | {"data": drawn["data"][:1]}

    def _state_bars(self) -> Figure:
        states = self.system.states
        reached = self.geometry.states if self.truth == "system" else self.system.start
        span = min(0, reached.min()), max(1, reached.max())
        drawn = bars.vector(states, self.system.start, GREEN, span=span)
        return bars.with_names(drawn, Labels("state", states, states))

    def _prediction_bars(self) -> Figure:
        psr = self.psr
        labels = Labels.of("core test", psr.alphabet, psr.tests)
        has_ticks = self.truth in ("belief", "system")
        ticks = (f"worked out from the {self.system.state_noun}", psr.start) if has_ticks else None
        return bars.with_names(bars.vector(labels.codes, psr.start, BLUE, ticks), labels)

    def _next_bars(self) -> Figure:
        alphabet = self.system.alphabet
        labels = Labels.of("step", alphabet, [(alphabet.steps[i],) for i in self.likely_steps])
        drawn = bars.paired(labels.codes, BLUE, "PSR", self.truth, MOST_SHOWN)
        return bars.with_names(drawn, labels)

    def _link(self) -> Figure:
        """U(Q), with its rows level with the belief's bars."""
        system, psr = self.system, self.psr
        states = system.states[:MOST_SHOWN]
        tests = Labels.of("core test", psr.alphabet, psr.tests[:MOST_SHOWN])
        scale = Scale(PURPLES, sentence="From {row}, the test {column} has probability {value}")
        outcomes = self.geometry.outcomes[:MOST_SHOWN, :MOST_SHOWN]
        if not isinstance(system, Pomdp):
            scale = Scale.signed(outcomes, "The test {column} gives {row} the weight {value}")
        drawn = heatmap(outcomes, Labels("state", states, states), tests, scale)
        layout = drawn["layout"]
        layout["xaxis"]["side"] = "bottom"
        layout["margin"] |= {"t": bars.TOP, "b": bars.BOTTOM}
        return drawn
