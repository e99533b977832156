"""The controls above a user's log: which column is which, and what is to be predicted."""

from collections.abc import Mapping, Sequence

from psrviz.data.logs.columns import NO_COLUMN, join_names
from psrviz.data.logs.options import ColumnOptions
from psrviz.pages.base.controls import control, select
from psrviz.pages.data.preview import Preview
from psrviz.web.text import Node, button, node, row, span

MOST_COLUMNS = 200
"""On offer in a select box. Others can be typed."""

JOINABLE = "episode", "action", "previous", "observation", "order"
"""The roles whose select box can add a second column to the first."""

AFRESH = {"follow": "", "start": ""}
"""Other columns make other episodes, so the one that was being followed is forgotten."""


def column_controls(options: ColumnOptions, preview: Preview) -> Node:
    typed = [control(options, "missing"), control(options, "cuts")]
    if not preview.has_header:
        return row(*typed, control(options, "wide"))
    if options.wide:
        choosers = (_chooser(options, preview, role) for role in ("episode", "group"))
        return row(control(options, "wide"), *choosers, *typed)
    inputs = ["action"] if options.action not in ("", NO_COLUMN) or not options.previous else []
    inputs += ["previous"] if options.previous else []
    roles = "episode", *inputs, "observation", "reward", "group", "order"
    return node(
        "div",
        "",
        row(*(_chooser(options, preview, role) for role in roles)),
        row(
            *_question(preview.roles),
            *typed,
            None if preview.roles.get("observation") else control(options, "wide"),
        ),
    )


def _chooser(options: ColumnOptions, preview: Preview, role: str) -> Node:
    names = [name for name in preview.header[:MOST_COLUMNS] if name]
    chosen, given = preview.roles.get(role, []), getattr(options, role)
    found = [] if given else chosen
    offered = {"": found[0] if found else "none"} | ({NO_COLUMN: "none"} if found else {})
    offered |= {name: name for name in names}
    if chosen and role in JOINABLE:
        offered |= {
            join_names([*chosen, name]): f"+ {name}" for name in names if name not in chosen
        }
    return select(role, options.declared()[role].label, offered, given, {"set": AFRESH})


def _question(roles: Mapping[str, Sequence[str]]) -> list[Node]:
    """The same two columns can be read in two ways, and one click changes between them."""
    is_subject = bool(roles.get("previous"))
    done, led_to = (
        roles.get(role, [])
        for role in (("observation", "previous") if is_subject else ("action", "observation"))
    )
    if not (done and led_to):
        hint = "With an action and what it led to, you can predict the task or the subject."
        return [span(hint, "muted")]
    if set(done) & set(led_to) or (is_subject and roles.get("action")):
        return []
    choice, outcome = (" and ".join(names)[:24] for names in (done, led_to))
    task = {"action": join_names(done), "observation": join_names(led_to), "previous": ""}
    subject = {"action": "", "observation": join_names(done), "previous": join_names(led_to)}

    def answer(label: str, columns: dict[str, str], is_chosen: bool) -> Node:
        message = {"set": columns | AFRESH | {"rank": "", "model": "", "reward": ""}}
        made = button(label, {"set": {}} if is_chosen else message, "primary" if is_chosen else "")
        made[1]["aria-pressed"] = str(is_chosen).lower()
        return made

    return [
        span("Predict", "muted"),
        answer(f"The task: {outcome}, given {choice}", task, not is_subject),
        answer(f"The subject: {choice}, given the last {outcome}", subject, is_subject),
    ]
