"""Which system a user is looking at, and taking in their own."""

import io
from hashlib import sha256
from weakref import WeakSet

from psrviz.errors import InputError, quoted
from psrviz.systems.catalogue import built_in, read_stream
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.system import System
from psrviz.ui import results
from psrviz.ui.session import current
from psrviz.ui.shared import LAUNCH
from psrviz.views.settings import YOURS

MAX_HELD_BYTES = 2 << 30
"""Of all users' own models together."""

_HELD: WeakSet[Pomdp] = WeakSet()


def own_model() -> System | None:
    return current().model or LAUNCH.system


def chosen(example: str) -> tuple[str, System]:
    """The name and the system. Without a choice, the launch's domain or the page's example."""
    session = current()
    name = session.settings.domain or LAUNCH.domain or example
    if name != YOURS:
        try:
            return name, built_in(name)
        except InputError as error:
            session.change({"domain": None})
            session.problems.append(str(error))
            return chosen(example)
    if system := own_model():
        return name, system
    raise InputError(
        "This link was made with an uploaded or edited model, which a link cannot hold. The file "
        "has to be sent along: open it under “Your file”, and this view will come back."
    )


def take_in() -> None:
    """Read a waiting upload or edit. If it is refused, the user keeps what they had."""
    session = current()
    if not session.incoming:
        return
    name, data = session.incoming
    try:
        key = name, sha256(data).digest()
        model = results.computed("Reading", key, False, read_stream, io.BytesIO(data), name)
        if sum(map(_bytes_in, {*_HELD, model})) > MAX_HELD_BYTES:
            raise InputError("The server holds as many large models as it can. Try again later.")
    except InputError as error:
        session.problems, session.fault = [f"Cannot use {quoted(name)}. {error}"], error.line
    else:
        _HELD.add(model)
        awaited = session.settings.domain == YOURS and not own_model()  # by a link
        if not awaited:
            session.change({"domain": YOURS})
        session.model, session.fault, session.problems = model, None, []
    session.incoming = None


def _bytes_in(model: Pomdp) -> int:
    return len(model.source.text) + 60 * len(model.weights)
