"""What the frames of the Check page share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from psrviz.checking.finding import NO_SLIP, Finding
from psrviz.web.scene import Answer, Content, Question
from psrviz.web.text import Node, block, paragraph, strong

YOURS, TRUTH, DIFFERENCE = "Your Z", "The true Z", "Yours minus the truth"
CHOSEN, BLOCK = "The true Z, with your choice", "The true Z on your core"
SPECTRA, SPECTRUM = "Both spectra", "Singular values"
NEXT, GAPS, BELIEF, STATE = "Next observation", "Difference", "The system's state", "Your state"
YOUR_WEIGHTS, OUR_WEIGHTS = "Your weights", "Our weights for your core"
FINDING = "Finding"
RANKING, COMPARED = "Where it departs most", "Yours against the truth"

LARGEST = 1e6
"""A number that has run away is drawn as this large."""

AREAS = {
    "a": (YOURS, CHOSEN, BLOCK, NEXT, COMPARED),
    "b": (TRUTH, BELIEF),
    "c": (DIFFERENCE, STATE),
    "d": ("Factors", SPECTRA, SPECTRUM, GAPS, YOUR_WEIGHTS, OUR_WEIGHTS),
    "e": ("Cell", "Why", FINDING, RANKING),
    "foot": ("_foot",),
}

THREE_ABOVE = """
    "a a b b c c" 1.7fr
    "d d d e e e" 1fr
    "foot foot foot foot foot foot" auto / 1fr 1fr 1fr 1fr 1fr 1fr"""
RANKED = '"e a b" 1fr "foot foot foot" auto / 1.5fr 1.2fr 0.8fr'
ONE_BESIDE = '"a d" 1.1fr "a e" 1fr "foot foot" auto / 1.4fr 1fr'


@dataclass(frozen=True)
class Screen:
    """A frame, before it has its place among the others."""

    heading: str
    caption: str
    grid: str
    panels: Mapping[str, Content | None]
    answer: Callable[[Question], Answer] | None = None


def finding_panel(finding: Finding, *more: Node) -> Node:
    """Why, and the rules that are broken. The caption has said where."""
    slips = [paragraph(strong(slip.sentence, "warning")) for slip in finding.slips]
    if not (finding.ok or slips):
        slips = [paragraph(strong(NO_SLIP))]
    right = paragraph(strong("✓ Nothing is wrong here.", "good")) if finding.ok else None
    return block(right, *slips, *map(paragraph, finding.rules), *more)


def marked(finding: Finding) -> str:
    return f"{'✓' if finding.ok else '✕'} {finding.where}"
