"""The choice of rank: held-out log-loss, with a slider over the PSRs that were tried."""

from collections.abc import Iterable

from psrviz.errors import counted
from psrviz.figures.losses import Points, at_rank, losses
from psrviz.figures.theme import Figure
from psrviz.learning.logs.choice import RANGE_ERRORS, Candidate
from psrviz.learning.logs.losses import Score
from psrviz.learning.logs.result import Fit
from psrviz.web.scene import Content, Frame, varied
from psrviz.web.text import Node, block, button, node, paragraph, row, slider, strong

LOSS, AT_RANK, CAUTIONS = "Log-loss", "At this rank", "Before you trust it"
GRID = '"loss tried" 1fr "loss cautions" 1.2fr "foot foot" auto / 1.6fr 1fr'
AREAS = {"loss": [LOSS], "tried": [AT_RANK], "cautions": [CAUTIONS]}

MOST_LISTED = 24


def loss_figure(run: Fit) -> Figure | None:
    if not run.markov:
        return None
    best = run.best_score if run.candidates else min(run.markov, key=lambda score: score.loss)

    def points(scores: Iterable[tuple[int, Score]]) -> Points:
        return {at: (each.loss, RANGE_ERRORS * each.difference(best)[1]) for at, each in scores}

    # The line is of the PSR that each rank would give, which is now and then a spectral one.
    searched = run.by_rank if any(each.models for each in run.candidates) else {}
    return losses(
        points((rank, each.score) for rank, each in searched.items()),
        points((each.rank, each.score) for each in run.candidates if not each.models),
        points(enumerate(run.markov)),
        run.rank_range,
    )


def rank_frame(run: Fit, figure: Figure, foot: Node, chapter: int) -> Frame:
    tried = list(run.by_rank.values())
    opening = tried.index(run.chosen or run.best_so_far())
    control = slider("rank", "Rank", [str(each.rank) for each in tried], opening)
    panels: dict[str, Content] = {
        LOSS: varied("rank", [at_rank(figure, each.rank) for each in tried], opening)
        | {"controls": control},
        AT_RANK: varied("rank", [_core(run, each) for each in tried], opening),
        CAUTIONS: block(
            paragraph(strong(run.about_rank)) if run.about_rank else None,
            *(paragraph(note, style="warning") for note in run.notes),
            paragraph(" ".join(run.about_z)),
        ),
        "_foot": foot,
    }
    caption = varied("rank", [_caption(run, each) for each in tried], opening)
    place = {"iteration": "fit", "step": "rank"}
    return Frame(caption, panels, "The fit", place, chapter, "Choose the rank", grid=GRID)


def _caption(run: Fit, tried: Candidate) -> str:
    excess, error = tried.score.difference(run.best_score)
    # A plain spectral fit, which the figure shows too, may have a lower loss without being chosen.
    lowest = "the lowest of the points labelled PSR"
    against = f"{excess:.3f} ± {error:.3f} above the lowest" if error else lowest
    return (
        f"Rank {tried.rank} has a log-loss of {tried.score.loss:.3f} bits a held-out step, "
        f"{against}. A bar is two standard errors of the difference from the best rank: if it "
        "reaches the dotted line, the data cannot tell the two apart."
    )


def _core(run: Fit, tried: Candidate) -> Node:
    is_chosen = tried is run.chosen
    psr = tried.psr
    tests = enumerate(psr.tests[:MOST_LISTED], 1)
    items = (node("div", "", strong(f"q{j} "), run.log.test_in_words(test)) for j, test in tests)
    name = "The best PSR so far" if run.stage else "The PSR in use"
    status = f"{name} keeps {counted(psr.size, 'prediction')}, of:"
    use = button(f"Use rank {tried.rank}", {"set": {"rank": tried.rank}, "place": {"step": "rank"}})
    return block(
        paragraph(status) if is_chosen else row(paragraph("It keeps predictions of:"), use),
        *items,
        paragraph(f"And {psr.size - MOST_LISTED} more.") if psr.size > MOST_LISTED else None,
    )
