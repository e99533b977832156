"""How a table is to be read, as the command line and the page ask it."""

from dataclasses import dataclass

from psrviz.data.logs.columns import Columns, parse_cuts
from psrviz.options import Options, flag, text


@dataclass(frozen=True)
class ColumnOptions(Options):
    episode: str = text("Episode", "The column that tells episodes apart, or - for none.")
    action: str = text("Action", "The column of actions, or - for none.")
    observation: str = text("Observation", "The column of what each action led to.")
    reward: str = text("Reward", "A column of rewards, to make part of the observation.")
    order: str = text("Order", "A column of numbers that orders each episode, or - for none.")
    cuts: str = text(
        "Cuts, such as 2,4",
        "Where to cut continuous numbers: 3, or 2,4, or duration=3.",
    )
    wide: bool = flag("Wide: an episode to a row", "Each row is a whole episode, perhaps padded.")

    def columns(self) -> Columns:
        """Several observation columns have commas between them."""
        seen = tuple(filter(None, map(str.strip, self.observation.split(","))))
        cuts = parse_cuts(self.cuts)
        return Columns(self.episode, self.action, seen, self.reward, self.order, cuts, self.wide)
