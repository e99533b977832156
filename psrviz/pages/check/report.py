"""A whole report as one scene, with a chapter for each part of the work."""

from collections.abc import Iterator, Sequence
from functools import partial
from zlib import crc32

import numpy as np

from psrviz.checking.finding import Finding
from psrviz.checking.report import Report
from psrviz.checking.work import UserCore
from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError, listed
from psrviz.pages.base.view import Download, Place, View
from psrviz.pages.check import departures, screens
from psrviz.pages.check.matrices import choice_screen, core_screen, z_screen
from psrviz.pages.check.playing import psr_screens
from psrviz.pages.check.screens import Screen
from psrviz.pages.shared.downloads import z_csv
from psrviz.pages.shared.pictures import key_of_codes
from psrviz.pages.tracking.scene import MAX_STEPS, check_length
from psrviz.systems.psr import to_json
from psrviz.systems.sequences import Seq
from psrviz.web.scene import Answer, Frame, Question, Scene
from psrviz.web.text import Node, button, node, paragraph, span, strong

WALK = 20
"""Steps in the random history that a right PSR is played along."""

PARTS = {
    "z": "Z",
    "iterations": "Iterations",
    "core": "Core",
    "psr": "PSR",
    departures.STEP: "Function",
}

PLAYED = "psr", departures.STEP
"""The parts whose screens follow a history, and so make one chapter."""


def report_view(report: Report, run: Discovery | None, typed: str = "") -> View:
    """`typed` is a history to play.

    `run` is AD's, whose core stands in where the user has none. A function has no use for it.
    """
    system, history = report.system, _history(report, typed)
    parts = dict(_parts(report, run, history))
    feet = {part: _foot(report, part, history) for part in parts}
    unread = f"✕ Not checked: {listed(report.work.unread, 6)}. " if report.work.unread else ""
    frames = [
        Frame(
            unread + screen.caption,
            {**screen.panels, "_foot": feet[part]},
            screen.heading,
            {"step": part, "frame": i},
            chapter=list(parts).index(part) * (MAX_STEPS + 1) + (0 if part in PLAYED else i),
            grid=screen.grid,
        )
        for part, shown in parts.items()
        for i, screen in enumerate(shown)
    ]
    wanted = (
        {"step": "psr", "frame": len(history)} if typed and report.psr else _fault(report, history)
    )
    scene = Scene(
        f"check {crc32(report.message.encode())} {crc32(typed.encode())} {system.digest}",
        frames[0].grid,
        screens.AREAS,
        frames,
        next((i for i, frame in enumerate(frames) if frame.place == wanted), 0),
        key_of_codes(system),
        prompt="Click a cell to explain it, or drag to zoom.",
        source=f"{system.name}, your work checked",
    )
    answers = [screen.answer for shown in parts.values() for screen in shown]
    view = View.of(scene, partial(_answer, answers), causes=", ".join(report.causes) or "none")
    downloads = [Download("The finding, as JSON", ".check.json", partial(_finding_json, report))]
    if report.matrix:
        downloads.append(Download("The true Z, as CSV", "-true-Z.csv", partial(_true_csv, report)))
    return view.offering(*downloads)


def _parts(
    report: Report, run: Discovery | None, history: Seq
) -> Iterator[tuple[str, list[Screen]]]:
    system, work = report.system, report.work
    ours = UserCore((system.alphabet.steps[:1],), ((),))
    if run and run.iterations and run.iterations[-1].rank:
        ours = UserCore(run.iterations[-1].core_tests, run.iterations[-1].core_histories)
    if work.z and report.matrix:
        core, whose = (work.core, "your") if work.core and all(work.core) else (ours, "AD's")
        yield "z", [z_screen(system, work.z, report.matrix, core, whose)]
    if report.iterations:
        choices, total = enumerate(report.iterations.choices, 1), len(work.iterations)
        yield "iterations", [choice_screen(system, choice, i, total) for i, choice in choices]
    if work.core and report.core:
        yield "core", [core_screen(system, work.core, ours, report.core)]
    if report.psr:
        tests = work.core.tests if work.core else ()
        yield "psr", list(psr_screens(system, report.psr, tests, history))
    if report.ranking:
        yield departures.STEP, list(departures.departure_screens(system, report.ranking))
    elif report.function:
        finding = report.function.finding
        panels = {screens.FINDING: screens.finding_panel(finding)}
        grid = '"e" 1fr "foot" auto'
        yield departures.STEP, [Screen("Your function", screens.marked(finding), grid, panels)]


