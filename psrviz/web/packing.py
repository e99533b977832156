"""Scenes as JSON in which every repeated part appears once.

A frame holds whole figures, but most of each is the same as in the frame before. So every list
and dict goes into a pool, and is referred to by its index. The player can then tell that a panel
has not changed without looking inside it.
"""

from base64 import b64encode
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

_PLAIN = (str, int, float, bool, type(None), np.generic)


def pack(value: object) -> bytes:
    """A JSON list of parts. The last one refers to the whole."""
    parts: dict[bytes, int] = {}
    seen: dict[int, tuple[object, dict[str, int]]] = {}

    def refer(part: Any) -> Any:
        if isinstance(part, _PLAIN):
            return part
        if id(part) not in seen:
            text = orjson.dumps(flatten(part), option=orjson.OPT_SERIALIZE_NUMPY)
            seen[id(part)] = part, {"$": parts.setdefault(text, len(parts))}  # keeps the id taken
        return seen[id(part)][1]

    def flatten(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: refer(item) for key, item in part.items()}
        if isinstance(part, np.ndarray):
            singles = np.ascontiguousarray(part, "<f4")  # enough for display
            return singles if part.ndim == 1 else _matrix(singles)
        if is_dataclass(part):
            return {field.name: refer(getattr(part, field.name)) for field in fields(part)}
        return [item if isinstance(item, _PLAIN) else refer(item) for item in part]

    whole = orjson.dumps(refer(value))
    return b"[" + b",".join([*parts, whole]) + b"]"


def _matrix(singles: NDArray[np.float32]) -> dict[str, object]:
    """All the entries or, if most are 0 or most are missing, the others and their places."""
    height, width = singles.shape
    shape = {"height": height, "width": width}
    for fill, others in (0, singles != 0), (None, ~np.isnan(singles)):
        if 2 * np.count_nonzero(others) < singles.size:
            places = _base64(np.flatnonzero(others).astype("<u4"))
            return {"float32": _base64(singles[others]), "places": places, "fill": fill, **shape}
    return {"float32": _base64(singles), **shape}


def _base64(values: NDArray[Any]) -> str:
    return b64encode(values.tobytes()).decode()
