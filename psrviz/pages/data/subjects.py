"""The loss on each episode and each group."""

import numpy as np

from psrviz.figures.episode_losses import episode_losses
from psrviz.learning.logs.by_episode import EpisodeLosses
from psrviz.pages.shared.tables import table
from psrviz.web.scene import Frame
from psrviz.web.text import Node, block, button, paragraph

BY_EPISODE, SUMMARY = "Loss by episode", "Who differs"
GRID = '"episodes groups" 1fr "foot foot" auto / 2.4fr 1fr'
AREAS = {"episodes": [BY_EPISODE], "groups": [SUMMARY]}

MOST_DOTS, MOST_GROUPS = 1000, 40
"""Of more episodes, only the oddest and an even sample are drawn. The download has them all."""


def episodes_frame(
    losses: EpisodeLosses,
    opening: str,
    notes: list[str],
    can_follow: bool,
    foot: Node,
    chapter: int,
) -> Frame:
    """`opening` says which steps were scored, and `notes` what went wrong in that."""
    panels = {BY_EPISODE: None, SUMMARY: _summary(losses, notes, can_follow), "_foot": foot}
    place = {"iteration": "fit", "step": "episodes"}
    if not (count := len(losses.episodes)):
        return Frame(opening, panels, "The fit", place, chapter, "Each episode", grid=GRID)
    log, is_odd = losses.log, losses.is_odd
    shown = np.arange(0, count, -(-count // MOST_DOTS))
    shown = np.union1d(shown, np.flatnonzero(is_odd)[:MOST_DOTS])
    means = {name: group.loss for name, group in losses.groups.items()}
    if 0 < len(means) <= MOST_GROUPS:
        groups = np.array(log.groups)[losses.episodes[shown]]
        shown, groups = shown[order := np.argsort(groups, kind="stable")], groups[order]
    else:
        groups, means = np.full(len(shown), ""), {"": losses.bits.sum() / losses.steps.sum()}
    names = [log.label(i) for i in losses.episodes[shown]]
    figure = episode_losses(names, losses.losses[shown], is_odd[shown], groups.tolist(), means)
    part = f" Only {len(shown):,} of the {count:,} are drawn." if len(shown) < count else ""
    caption = f"{opening} The higher a dot is, the worse that episode was predicted.{part}"
    return Frame(
        caption, panels | {BY_EPISODE: figure}, "The fit", place, chapter, "Each episode", grid=GRID
    )


def _summary(losses: EpisodeLosses, notes: list[str], can_follow: bool) -> Node:
    groups = list(losses.groups.items())
    rows = (
        [
            name,
            f"{len(group.bits):,}",
            f"{group.loss:.3f}" + (f" ± {group.standard_error:.3f}" if len(group.bits) > 1 else ""),
        ]
        for name, group in groups[:MOST_GROUPS]
    )
    buttons = []
    if can_follow:
        for word, at in ("worst", losses.losses.argmax()), ("best", losses.losses.argmin()):
            episode = int(losses.episodes[at])
            message = {"set": {"follow": episode + 1, "start": ""}, "place": {"step": "follow"}}
            name = losses.log.label(episode)[:16]
            buttons.append(paragraph(button(f"Follow the {word}: {name}", message)))
    return block(
        *(paragraph(note, style="warning") for note in notes),
        paragraph(losses.about_odd_ones),
        table(("Group", "Episodes", "Bits"), rows) if groups else None,
        paragraph(f"And {len(groups) - MOST_GROUPS:,} more.") if groups[MOST_GROUPS:] else None,
        *buttons,
    )