def _history(report: Report, typed: str) -> Seq:
    """What the user typed, or else the witness as far as it can happen, or else a walk."""
    system = report.system
    if not report.psr:
        return ()
    if typed:
        history = system.alphabet.parse(typed)
        check_length(len(history))
        system.state_after(history)
        return history
    if witness := report.psr.finding.witness:
        return witness[: min(len(system.trace(witness).states) - 1, MAX_STEPS)]
    if fault := report.psr.state_fault:
        return fault.history[: min(len(system.trace(fault.history).states) - 1, MAX_STEPS)]
    return system.walk(WALK, np.random.default_rng(0))


def _findings(report: Report) -> dict[str, Finding]:
    """Of each part that was given."""
    found = report.matrix, report.iterations, report.core, report.psr, report.function
    return {part: one.finding for part, one in zip(PARTS, found, strict=True) if one}


def _place(report: Report, part: str, history: Seq) -> dict[str, object]:
    """The frame of a part at which it goes wrong."""
    frame = 0
    if part == "iterations" and report.iterations and not report.iterations.finding.ok:
        frame = len(report.iterations.choices) - 1
    elif part == "psr" and report.psr and report.psr.history_at_fault:
        frame = min(len(report.psr.history_at_fault), len(history))
    elif part == departures.STEP and report.ranking:
        frame = departures.last_frames(report.ranking)[0]
    return {"step": part, "frame": frame}


def _fault(report: Report, history: Seq) -> dict[str, object]:
    findings = _findings(report)
    return _place(report, min(findings, key=lambda part: findings[part].ok), history)


def _foot(report: Report, shown: str, history: Seq) -> Node:
    """The verdict on the whole. It repeats nothing that the part on show says."""
    system, findings = report.system, _findings(report)
    first = report.findings[0]
    if report.ok:
        words = strong("✓ All that you gave is right.", "good"), ""
    elif first.ok:
        words = strong("✕ This cannot pass.", "warning"), ""
    else:
        of_iterations = report.iterations and first is report.iterations.finding
        lead = first.where.split(". ")[0].rstrip(".") + "." if of_iterations else ""
        why = "" if shown in findings and first.why == findings[shown].why else first.why
        advice = "" if first.slips else report.advice
        words = strong("✕ Something is wrong.", "warning"), lead or why or advice
    names = PARTS | ({"psr": "Part of a PSR"} if report.psr and report.psr.solved else {})
    buttons = [
        button(f"{'✓' if one.ok else '✕'} {names[part]}", {"goes": _place(report, part, history)})
        for part, one in findings.items()
        if len(findings) > 1
    ]
    if report.ranking and shown != departures.STEP:
        worst = {"goes": _place(report, departures.STEP, history)}
        buttons.append(button("Where it departs most", worst, "primary"))
    elif report.function and not report.ok:
        words = words[0], report.function.finding.where.split(". ")[0] + "."
    if report.psr:
        rng = np.random.default_rng(crc32(repr(history).encode()))
        walk = system.alphabet.write(system.walk(WALK, rng))
        playing = {"step": "psr", "frame": 0, "play": 2}
        if report.psr.history_at_fault is not None:
            buttons.append(button("Play the witness", {"set": {"history": ""}, "place": playing}))
        buttons.append(
            button("Play a random history", {"set": {"history": walk}, "place": playing})
        )
    remarks = "".join(f" {text}" for text in (words[1], report.not_checked) if text)
    verdict = paragraph(words[0], remarks, span(f" {report.standard}", "muted"))
    return node("div", "row outcome", verdict, *buttons)


def _answer(answers: Sequence[object], question: Question) -> Answer:
    frame = question["frame"]
    if not (0 <= frame < len(answers) and callable(answer := answers[frame])):
        raise InputError("There is no such matrix.")
    return answer(question)


def _finding_json(report: Report, _: Place) -> bytes:
    return to_json(report.summary())


def _true_csv(report: Report, _: Place) -> bytes:
    z, found = report.work.z, report.matrix
    assert z
    assert found
    return z_csv(report.system.alphabet, z.histories, z.tests, found.truth)
