"""A user's PSR, from any file that Check your work accepts."""

import numpy as np

from psrviz.checking.checker import psr_in
from psrviz.checking.formats import read_fields
from psrviz.checking.work import work_from
from psrviz.errors import InputError, quoted
from psrviz.learning.estimators.conversion import as_psr
from psrviz.systems.psr import Psr, read_psr
from psrviz.systems.system import System


def read_own_psr(data: bytes, system: System) -> Psr:
    """A saved PSR has names of its own. Any other file is read with those of `system`."""
    fields = read_fields(data)
    if "format" in fields:
        return read_psr(data)
    work = work_from(system.alphabet, fields)
    if work.unread:
        raise InputError(f"It has an array under the unknown key {quoted(work.unread[0])}.")
    psr = psr_in(system, work)
    if not all(np.isfinite(array).all() for array in psr.parameters().values()):
        raise InputError("Its arrays must hold finite numbers.")
    # Planning needs a state made of probabilities, which one in another basis is not.
    return psr if psr.tests else as_psr(psr)
