"""What the steps of an iteration say, whatever its Z is made from."""

from psrviz.discovery.loop import Iteration
from psrviz.errors import counted
from psrviz.figures.words import listing, number


def extending(at: Iteration) -> str:
    """Where the rows and the columns come from."""
    size = f"{counted(at.rows, 'history', 'histories')} by {counted(at.columns, 'test')}"
    if at.previous_rank is None:
        return (
            "Make a table, Z, with a row for each history (what has happened; ∅ is nothing yet) "
            f"and a column for each test (what might happen next). Start with short ones: {size}."
        )
    repair = f"Repair: add the pieces of the witness {at.tests.alphabet.code(at.fed_back, 40)}"
    verb = f"{repair}, then extend" if at.fed_back else "Extend"
    return (
        f"{verb} the core of {at.previous_rank} by one step, each history at the back and each "
        f"test at the {at.tests.side}: {size}."
    )


def measuring(at: Iteration) -> str:
    """What the singular values are for."""
    values = at.singular_values
    return (
        "How many of Z's columns are independent? Its singular values tell: one for each "
        f"direction, from {number(values[0], 3)} down to {number(values[-1], 2)}."
    )


def selecting(at: Iteration) -> str:
    """Which tests the core has."""
    if not at.rank:
        return "With rank 0 there is nothing to select."
    return (
        f"Keep {counted(at.rank, 'independent row' if at.invertible else 'row')} and as many "
        f"columns: the core. Its tests are {listing(at.tests.alphabet, at.core_tests)}."
    )


def comparing(at: Iteration, is_last: bool) -> str:
    """Whether the rank grew, and what follows from that."""
    if not at.invertible:
        fault = "its core block is singular" if at.rank else "nothing is above the cutoff"
        return f"The rank is {at.rank}, but {fault}, so discovery ends here with no PSR."
    onward = "discovery should go on, but it was stopped" if is_last else "discovery goes on"
    if at.previous_rank is None:
        return (
            f"This first Z has rank {at.rank}, which gives {counted(at.rank, 'core test')}. "
            f"Longer histories and tests may add more, so {onward}."
        )
    if at.grew:
        return f"The rank grew from {at.previous_rank} to {at.rank}, so {onward}."
    change = "stayed at" if at.rank == at.previous_rank else f"fell from {at.previous_rank} to"
    return (
        f"The rank {change} {at.rank}, so the stopping rule ends with "
        f"{counted(at.rank, 'core test')}."
    )
