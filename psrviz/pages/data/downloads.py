"""What can be taken away from a fit: its PSR, and tables for R or a spreadsheet."""

import re
from functools import partial
from hashlib import sha256

import numpy as np

from psrviz.data.logs.writing import frame_to_csv
from psrviz.learning.logs.by_episode import EpisodeLosses
from psrviz.learning.logs.result import Fit
from psrviz.learning.logs.scoring import Scored, labels_of
from psrviz.pages.base.view import Download, Place
from psrviz.pages.shared.tables import table_download

FITTED = "The fitted PSR, as JSON"
STEPS = "Every step, as CSV"


def downloads_of(run: Fit, new: Scored | None) -> list[Download]:
    """For a fit that has a PSR. The files' names tell one fit from another."""
    assert run.psr
    saved = run.saved_psr()
    mark = "stopped" if run.stage else sha256(saved).hexdigest()[:4]
    stem = f"-{_stem(run.log.name)}-rank-{run.psr.size}-{mark}"
    losses = [
        (name, score.loss, score.standard_error, *score.difference(run.best_score))
        for name, score in run.scores.items()
    ]
    headings = "model", "bits a step", "standard error", "above the best rank", "its standard error"
    label = "The best PSR so far, as JSON" if run.stage else FITTED
    downloads = [
        Download(label, f"{stem}.psr.json", partial(_as_it_is, saved)),
        Download(STEPS, f"{stem}-steps.csv", partial(_steps, Scored.of(run, run.log))),
        table_download("The log-losses", f"{stem}-losses", [headings, *losses]),
    ]
    if run.by_episode and len(run.log) > 1:
        make = partial(_episodes, run.by_episode)
        downloads.append(Download("Each episode's loss, as CSV", f"{stem}-episodes.csv", make))
    if new:
        ending = f"{stem}-on-{_stem(new.log.name)}-steps.csv"
        downloads.append(
            Download("The new data, step by step, as CSV", ending, partial(_steps, new))
        )
    return downloads


def _stem(name: str) -> str:
    return re.sub(r"\W+", "-", name.partition(".")[0])[:40].strip("-") or "log"


def _as_it_is(data: bytes, _: Place) -> bytes:
    return data


def _steps(scored: Scored, _: Place) -> bytes:
    return frame_to_csv(scored.table())


def _episodes(losses: EpisodeLosses, _: Place) -> bytes:
    import pandas as pd

    log, kept = losses.log, losses.episodes
    columns = {"episode": labels_of(log)[kept]}
    if log.groups:
        columns["group"] = np.array(log.groups, object)[kept]
    columns |= {"steps": losses.steps, "log_loss": losses.losses, "stands_out": losses.is_odd * 1}
    return frame_to_csv(pd.DataFrame(columns))
