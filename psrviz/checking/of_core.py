"""Checking a user's core, and the core that they chose at each iteration."""

from dataclasses import dataclass

from psrviz.checking.finding import Finding, Slip, spelled
from psrviz.checking.work import UserCore
from psrviz.discovery.candidates import Candidates, Side
from psrviz.discovery.dimension import Spans
from psrviz.discovery.factors import ExactZ
from psrviz.discovery.loop import first_candidates
from psrviz.discovery.run import discover
from psrviz.discovery.verdict import visible_rank
from psrviz.errors import counted
from psrviz.systems.arithmetic import Array
from psrviz.systems.sequences import Seq


@dataclass(frozen=True)
class CoreCheck:
    """The result of checking a user's core."""

    finding: Finding
    rank: int
    """The rank of the matrix of P(test | history) over the core's tests and histories."""
    independent: bool
    """Whether that rank equals the number of tests (of histories, if no tests were given). If so,
    weights can be solved for, even when the core has too few tests."""


def check_core(spans: Spans, core: UserCore, needed: int, of: str = "the system") -> CoreCheck:
    """Check that `core` has `needed` independent tests, with histories that tell them apart.

    The user may leave out either the tests or the histories, and may give more histories than
    tests. `needed` is the rank that the core must reach, and `of` tells the user what has that
    rank: "the system" or "that Z".
    """
    arithmetic, system = spans.arithmetic, spans.arithmetic.system
    tests, histories = core
    rows = arithmetic.beliefs(histories) if histories else spans.beliefs
    columns = arithmetic.outcomes(tests) if tests else spans.outcomes
    rank = arithmetic.rank(arithmetic.dot(rows, columns.T))
    kind, plural, members = (
        ("test", "tests", tests) if tests else ("history", "histories", histories)
    )
    vectors, other_basis = (columns, spans.beliefs) if tests else (rows, spans.outcomes)
    dependent = [] if rank == len(members) else _dependent(spans, vectors, other_basis)
    distinct, slips, rules = len(members) - len(dependent), [], []
    for i in dependent[:1]:
        sentence = f"{kind.capitalize()} {i + 1}, {spelled(system.alphabet, members[i])}, is " + (
            "a linear combination of those before it." if vectors[i].any() else "impossible."
        )
        slips.append(Slip("dependent-tests", sentence))
    if distinct < needed:
        sentence = f"It lacks {counted(needed - distinct, kind, plural)}."
        slips.append(Slip("missing-test", sentence))
    if rank < distinct:
        sentence = (
            f"Over your histories the tests are not independent: only {rank} can be told apart."
        )
        slips.append(Slip("dependent-tests", sentence))
    if tests:
        impossible = [h for h, row in zip(histories, rows, strict=False) if not row.any()]
        rules = [
            f"The history {spelled(system.alphabet, h)} is impossible." for h in impossible[:1]
        ]
    has = f"{counted(len(members), kind, plural)} of rank {rank}"
    if slips or rules:
        text = f"Your core is wrong: it has {has}, and {of} has rank {needed}."
    else:
        text = f"Your core is right: it has {has}, which is the rank of {of}."
    finding = Finding(not (slips or rules), text, tuple(slips), tuple(rules))
    return CoreCheck(finding, rank, rank == len(members))


def _dependent(spans: Spans, vectors: Array, other_basis: Array) -> list[int]:
    """Return the indices of the vectors whose row or column of Z depends on the earlier ones.

    `vectors` are the outcome vectors of tests, and `other_basis` spans the reachable beliefs; or
    they are the beliefs after histories, and `other_basis` spans the outcome vectors.
    """
    arithmetic = spans.arithmetic
    lines = arithmetic.dot(vectors, other_basis.T)
    basis, dependent = lines[:0], []
    for i, line in enumerate(lines):
        if (larger := arithmetic.extend(basis, line)) is basis:
            dependent.append(i)
        basis = larger
    return dependent


