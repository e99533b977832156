"""Your data: a PSR from the user's log, or from one that is sampled from a domain."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from psrviz.data.episodes import Episodes
from psrviz.data.logs.options import ColumnOptions
from psrviz.data.logs.reading import BUILT_IN, built_in_bytes, read_bytes
from psrviz.data.logs.writing import to_csv
from psrviz.data.sampling import SampleOptions, sample
from psrviz.errors import InputError, quoted
from psrviz.learning.evaluation.comparison import in_terms_of
from psrviz.learning.logs.fit import FitOptions
from psrviz.options import Options, file, random_seed, whole
from psrviz.pages.base.context import Context, File
from psrviz.pages.base.controls import control_with_help, menu, new_seed
from psrviz.pages.base.domains import system_of
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import Download, Place, View
from psrviz.pages.data.columns import column_controls
from psrviz.pages.data.curve import STEPS, curve_views
from psrviz.pages.data.episode import FollowOptions
from psrviz.pages.data.preview import Preview, refusal_view
from psrviz.pages.data.scene import Shown, fit_views, shown_view
from psrviz.systems.catalogue import EXAMPLES
from psrviz.systems.system import System
from psrviz.web.text import Node

Views = Iterator[tuple[Shown | None, View]]


@dataclass(frozen=True)
class DataOptions(ColumnOptions, FollowOptions, FitOptions):
    log: str = file(
        "Log",
        "A table with one step to a row (CSV, TSV, Excel, Parquet or JSON Lines), or a file of "
        "symbols. It may be gzipped.",
        "geyser",
        {name: name for name in BUILT_IN},
    )
    model: str = file(
        "Model",
        "A .pomdp file of the same system, to check the fitted PSR against.",
        built_in={name: f"Model: {name}" for name in EXAMPLES},
    )
    new: str = file("New data", "A second file with the same columns, to score the fitted PSR on.")

    def applies(self, name: str) -> bool:
        return self.log not in BUILT_IN or name not in (*ColumnOptions.declared(), "new")


@dataclass(frozen=True)
class SampledLogOptions(FollowOptions, FitOptions, SampleOptions):
    pass


@dataclass(frozen=True)
class CurveOptions(Options):
    most: int = whole(
        30_000, STEPS[0], STEPS[-1], "Up to", "The longest log.", {n: f"{n:,}" for n in STEPS[2:]}
    )
    seed: int = random_seed()


def _log(request: Request[DataOptions], context: Context) -> File:
    name = request.options.log
    return File(name, built_in_bytes(name)) if name in BUILT_IN else context.file(name)


def _data_view(request: Request[DataOptions], context: Context) -> View:
    options = request.options
    truth = system_of(options.model, context) if options.model else None
    arguments = _log(request, context), options.part(ColumnOptions), options.part(FitOptions), truth
    shown, view = context.follow("Fitting", _file_views, *arguments)
    if options.new and shown:
        new = context.file(options.new), options.part(ColumnOptions)
        return context.compute("Scoring", _with_new_data, shown, options.part(FollowOptions), *new)
    return _followed(shown, view, options, context)


def _with_new_data(shown: Shown, follow: FollowOptions, new: File, columns: ColumnOptions) -> View:
    try:
        log = read_bytes(new.data, new.name, columns.columns())
    except InputError as error:
        raise InputError(f"The new data, {quoted(new.name)}, cannot be read. {error}") from None
    return shown_view(shown, follow, log)


def _file_views(
    log: File, columns: ColumnOptions, options: FitOptions, truth: System | None
) -> Views:
    preview = _preview(log, columns)
    try:
        episodes = read_bytes(log.data, log.name, columns.columns())
    except InputError as error:
        yield None, refusal_view(preview, str(error))
        return
    assert preview
    yield from fit_views(
        in_terms_of(truth, episodes) if truth else episodes, preview, options, truth
    )


def _preview(log: File, columns: ColumnOptions) -> Preview | None:
    try:
        # Cuts do not change the first rows, and a slip in them must not take their box away.
        return Preview.of_file(log.data, log.name, replace(columns, cuts="").columns())
    except InputError:
        return None  # reading the log says why


def _followed(shown: Shown | None, view: View, options: FollowOptions, context: Context) -> View:
    """Another episode, or another part of it, needs no new fit."""
    follow = options.part(FollowOptions)
    if shown is None or follow == FollowOptions():
        return view
    return context.compute("Following", shown_view, shown, follow)


def _column_choices(request: Request[DataOptions], context: Context) -> Node | None:
    """Select boxes for saying which column is which."""
    options = request.options
    if options.log in BUILT_IN:
        return None
    log = _log(request, context)
    preview = context.compute("Reading", _preview, log, options.part(ColumnOptions))
    return column_controls(options, preview) if preview else None


def _data_toolbar(request: Request[DataOptions]) -> list[Node | str]:
    """Boxes to type any column's name in, which stay while a log is being read."""
    options = request.options
    boxes = [control_with_help(options, n) for n in ColumnOptions.declared() if options.applies(n)]
    return [menu("Columns", *boxes)] if boxes else []


def _sample_view(request: Request[SampledLogOptions], context: Context) -> View:
    options, sizes = request.options, request.options.part(SampleOptions)
    latest = context.follow(
        "Fitting", _sample_views, request.system, sizes, options.part(FitOptions)
    )
    download = Download("The log, as CSV", "-log.csv", partial(_log_csv, request.system, sizes))
    return _followed(*latest, options, context).offering(download)


def _sample_views(system: System, sizes: SampleOptions, options: FitOptions) -> Views:
    log: Episodes = sample(system, sizes)
    return fit_views(log, Preview.of_episodes(log), options, system)


def _log_csv(system: System, sizes: SampleOptions, _: Place) -> bytes:
    return to_csv(sample(system, sizes))


def _curve_view(request: Request[CurveOptions], context: Context) -> View:
    options = request.options
    return context.follow("Fitting", curve_views, request.system, options.most, options.seed)


DATA = Page(
    "data",
    "A log",
    DataOptions,
    _data_view,
    _data_toolbar,
    example="",
    per_file={
        "log": (*ColumnOptions.declared(), "model", "new", "rank", "reset", "follow", "start")
    },
    note=_column_choices,
)
SAMPLE = Page(
    "sample",
    "From a domain",
    SampledLogOptions,
    _sample_view,
    lambda request: ["steps", new_seed(request.options)],
    per_domain=("rank", "follow", "start"),
)
CURVE = Page(
    "sample-curve",
    "Error against steps",
    CurveOptions,
    _curve_view,
    lambda request: ["most", new_seed(request.options)],
)
ENTRY = MenuEntry(220, "Your data", (DATA, SAMPLE, CURVE))
