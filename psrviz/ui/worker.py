"""A process that does background work: pickled tasks in, each one's snapshots out."""

import contextlib
import os
import pickle
import signal
import sys
import traceback

import psrviz.views.learning  # noqa: F401  (loaded before it is needed)
from psrviz.errors import InputError, OverBudget

MAX_GIGABYTES = 4


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when the server closes its input
    if sys.platform == "linux":
        import resource

        os.nice(10)  # pages come first
        with contextlib.suppress(ValueError):  # a lower limit is already set
            resource.setrlimit(resource.RLIMIT_AS, (MAX_GIGABYTES << 30,) * 2)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            _send("done", _perform())


def _perform() -> InputError | None:
    work = pickle.load(sys.stdin.buffer)
    try:
        for snapshot in work():
            _send("snapshot", pickle.dumps(snapshot))
    except InputError as error:
        return error
    except OverBudget as reason:
        return InputError(str(reason))
    except MemoryError:
        return InputError(f"That needs more than the budget of {MAX_GIGABYTES} GB of memory.")
    except BrokenPipeError:
        raise
    except Exception:
        traceback.print_exc()
        return InputError("That failed unexpectedly. The server's log has the details.")
    return None


def _send(kind: str, content: object) -> None:
    pickle.dump((kind, content), sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