@dataclass(frozen=True)
class Choice:
    """One of the user's iterations of AD: the Z at that iteration, and the core that they chose.

    `histories` and `tests` are the rows and columns of that Z. After the first iteration, they are
    built from the user's previous core.
    """

    histories: Candidates
    tests: Candidates
    core: UserCore
    finding: Finding
    same_as_ours: bool
    """Whether psrviz's own run of AD chose the same tests and histories at this iteration."""


@dataclass(frozen=True)
class IterationsCheck:
    """The result of checking the cores that a user chose at the iterations of AD."""

    finding: Finding
    choices: tuple[Choice, ...]
    """The iterations up to and including the first invalid one, since later ones build on it."""


def check_iterations(spans: Spans, cores: tuple[UserCore, ...]) -> IterationsCheck:
    """Check that each of `cores` is a valid choice at its iteration of AD.

    The paper on AD does not say whether tests are extended at the front or at the back, so either
    side is accepted, provided that every iteration uses the same side. If the cores fail on both,
    the result is for the side on which more iterations are valid.
    """
    front = _check_side(spans, cores, "front")
    if front.finding.ok:
        return front
    back = _check_side(spans, cores, "back")
    return back if back.finding.ok or len(back.choices) > len(front.choices) else front


def _check_side(spans: Spans, cores: tuple[UserCore, ...], side: Side) -> IterationsCheck:
    """Check the iterations on the assumption that tests are extended at `side`."""
    system, choices = spans.arithmetic.system, list[Choice]()
    alphabet, ours = system.alphabet, discover(system, extend=side).iterations
    histories, tests = first_candidates(alphabet)
    for number, core in enumerate(cores, 1):
        z = ExactZ(system, histories, tests)
        finding = _check_choice(spans, z, core)
        same = any(
            (set(at.core_tests), set(at.core_histories)) == tuple(map(set, core))
            for at in ours[number - 1 : number]
        )
        choices.append(Choice(z.histories, z.tests, core, finding, same))
        if not finding.ok:
            text = f"Iteration {number} is the first with an invalid choice. {finding.where}"
            return IterationsCheck(
                Finding(False, text, finding.slips, finding.rules), tuple(choices)
            )
        histories = Candidates.around(alphabet, "back", core.histories)
        tests = Candidates.around(alphabet, side, core.tests)
    sizes = [0, *(len(core.tests) for core in cores)]
    if sizes[-2] < sizes[-1] < (rank := _rank(spans, ExactZ(system, histories, tests))):
        text = f"Your choices are valid, but they stop too soon, at rank {sizes[-1]}."
        slip = Slip("missing-test", f"The next Z has rank {rank}.")
        return IterationsCheck(Finding(False, text, (slip,)), tuple(choices))
    text = f"Your choices are valid in {counted(len(cores), 'iteration')}"
    different = [number for number, choice in enumerate(choices, 1) if not choice.same_as_ours]
    text += f", though from iteration {different[0]} they differ from ours." if different else "."
    if sizes[-1] < spans.dimension:
        text += f" AD's own stopping rule ends them at rank {sizes[-1]} of {spans.dimension}."
    return IterationsCheck(Finding(True, text), tuple(choices))


def _check_choice(spans: Spans, z: ExactZ, core: UserCore) -> Finding:
    """Check that `core` is taken from `z`, and that its tests are a largest independent set."""
    alphabet = z.tests.alphabet
    if not (core.tests and core.histories):
        return Finding(False, "A core needs both tests and histories.")
    for kind, picked, candidates in (
        ("test", core.tests, z.tests),
        ("history", core.histories, z.histories),
    ):
        # Sequences of at most one step are always accepted, because some implementations keep
        # the first Z's rows and columns in every later Z.
        not_in_z: set[Seq] = {each for each in picked if len(each) > 1} - set(candidates)
        for sequence in sorted(not_in_z)[:1]:
            return Finding(False, f"The {kind} {spelled(alphabet, sequence)} is not in that Z.")
    return check_core(spans, core, _rank(spans, z), "that Z").finding


def _rank(spans: Spans, z: ExactZ) -> int:
    """The numerical rank of `z`, capped at the system's dimension."""
    return min(visible_rank(spans.arithmetic.system, z), spans.dimension)
