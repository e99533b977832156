"""Counts from a log, in time and memory that grow linearly with it."""

from collections.abc import Iterable

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.data.counts import Entries, Sequences
from psrviz.data.episodes import Episodes
from psrviz.systems.sequences import Seq

OFTEN = 10
"""A history gets a row in Z only if it occurred at least this often."""

PIECE = 1_000_000
"""The steps that are matched at a time, which bounds the memory used."""


class LogCounts:
    """The `Counts` of a log.

    With reset a history is how an episode began, and otherwise it is any suffix. Only stretches
    that were observed throughout are counted.
    """

    def __init__(self, episodes: Episodes, reset: bool) -> None:
        self.alphabet, self.reset = episodes.alphabet, reset
        # The log becomes the tokens a o a o …, with a pair of marks before each episode and after
        # the last. A step that was not observed becomes two tokens that no sequence contains.
        self._gap = max(self.alphabet.shape)
        self._mark = self._gap + 1
        pairs = np.stack([episodes.action_indices, episodes.observation_indices], axis=1).astype(
            np.int16
        )
        pairs[~episodes.observed] = self._gap
        self._tokens = np.insert(pairs, episodes.bounds, self._mark, axis=0).ravel()
        self._places = 2 * np.flatnonzero(self._tokens[::2] < self._gap)

    def collect(self, histories: Sequences, tests: Sequences) -> None:
        """A log has no more to give."""

    def seen(self, histories: Sequences) -> Bools:
        return (self.occurrences(histories) >= OFTEN) | [not history for history in histories]

    def occurrences(self, histories: Sequences) -> Ints:
        """How often each history was followed by another step."""
        return self._table(histories, _Tree([()], self._mark))[:, 0]

    def followers(self, tests: Sequences) -> Ints:
        """How often each test occurred, anywhere."""
        tree = _Tree(map(_flat, tests), self._mark)
        return tree.totals(self._tally(_Tree([()], self._mark), tree).T)[tree.ends, 0]

    def entries(self, histories: Sequences, tests: Sequences) -> Entries:
        """P(t | h) is the product, over t's steps, of #(… a o) / #(… a).

        Dividing #(h t) by the times that t's actions were taken would be wrong as soon as the
        actions depend on what was seen. So the trials are those of t's first action, times the
        share that went on with each later action.
        """
        tree = _Tree(map(_flat, tests), self._mark)
        counts = self._table(histories, tree)
        trials: Floats = counts.astype(float)
        for depth in range(2, tree.depths.max() + 1):
            nodes = np.flatnonzero(tree.depths == depth)
            parents = tree.parents[nodes]
            trials[:, nodes] = trials[:, parents]
            if depth % 2:
                before = counts[:, parents]
                trials[:, nodes] *= np.where(before, counts[:, nodes] / np.maximum(before, 1), 1)
        occurrences = counts[:, 0]
        return Entries(
            counts[:, tree.ends], trials[:, tree.ends], occurrences / max(occurrences.max(), 1)
        )

    def _table(self, histories: Sequences, futures: "_Tree") -> Ints:
        """[history, node]: how often each node of `futures` followed each history."""
        mark = (self._mark,) if self.reset else ()
        pasts = _Tree((_flat(history)[::-1] + mark for history in histories), self._mark)
        return futures.totals(pasts.totals(self._tally(pasts, futures))[pasts.ends].T).T

    def _tally(self, pasts: "_Tree", futures: "_Tree") -> Ints:
        """[past, future]: at how many steps these two nodes were the longest matches."""
        shape = len(pasts.parents), len(futures.parents)
        tally = np.zeros(shape[0] * shape[1], int)
        for first in range(0, len(self._places), PIECE):
            places = self._places[first : first + PIECE]
            past = pasts.longest_match(self._tokens, places - 1, -1)
            future = futures.longest_match(self._tokens, places, 1)
            np.add.at(tally, past * shape[1] + future, 1)
        return tally.reshape(shape)


class _Tree:
    """A trie of sequences of tokens. Node 0 is the root, and a parent comes before its children."""

    def __init__(self, sequences: Iterable[tuple[int, ...]], largest_token: int) -> None:
        nodes: dict[tuple[int, int], int] = {}
        parents, depths, ends = [0], [0], []
        for sequence in sequences:
            node = 0
            for token in sequence:
                if (node, token) not in nodes:
                    nodes[node, token] = len(parents)
                    parents.append(node)
                    depths.append(depths[node] + 1)
                node = nodes[node, token]
            ends.append(node)
        self.parents, self.depths, self.ends = np.array(parents), np.array(depths), ends
        self._children = np.zeros((len(parents), largest_token + 1), np.int32)
        for edge, node in nodes.items():
            self._children[edge] = node

    def longest_match(self, tokens: Ints, places: Ints, direction: int) -> Ints:
        """For each place, the node of the longest sequence in the tree that begins there."""
        matches, going = np.zeros(len(places), int), np.arange(len(places))
        for depth in range(self.depths.max()):
            children = self._children[matches[going], tokens[places[going] + direction * depth]]
            going = going[children > 0]
            matches[going] = children[children > 0]
        return matches

    def totals(self, rows: Ints) -> Ints:
        """From a row for each node to the sum of the rows under each node."""
        totals = rows.copy()
        for node in range(len(self.parents) - 1, 0, -1):
            totals[self.parents[node]] += totals[node]
        return totals


def _flat(sequence: Seq) -> tuple[int, ...]:
    return sum(sequence, ())
