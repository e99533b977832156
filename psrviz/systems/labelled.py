"""Tables as people hold them: arrays, lists, dicts, sparse matrices and data frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from math import prod
from numbers import Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from psrviz.arrays import Floats, Ints
from psrviz.errors import InputError, quoted
from psrviz.systems.distributions import ROW_TOLERANCE, Distributions, check_entries
from psrviz.systems.names import as_name

Labels = tuple[str, ...] | None


@dataclass(frozen=True)
class Labelled:
    """The non-zero entries of a table, with the labels of each axis that has any."""

    shape: tuple[int, ...]
    place: Ints
    """[axis, entry]."""
    values: NDArray[Any]
    labels: tuple[Labels, ...]

    @property
    def exact(self) -> bool:
        if self.values.dtype != object:
            return self.values.dtype.kind != "f" or bool(np.all(self.values == 1))
        return all(isinstance(value, Rational) or value == 1 for value in self.values)

    @property
    def floats(self) -> Floats:
        return self.values.astype(float)

    def repeated(self, count: int) -> "Labelled":
        """The same table for each of `count` actions."""
        check_entries(count * len(self.values))
        first = np.repeat(np.arange(count), len(self.values))
        place = np.vstack([first, np.tile(self.place, count)])
        values = np.tile(self.values, count)
        return Labelled((count, *self.shape), place, values, (None, *self.labels))

    def in_order(self, axis: int, names: Labels, what: str) -> "Labelled":
        """With one axis sorted by its labels into the order of `names`."""
        own = self.labels[axis]
        if own is None or names is None or own == names:
            return self
        if sorted(own) != sorted(names):
            odd = min(set(own) ^ set(names), default=own[0])
            raise InputError(f"The labels of {what} do not match the others, at {quoted(odd)}.")
        index, place = {name: i for i, name in enumerate(names)}, self.place.copy()
        place[axis] = np.array([index[name] for name in own])[place[axis]]
        labels = (*self.labels[:axis], names, *self.labels[axis + 1 :])
        return replace(self, place=place, labels=labels)

    def sums_to_one(self, axis: int) -> bool:
        shape = np.delete(self.shape, axis)
        lines = np.ravel_multi_index(tuple(np.delete(self.place, axis, 0)), tuple(shape))
        return bool(
            np.allclose(np.bincount(lines, self.floats, prod(shape)), 1, atol=ROW_TOLERANCE)
        )

    def distributions(self) -> Distributions:
        """With the last axis as columns, and all the others as rows."""
        row = np.ravel_multi_index(tuple(self.place[:-1]), self.shape[:-1])
        order = np.lexsort((self.place[-1], row))
        numbers, number = np.unique(self.values[order], return_inverse=True)
        column = self.place[-1, order].astype(np.int32)
        return Distributions(row[order], column, number, numbers.tolist())


def labelled(table: Any, what: str) -> Labelled:
    """Read a table of any rank. A dict's keys and a data frame's labels name the axes."""
    if sparse.issparse(table):
        cells = sparse.coo_array(table, copy=True)
        cells.sum_duplicates()
        cells.eliminate_zeros()
        place, values = np.array(cells.coords, int), _numbers(cells.data, what)
        return Labelled(cells.shape, place, values, (None,) * cells.ndim)
    if isinstance(table, Mapping):
        whole = labelled(list(table.values()), what)
        return replace(whole, labels=(tuple(map(as_name, table)), *whole.labels[1:]))
    if _holds_tables(table):
        return _stacked([labelled(part, what) for part in table], what)
    try:
        array = np.asarray(table)
    except ValueError:
        raise InputError(f"{what} must be a rectangular array.") from None
    if not array.ndim or not array.size:
        raise InputError(f"{what} must be an array of probabilities, not {quoted(repr(table))}.")
    array = _numbers(array, what)
    check_entries(int(np.count_nonzero(array)))
    axes = getattr(table, "axes", [range(size) for size in array.shape])
    labels = tuple(None if list(x) == list(range(len(x))) else tuple(map(as_name, x)) for x in axes)
    return Labelled(array.shape, np.array(np.nonzero(array)), array[array != 0], labels)


def _holds_tables(table: Any) -> bool:
    listed = isinstance(table, list | tuple) or (
        isinstance(table, np.ndarray) and table.dtype == object and table.ndim == 1
    )
    return listed and any(
        sparse.issparse(part) or isinstance(part, Mapping) or hasattr(part, "axes")
        for part in table
    )


def _stacked(parts: Sequence[Labelled], what: str) -> Labelled:
    if len(shapes := {part.shape for part in parts}) > 1:
        raise InputError(f"The parts of {what} differ in shape: {sorted(shapes)}.")
    labels = [next(filter(None, x), None) for x in zip(*(p.labels for p in parts), strict=True)]
    for axis, names in enumerate(labels):
        parts = [part.in_order(axis, names, what) for part in parts]
    first = np.repeat(np.arange(len(parts)), [len(part.values) for part in parts])
    check_entries(len(first))
    place = np.vstack([first, np.hstack([part.place for part in parts])])
    values = np.concatenate([part.values for part in parts])
    return Labelled((len(parts), *parts[0].shape), place, values, (None, *labels))


def _numbers(array: NDArray[Any], what: str) -> NDArray[Any]:
    """As integers, doubles, or objects that are each a Fraction or a double."""
    if array.dtype.kind in "biu":
        return array.astype(int)
    if array.dtype.kind == "f":
        # Single precision goes by its shortest decimal, so that its 0.1 stays 0.1.
        return (array.astype(str) if array.itemsize < 8 else array).astype(float, copy=False)

    def number(value: Any) -> Fraction | float:
        try:
            if isinstance(value, Rational | Decimal | str) and abs(float(Fraction(value))) < np.inf:
                return Fraction(value)
        except (ValueError, ArithmeticError):
            pass
        if isinstance(value, Real) and not isinstance(value, Rational):
            return float(value)
        raise InputError(f"{what} must hold probabilities, not {quoted(str(value))}.")

    return np.asarray(np.frompyfunc(number, 1, 1)(array), object)
