"""What the views of a plan share: its verdict, its returns, and the PSR that is on show."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from psrviz.figures.words import number
from psrviz.pages.base.view import Download, Place, View
from psrviz.pages.shared.downloads import psr_download
from psrviz.planning.evaluation import Return
from psrviz.planning.files import entries_of, plan_json, policy_json
from psrviz.planning.plan import Plan
from psrviz.planning.policy import Policy
from psrviz.planning.quality import RANDOM, STATES, WIDE, gap
from psrviz.planning.reward_psr import Entry
from psrviz.planning.run import PlanOptions, plan_snapshots
from psrviz.planning.verdict import additions_in_words, linearity, witness_in_words
from psrviz.systems.pomdp import notes_on_skipped
from psrviz.systems.psr import Psr
from psrviz.systems.system import System
from psrviz.web.scene import Frame, Scene
from psrviz.web.text import Node, block, node, paragraph, strong

RETURNS, REWARDS, ADDED, NOTES = "Returns", "Rewards", "What is added", "Notes"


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
        verdict = verdict_panels(run)
        areas = {"returns": [RETURNS], "verdict": list(verdict)}
        caption = f"Not finished yet. {run.unfinished}." if run.unfinished else run.caveat
        frame = Frame(caption, {RETURNS: returns_table(run)} | verdict, "Planning")
        scene = Scene("planning", '"returns verdict" 1fr / 1fr 1fr', areas, [frame])
        yield run, View.of(scene).offering(plan_download(run))


def verdict_panels(run: Plan) -> dict[str, Node]:
    """Panels that share one area, as tabs: the verdict on rewards, and the plan's notes.

    The notes come first if they cast doubt on the model, the planner or the PSR that was found.
    """
    panels = {}
    if run.own_estimate:
        words = "The rewards are part of this PSR's observations, so its state determines them."
        panels[REWARDS] = block(paragraph(words))
    elif (linear := run.reward_is_linear) is not None:
        verdict = strong(linearity(linear), "good" if linear else "warning")
        words = witness_in_words(run.witness, run.system.alphabet) if run.witness else ""
        panels[REWARDS] = block(paragraph(verdict), paragraph(words) if words else None)
    if run.reward_psr:
        panels[ADDED] = block(paragraph(additions_in_words(run.reward_psr)))
    if not run.notes and panels:
        return panels
    notes = {NOTES: block(*map(paragraph, run.notes))}
    is_in_doubt = run.caveat or notes_on_skipped(run.system)
    return panels | notes if run.witness and not is_in_doubt else notes | panels


def returns_table(run: Plan, chosen: Chosen | None = None) -> Node:
    """What each policy earns on the true model, beside what its planner expected and the bound."""
    names = STATES | {"random": RANDOM} | ({chosen.key: chosen.name} if chosen else {})
    headings = ["Own estimate"] if run.own_estimate else ["Expects", "Earns"]
    rows = [node("tr", "muted", *(node("th", "", text) for text in ("Acts by", *headings)))]
    for key, judged in run.judged.items():
        expects = written(run.policies[key].expected, 3) if key in run.policies else "–"
        cells = [names[key], expects, _with_error(judged)]
        if run.own_estimate:  # it is off by the PSR's error, of which the ± says nothing
            cells[1:] = [written(judged.value)]
        style = "psr" if chosen and key == chosen.key else ""
        rows.append(
            node("tr", style, node("th", "", cells[0]), *(node("td", "", c) for c in cells[1:]))
        )
    if run.upper_bound is not None and (belief := run.judged.get("belief")):
        share = gap(belief, run.upper_bound)
        width = "gap\u00a0" + ("0" if share < 5e-5 else f"{share:.{2 if share < WIDE else 0}%}")
        bound = node("td", "", width), node("td", "", f"≤\u00a0{written(run.upper_bound)}")
        rows.append(
            node("tr", "warning" if share > WIDE else "muted", node("th", "", "any policy"), *bound)
        )
    return node("table", "", *rows)


def _with_error(judged: Return) -> str:
    """A sampled return has its standard error, or only ≈ if that lies past the digits on show."""
    value, error = written(judged.value), judged.standard_error
    if error > 3e-4 * abs(judged.value):
        return f"{written(judged.value, 3)}\u00a0±\u00a0{number(error, 1)}"
    return f"≈{value}" if error else value


def written(value: float, digits: int = 4) -> str:
    """A reward or a return, without the rounding around 0."""
    return number(round(value, 12), digits)


def facts_of(run: Plan) -> dict[str, object]:
    """What a lesson's card can quote."""
    facts: dict[str, object] = {key: written(value, 3) for key, value in run.returns.items()}
    facts |= {f"{key}_expects": written(each.expected, 3) for key, each in run.policies.items()}
    added = len(run.reward_psr.added) if run.reward_psr else 0
    return facts | {
        "rank": run.psr.size if run.psr else "none",
        "upper_bound": "none" if run.upper_bound is None else written(run.upper_bound, 3),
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
