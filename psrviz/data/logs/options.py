"""The options for reading a table, as they appear on the command line and on the page."""

from dataclasses import dataclass

from psrviz.data.logs.columns import ROLES, Columns, parse_cuts, split_names
from psrviz.options import Options, choice, flag, text

DATES = {"": "As they fit", "day-first": "Day first", "month-first": "Month first"}


@dataclass(frozen=True)
class ColumnOptions(Options):
    """The options of `read_log`, in the form in which a user types them.

    An option that takes several column names is one text, with commas between the names. With
    `previous`, each step's action is that column's value in the preceding row. For example, if the
    observation is a subject's choice and `previous` is the outcome, a fit predicts the subject's
    next choice from the earlier choices and outcomes.
    """

    episode: str = text("Episode", "The column that tells episodes apart, or - for none.")
    action: str = text("Action", "The column of actions, or - for none.")
    observation: str = text("Observation", "The column of what each action led to.")
    previous: str = text(
        "Previous",
        "A column whose value in the row before is this row's action. With the choice as the "
        "observation and the outcome as previous, the fit models the subject.",
    )
    reward: str = text("Reward", "A column of rewards, to make part of the observation.")
    order: str = text(
        "Order", "A column of numbers, dates or times that orders each episode, or - for none."
    )
    group: str = text("Group", "A column that labels each episode. Losses are reported by it.")
    missing: str = text("Missing, such as NA", "A text that means that a value was not observed.")
    cuts: str = text(
        "Cuts, such as 2,4",
        "Where to cut continuous numbers: 3, or 2,4, or duration=3.",
    )
    dates: str = choice("", DATES, "Dates", "How to read a date such as 01/02/2024.")
    wide: bool = flag("Wide: an episode to a row", "Each row is a whole episode, perhaps padded.")

    def columns(self) -> Columns:
        """Convert these options to the `Columns` that the reader takes."""
        named = {role: (name,) for role in ROLES if (name := getattr(self, role).strip())}
        missing = frozenset(split_names(self.missing))
        return Columns(named, missing, parse_cuts(self.cuts), self.dates, self.wide)
