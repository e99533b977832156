"""What the views of a plan share: its verdict, its returns, and the PSR that is on show."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from psrviz.figures.words import number
from psrviz.pages.base.view import Download, Place, View
from psrviz.pages.shared.downloads import psr_download
from psrviz.planning.files import entries_of, plan_json, policy_json
from psrviz.planning.reward_psr import Entry
from psrviz.planning.run import RANDOM, STATES, Plan, PlanOptions, plan_snapshots
from psrviz.planning.value_iteration import Policy
from psrviz.planning.verdict import additions_in_words, linearity, witness_in_words
from psrviz.systems.psr import Psr
from psrviz.systems.system import System
from psrviz.web.scene import Frame, Scene
from psrviz.web.text import Node, block, node, paragraph, strong

RETURNS, REWARDS, ADDED = "Returns", "Rewards", "What is added"


@dataclass(frozen=True)
class Chosen:
    """The PSR whose agent is on show."""

    key: str
    """Of its policy and its return in the plan."""
    name: str
    """Such as "the learned PSR"."""
    psr: Psr
    source: str = ""
    """How it was learned, or its file's name."""

    @property
    def digest(self) -> tuple[str, ...]:
        """Its key in a cache."""
        return self.key, self.name, self.source, self.psr.digest

    def policy(self, run: Plan) -> Policy:
        return run.policies[self.key]

    def entries(self, run: Plan) -> tuple[Entry, ...]:
        return entries_of(run, self.key, self.psr)

    def described(self, run: Plan) -> str:
        """For a saved figure to name."""
        world = "no true model" if run.own_estimate else run.system.name
        source = f" ({self.source})" if self.source else ""
        return f"{world}; planned on {self.name}{source}, discount {run.discount:g}"


def plan_views(system: System, options: PlanOptions) -> Iterator[tuple[Plan, View]]:
    """Each snapshot of a plan, with a view of what is known so far."""
    for run in plan_snapshots(system, options):
        panels = {RETURNS: returns_table(run)} | verdict_panels(run)
        areas = {"returns": [RETURNS], "verdict": [REWARDS, ADDED][: len(panels) - 1]}
        frame = Frame(run.unfinished and f"Not finished yet. {run.unfinished}.", panels, "Planning")
        scene = Scene("planning", '"returns verdict" 1fr / 1fr 1fr', areas, [frame])
        yield run, View.of(scene).offering(plan_download(run))


def verdict_panels(run: Plan) -> dict[str, Node]:
    """The panel Rewards and, where there is a reward-predictive PSR, what that adds."""
    if run.own_estimate:
        words = "The rewards are part of this PSR's observations, so its state determines them."
        return {REWARDS: block(paragraph(words))}
    verdict = strong(linearity(run.reward_is_linear), "good" if run.reward_is_linear else "warning")
    witness = paragraph(witness_in_words(run.witness, run.system.alphabet)) if run.witness else None
    caveat = paragraph(run.caveat, style="warning") if run.caveat else None
    advantage = paragraph(run.advantage, style="psr") if run.advantage else None
    panels = {REWARDS: block(caveat, advantage, paragraph(verdict), witness)}
    if run.reward_psr:
        panels[ADDED] = block(paragraph(additions_in_words(run.reward_psr)))
    return panels


def returns_table(run: Plan, chosen: Chosen | None = None) -> Node:
    """What each policy earns on the true model, beside what its planner expected."""
    names = STATES | {"random": RANDOM} | ({chosen.key: chosen.name} if chosen else {})
    headings = ["Own estimate"] if run.own_estimate else ["Expects", "Earns"]
    rows = [node("tr", "muted", *(node("th", "", text) for text in ("Acts by", *headings)))]
    for key, judged in run.judged.items():
        error = f" ± {number(judged.standard_error, 1)}" if judged.standard_error else ""
        expects = written(run.policies[key].expected, 3) if key in run.policies else "–"
        cells = [names[key], expects, written(judged.value) + error]
        if run.own_estimate:  # it is off by the PSR's error, of which the ± says nothing
            cells[1:] = [written(judged.value)]
        style = "psr" if chosen and key == chosen.key else ""
        rows.append(
            node("tr", style, node("th", "", cells[0]), *(node("td", "", c) for c in cells[1:]))
        )
    return node("table", "", *rows)


def written(value: float, digits: int = 4) -> str:
    """A reward or a return, without the rounding around 0."""
    return number(round(value, 9), digits)


def facts_of(run: Plan) -> dict[str, object]:
    """What a lesson's card can quote."""
    facts: dict[str, object] = {key: written(value, 3) for key, value in run.returns.items()}
    facts |= {f"{key}_expects": written(each.expected, 3) for key, each in run.policies.items()}
    added = len(run.reward_psr.added) if run.reward_psr else 0
    return facts | {
        "rank": run.psr.size,
        "states": run.system.size,
        "added": added,
        "discount": run.discount,
    }


def plan_download(run: Plan) -> Download:
    return Download("The verdict and the returns, as JSON", ".plan.json", partial(_plan, run))


def downloads_of(run: Plan, chosen: Chosen) -> list[Download]:
    name, make = (
        chosen.name[0].upper() + chosen.name[1:],
        partial(_policy, run, chosen.key, chosen.psr),
    )
    downloads = [
        plan_download(run),
        Download(f"{name} with its policy, as JSON", ".policy.json", make),
    ]
    return downloads if chosen.key == "reward_psr" else [*downloads, psr_download(chosen.psr, name)]


def _plan(run: Plan, _: Place) -> bytes:
    return plan_json(run)


def _policy(run: Plan, key: str, psr: Psr, _: Place) -> bytes:
    return policy_json(run, key, psr)
