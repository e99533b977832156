"""Act: plan on a belief and on a PSR, and compare what they earn."""

from dataclasses import dataclass, replace
from math import inf

from psrviz.errors import InputError, quoted, suggestion
from psrviz.learning.options import LearningOptions
from psrviz.options import choice, file, flag, whole
from psrviz.pages.act.agents import agents_view, alone_view
from psrviz.pages.act.common import Chosen, plan_views
from psrviz.pages.act.samples import samples_views
from psrviz.pages.act.values import own_values_view, values_view
from psrviz.pages.base.context import Context, File, Pending, is_light
from psrviz.pages.base.controls import bare_select, new_seed
from psrviz.pages.base.domains import RefusedFile, is_reference
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import View
from psrviz.pages.learning.page import learned
from psrviz.pages.shared.own_psr import read_own_psr
from psrviz.planning.observed import is_from_another_world
from psrviz.planning.plan import Plan
from psrviz.planning.quality import STATES
from psrviz.planning.run import PlanOptions, given_snapshots
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.system import System
from psrviz.web.text import Node, paragraph

USUAL_DISCOUNT = 0.95

VIEWS = {"agents": "Two agents", "values": "Values and actions", "samples": "Return by samples"}
PSRS = {
    "discovered": "PSR: discovered",
    "reward": "PSR: reward-predictive",
    "learned": "PSR: learned",
}


@dataclass(frozen=True)
class ActOptions(PlanOptions, LearningOptions):
    show: str = choice("agents", VIEWS, "View", "What is drawn.")
    psr: str = file("PSR", "A saved PSR, such as one fitted to a log.", "discovered", PSRS)
    episode: int = whole(0, 0, inf, "Episode", "The seed of the episode on show.")
    alone: bool = flag("No true model", "Leave the domain out, and show the PSR's own estimate.")

    @property
    def shows_curve(self) -> bool:
        """The curve is of PSRs learned from the domain, so it is not for a PSR in a file."""
        return self.show == "samples" and not is_reference(self.psr)

    def applies(self, name: str) -> bool:
        curve = self.shows_curve
        if name in LearningOptions.declared() and name != "seed":
            learning = name != "samples" if curve else self.psr == "learned"
            return learning and self.part(LearningOptions).applies(name)
        applicable = {
            "psr": not curve,
            "episode": not curve and self.show != "values",
            "alone": is_reference(self.psr),
        }
        return applicable.get(name, True)


def _world(request: Request[ActOptions], context: Context) -> tuple[System, Chosen | None]:
    """The domain or, if it is no model for the user's PSR, that PSR; and the PSR, if any."""
    options = request.options
    if options.psr in PSRS or options.shows_curve:
        return request.system, None
    upload = _uploaded(options.psr, request.system, context)
    alone = options.alone or is_from_another_world(upload.psr, request.system)
    return upload.psr if alone else request.system, upload


def _lacks_discount(system: System, options: ActOptions) -> bool:
    return options.discount is None and not (
        isinstance(system, Pomdp) and system.discount is not None
    )


def _note(request: Request[ActOptions], context: Context) -> Node | None:
    """Where the view departs from what the toolbar says."""
    (system, _), options, remarks = _world(request, context), request.options, []
    if system is not request.system and not options.alone:
        remarks.append(
            f"{system.name} acts alone, with no true model. To judge it on one, choose the domain "
            "that its log came from, or open that model under “Your files”."
        )
    if options.show == "samples" and not options.shows_curve:
        remarks.append(f"“{VIEWS['samples']}” is for PSRs learned from a domain, not for a file.")
    if _lacks_discount(system, options):
        remarks.append(f"{system.name} has no discount, so {USUAL_DISCOUNT} is taken.")
    return paragraph(" ".join(remarks)) if remarks else None


def _view(request: Request[ActOptions], context: Context) -> View:
    (system, upload), options = _world(request, context), request.options
    if _lacks_discount(system, options):
        options = replace(options, discount=USUAL_DISCOUNT)
    planning = "Planning", plan_views, system, options.part(PlanOptions)
    try:
        run, summary = context.finish(*planning)
    except Pending:
        if is_light(system):  # it is soon done, and another picture first would only flicker
            raise
        return context.follow(*planning)[1]
    if not (upload or run.psr):  # Only the belief was planned on, and the summary says why.
        return summary
    if options.shows_curve:
        return context.follow("Learning", samples_views, run, options.part(LearningOptions))
    chosen = upload or _built_in(run, options, context)
    if run.own_estimate and options.show == "values":
        return context.compute("Drawing", own_values_view, run, chosen)
    if run.own_estimate:
        return context.compute("Acting", alone_view, run, chosen, options.episode)
    if chosen.key == "given":
        run = context.finish("Planning", given_snapshots, run, chosen.psr)
    if options.show == "values":
        return context.compute("Drawing", values_view, run, chosen)
    return context.compute("Acting", agents_view, run, chosen, options.episode)


def _built_in(run: Plan, options: ActOptions, context: Context) -> Chosen:
    if options.psr != "learned":
        key = "psr" if options.psr == "discovered" else "reward_psr"
        assert run.psr
        return Chosen(key, STATES[key], run.psr)
    learning = learned(run.system, options.part(LearningOptions), context)
    if not learning.psr:
        raise InputError(f"There is no learned PSR to plan on. {learning.stopped}")
    return Chosen("given", "the learned PSR", learning.psr, learning.options.describe())


def _uploaded(reference: str, system: System, context: Context) -> Chosen:
    if not is_reference(reference):
        raise InputError(f"There is no PSR {quoted(reference)}. {suggestion(reference, PSRS)}")
    saved = context.file(reference)
    try:
        psr = context.compute("Reading", _read, saved, system)
    except InputError as error:
        raise RefusedFile(reference, saved, error) from None
    return Chosen("given", "your PSR", psr, psr.name)


def _read(saved: File, system: System) -> Psr:
    psr = read_own_psr(saved.data, system)
    psr.name = saved.name
    return psr


def _toolbar(request: Request[ActOptions]) -> list[Node | str]:
    options = request.options
    discounts = ActOptions.declared()["discount"]
    views, shown = VIEWS, options.show
    if is_reference(options.psr):  # It may have no true model, and so no second agent.
        views = {"agents": "An episode", "values": VIEWS["values"]}
        shown = shown if shown in views else "agents"
    controls: list[Node | str] = [
        bare_select("show", "View", views, shown),
        bare_select("discount", discounts.label, discounts.offered, options.discount),
    ]
    if options.applies("samples"):
        controls.append("samples")
    if options.applies("episode"):
        controls.append(new_seed(options, "episode", "New episode"))
    return controls


ACT = Page(
    "act",
    "Act",
    ActOptions,
    _view,
    _toolbar,
    example="load-unload",
    per_domain=("discount",),
    note=_note,
)
ENTRY = MenuEntry(230, "Act", (ACT,))
