"""How a run of AD ended, and how it was set up, in words."""

from psrviz.discovery.analytical import Discovery, DiscoveryOptions
from psrviz.discovery.verdict import HEADLINES, conditioning_warning
from psrviz.discovery.witness import Witness
from psrviz.errors import counted
from psrviz.figures.words import number, probability
from psrviz.planning.verdict import reward_line
from psrviz.systems.sequences import Alphabet
from psrviz.web.text import Child, Node, button, node, paragraph, row, span, strong


def describe(options: DiscoveryOptions) -> str:
    """The options that shape a run."""
    cutoff = "default" if options.tolerance is None else f"{options.tolerance:g} × σ1"
    repair = " · repaired" if options.repair else ""
    return f"tests grow at the {options.extend} · {options.select} · cutoff {cutoff}{repair}"


def witness_sentence(alphabet: Alphabet, witness: Witness) -> str:
    """What the system and the PSR each say of the witness."""
    truth, predicted = map(probability, witness.probabilities)
    if truth == predicted:
        predicted = f"{number(witness.before * witness.gap, 2)} more or less"
    spelled = alphabet.spell(witness.sequence)
    name = f"“{spelled}”" if len(spelled) <= 50 else f"[{alphabet.code(witness.sequence, 30)}]"
    return f"The witness {name} has probability {truth}, but the PSR gives it {predicted}."


def verdict_row(run: Discovery, buttons: bool = True) -> Node:
    """Whether the core is complete and, if not, a witness and the offer of a repair."""
    if not run.verdict:
        return row(paragraph("AD has not finished, so there is no verdict yet.", style="muted"))
    alphabet, witness, ending = run.system.alphabet, run.witness, run.verdict.ending
    words: list[Child] = [
        strong(
            f"{'✓' if run.complete else '✕'} {HEADLINES[ending]}. ",
            "good" if run.complete else "warning",
        ),
        run.verdict.explanation,
    ]
    if sizes := run.dimensions:
        kind = "exact" if sizes.exact else "numerical"
        measures = f"{counted(sizes.states, 'state')} · rank of U {sizes.rank_U} · {kind} dimension"
        words.append(span(f" {measures} {sizes.dimension}.", "muted"))
    if run.psr and (warning := conditioning_warning(run.iterations[-1].condition)):
        words.append(span(f" {warning}", "warning"))
    if buttons and (rewards := reward_line(run)):
        words.append(span(f" {rewards}", "muted"))
    actions = []
    if witness:
        words.append(f" {witness_sentence(alphabet, witness)}")
        steps = witness.sequence if witness.system > run.system.floor else witness.sequence[:-1]
        settings = {"history": alphabet.write(steps), "walk": 0, "psr": "discovered"}
        place = {"time": 0, "play": 2 if len(steps) < 20 else 30, "tabs": "Difference"}
        actions.append(
            button("Play the witness", {"page": "track", "set": settings, "place": place})
        )
    if run.options.repair:
        actions.append(button("Undo repair", {"set": {"repair": 0}}))
    elif run.psr and ending in ("early", "cutoff", "precision"):
        place = {"iteration": len(run.iterations) + 1}
        style = "primary" if ending == "early" else ""
        actions.append(button("Repair", {"set": {"repair": 1}, "place": place}, style))
    return node("div", "row outcome", paragraph(*words), *(actions if buttons else ()))
