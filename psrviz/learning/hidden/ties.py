"""Tying rows that the log cannot tell apart, such as those of an action that resets the state.

Tied rows share their counts, so each is estimated from more steps. The groups are found by
bottom-up clustering, as for the tied states of speech recognition (Young and Woodland, 1993).
"""

from collections.abc import Sequence

import numpy as np

from psrviz.arrays import Floats
from psrviz.data.episodes import Episodes
from psrviz.learning.hidden.likelihood import Tables
from psrviz.learning.hidden.model import HiddenModel, pooling_losses
from psrviz.learning.hidden.training import Trainer

Ties = Sequence[Floats]
"""One square matrix for each table of a model. Multiplying the table's rows by it replaces each row
with the mean of its group of tied rows."""

MAX_ROWS = 150
"""The most rows of transitions (actions × states) that a model may have for tying to be tried.
Clustering n rows takes time n³."""

THRESHOLDS = (2, 8, 32, 128)
"""Limits on the log-likelihood, in nats, that tying two groups may lose per parameter saved. The
loss is estimated from expected counts, which overstates it by an unknown factor, so several
thresholds are tried on the log."""

PARAMETER_PENALTY = 2
"""Nats of log-likelihood that a parameter must gain to be kept. Akaike's criterion asks for 1, and
the Bayesian one for half the logarithm of the number of steps, which is 3 to 8 for typical logs."""


class TiedTrainer(Trainer):
    """A trainer whose E step averages the counts of tied rows.

    Nothing else has to change, since rows with equal counts stay equal under both EM and L-BFGS.
    """

    def __init__(self, episodes: Episodes, ties: Ties) -> None:
        super().__init__(episodes)
        self.ties = ties

    def expected(
        self, probabilities: Tables, span: range | None = None, belief: Floats | None = None
    ) -> tuple[float, Tables]:
        """The E step of `Trainer`, with the counts averaged within each group of tied rows."""
        likelihood, counts = super().expected(probabilities, span, belief)
        pairs = zip(self.ties, counts, strict=True)
        return likelihood, [(mean @ _rows(table)).reshape(table.shape) for mean, table in pairs]

    def penalised(self, model: HiddenModel) -> float:
        """The log-likelihood, less PARAMETER_PENALTY for each free parameter that is not 0.

        A group of tied rows counts as one row.
        """
        parameters = 0.0
        for mean, table in zip(self.ties, model.tables, strict=True):
            shares = mean.diagonal()  # [row]: 1 / the size of its group
            parameters += float(shares @ _degrees_of_freedom(_rows(table) / shares[:, None]))
        return model.log_likelihood - PARAMETER_PENALTY * parameters


def with_ties(episodes: Episodes, model: HiddenModel, passes: int) -> tuple[HiddenModel, Ties]:
    """Tie the similar rows of a fitted model, and return the refitted model and its ties.

    The THRESHOLDS are tried in rising order, each with `passes` passes of L-BFGS. The search stops
    before the first one that lowers the penalised likelihood by more than PARAMETER_PENALTY. If the
    transitions have more than MAX_ROWS rows, the model is returned untied.
    """
    ties: Ties = [np.eye(len(_rows(table))) for table in model.tables]
    best = TiedTrainer(episodes, ties).penalised(model)
    for threshold in THRESHOLDS if len(ties[1]) <= MAX_ROWS else ():
        trainer = TiedTrainer(episodes, [_averaging(_rows(t), threshold) for t in model.tables])
        tied = trainer.maximised(model, passes)
        if trainer.penalised(tied) < best - PARAMETER_PENALTY:
            break
        model, ties, best = tied, trainer.ties, trainer.penalised(tied)
    return model, ties


def _averaging(rows: Floats, threshold: float) -> Floats:
    """Cluster the rows, and return the matrix that averages the rows within each cluster.

    The closest two clusters are merged until that would lose more than `threshold` nats per
    parameter saved.
    """
    members = np.eye(len(rows))
    while len(members) > 1:
        groups = members @ rows
        first, second = np.triu_indices(len(groups), 1)
        saved = _degrees_of_freedom(groups[first] + groups[second]).clip(1)
        losses = pooling_losses(groups, first, second) / saved
        if losses[closest := losses.argmin()] > threshold:
            break
        members[first[closest]] += members[second[closest]]
        members = np.delete(members, second[closest], axis=0)
    return members.T @ (members / members.sum(axis=1, keepdims=True))


def _rows(table: Floats) -> Floats:
    return table.reshape(-1, table.shape[-1])


def _degrees_of_freedom(rows: Floats) -> Floats:
    """The number of free parameters in each row of counts, ignoring entries of 1 or less."""
    return ((rows > 1).sum(axis=1) - 1.0).clip(0)
