"""The choice of rank: held-out log-loss, with a slider over the PSRs that were tried."""

from psrviz.errors import counted
from psrviz.figures.losses import at_rank, losses
from psrviz.figures.theme import Figure
from psrviz.learning.logs.candidates import Candidate, best_by_rank
from psrviz.learning.logs.fit import Fit
from psrviz.web.scene import Content, Frame, varied
from psrviz.web.text import Node, block, button, node, paragraph, row, slider

LOSS, AT_RANK, CAUTIONS = "Log-loss", "At this rank", "Before you trust it"
GRID = '"loss tried" 1fr "loss cautions" 1.2fr "foot foot" auto / 1.6fr 1fr'
AREAS = {"loss": [LOSS], "tried": [AT_RANK], "cautions": [CAUTIONS]}

MOST_LISTED = 24


def loss_figure(run: Fit) -> Figure | None:
    if not run.markov:
        return None
    hidden = [each for each in run.candidates if each.hidden]
    by_rank = {rank: each.score.loss for rank, each in best_by_rank(hidden).items()}
    by_rank |= (
        {run.chosen.rank: run.chosen.score.loss} if run.chosen and run.chosen in hidden else {}
    )
    spectral = {each.rank: each.score.loss for each in run.candidates if not each.hidden}
    return losses(by_rank, spectral, [score.loss for score in run.markov])


def rank_frame(run: Fit, figure: Figure, foot: Node, chapter: int) -> Frame:
    tried = list(run.by_rank.values())
    opening = tried.index(run.chosen or min(tried, key=lambda each: each.score.loss))
    control = slider("rank", "Rank", [str(each.rank) for each in tried], opening)
    panels: dict[str, Content] = {
        LOSS: varied("rank", [at_rank(figure, each.rank) for each in tried], opening)
        | {"controls": control},
        AT_RANK: varied("rank", [_core(run, each) for each in tried], opening),
        CAUTIONS: block(
            *(paragraph(note, style="warning") for note in run.notes),
            paragraph(" ".join(run.about_z)),
        ),
        "_foot": foot,
    }
    caption = varied("rank", [_caption(run, each) for each in tried], opening)
    place = {"iteration": "fit", "step": "rank"}
    return Frame(caption, panels, "The fit", place, chapter, "Choose the rank", grid=GRID)


def _caption(run: Fit, tried: Candidate) -> str:
    order, markov = min(enumerate(run.markov), key=lambda pair: pair[1].loss)
    return (
        f"Each model is fitted without {run.held_out}, and then predicts them. Rank "
        f"{tried.rank} has a log-loss of {tried.score.loss:.3f} bits a step, and the best Markov "
        f"model, of order {order}, has {markov.loss:.3f}."
    )


def _core(run: Fit, tried: Candidate) -> Node:
    is_chosen = tried is run.chosen
    psr = run.psr if is_chosen and run.psr else tried.psr
    items = (node("li", "", psr.alphabet.spell(test)) for test in psr.tests[:MOST_LISTED])
    status = f"The PSR in use, with {counted(psr.size, 'core test')}:"
    use = button(f"Use rank {tried.rank}", {"set": {"rank": tried.rank}, "place": {"step": "rank"}})
    return block(
        paragraph(status) if is_chosen else row(paragraph("Its core tests:"), use),
        node("ol", "listed long", *items),
        paragraph(f"And {psr.size - MOST_LISTED} more.") if psr.size > MOST_LISTED else None,
    )
