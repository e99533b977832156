"""Counting histories and tests in a log, in time and memory that are linear in its length."""

from collections.abc import Iterable

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.data.counts import Entries, Sequences
from psrviz.data.episodes import Episodes
from psrviz.systems.sequences import Seq

OFTEN = 10
"""A history gets a row in Z only if it occurred at least this often."""

PIECE = 1_000_000
"""The number of steps that are matched at a time, which bounds the memory used."""


class LogCounts:
    """The `Counts` of a log.

    If `reset` is true, a history is counted only at the start of an episode. Otherwise it is
    counted wherever it occurs. An occurrence counts only if all its steps were observed.
    """

    def __init__(self, episodes: Episodes, reset: bool) -> None:
        self.alphabet, self.reset = episodes.alphabet, reset
        # The log becomes the tokens a o a o …, with two boundary tokens before each episode and
        # after the last. An unobserved step becomes two gap tokens, which match no history or test.
        # `_positions` has the index of the action token of each observed step.
        self._gap = max(self.alphabet.shape)
        self._boundary = self._gap + 1
        pairs = np.stack([episodes.action_indices, episodes.observation_indices], axis=1).astype(
            np.int16
        )
        pairs[~episodes.observed] = self._gap
        self._tokens = np.insert(pairs, episodes.bounds, self._boundary, axis=0).ravel()
        self._positions = 2 * np.flatnonzero(self._tokens[::2] < self._gap)

    def collect(self, histories: Sequences, tests: Sequences) -> None:
        """Do nothing, since a log is fixed."""

    def seen(self, histories: Sequences) -> Bools:
        """Whether each history is empty or has occurred at least OFTEN times."""
        return (self.occurrences(histories) >= OFTEN) | [not history for history in histories]

    def occurrences(self, histories: Sequences) -> Ints:
        """How often each history was followed by another observed step."""
        return self._table(histories, _Tree([()], self._boundary))[:, 0]

    def followers(self, tests: Sequences) -> Ints:
        """How often each test occurred, anywhere."""
        tree = _Tree(map(_flat, tests), self._boundary)
        return tree.totals(self._tally(_Tree([()], self._boundary), tree).T)[tree.ends, 0]

    def entries(self, histories: Sequences, tests: Sequences) -> Entries:
        """Estimate P(t | h) as the product, over t's steps, of #(… a o) / #(… a).

        Here # is a count, and … is h followed by the earlier steps of t. Simply dividing #(h t) by
        the number of times that t's actions followed h would be biased whenever the actions depend
        on earlier observations.

        The successes are #(h t), and the trials are weighted so that successes / trials is that
        product: the count of h followed by t's first action is multiplied by #(… a) / #(…) for
        each later action a.
        """
        tree = _Tree(map(_flat, tests), self._boundary)
        counts = self._table(histories, tree)
        trials: Floats = counts.astype(float)
        for depth in range(2, tree.depths.max() + 1):
            nodes = np.flatnonzero(tree.depths == depth)
            parents = tree.parents[nodes]
            trials[:, nodes] = trials[:, parents]
            if depth % 2:  # The nodes at odd depths end in an action.
                parent_counts = counts[:, parents]
                trials[:, nodes] *= np.where(
                    parent_counts, counts[:, nodes] / np.maximum(parent_counts, 1), 1
                )
        occurrences = counts[:, 0]
        return Entries(
            counts[:, tree.ends], trials[:, tree.ends], occurrences / max(occurrences.max(), 1)
        )

    def _table(self, histories: Sequences, futures: "_Tree") -> Ints:
        """[history, node]: how often each node of `futures` followed each history."""
        boundary = (self._boundary,) if self.reset else ()
        pasts = _Tree((_flat(history)[::-1] + boundary for history in histories), self._boundary)
        return futures.totals(pasts.totals(self._tally(pasts, futures))[pasts.ends].T).T

    def _tally(self, pasts: "_Tree", futures: "_Tree") -> Ints:
        """[past node, future node]: how many observed steps of the log have this pair of nodes.

        A step's past node is the longest match in `pasts`, reading backwards from just before the
        step. Its future node is the longest match in `futures`, reading forwards from the step.
        """
        shape = len(pasts.parents), len(futures.parents)
        tally = np.zeros(shape[0] * shape[1], int)
        for first in range(0, len(self._positions), PIECE):
            positions = self._positions[first : first + PIECE]
            past = pasts.longest_match(self._tokens, positions - 1, -1)
            future = futures.longest_match(self._tokens, positions, 1)
            np.add.at(tally, past * shape[1] + future, 1)
        return tally.reshape(shape)


class _Tree:
    """A trie of sequences of tokens.

    Node 0 is the root, and a parent comes before its children. `ends[i]` is the node of sequence i.
    """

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

    def longest_match(self, tokens: Ints, starts: Ints, direction: int) -> Ints:
        """For each index in `starts`, the deepest node that matches the tokens read from there.

        `direction` is 1 to read forwards, and -1 to read backwards.
        """
        matches, active = np.zeros(len(starts), int), np.arange(len(starts))
        for depth in range(self.depths.max()):
            children = self._children[matches[active], tokens[starts[active] + direction * depth]]
            active = active[children > 0]
            matches[active] = children[children > 0]
        return matches

    def totals(self, rows: Ints) -> Ints:
        """Given one row per node, sum the rows over each node's subtree, the node included."""
        totals = rows.copy()
        for node in range(len(self.parents) - 1, 0, -1):
            totals[self.parents[node]] += totals[node]
        return totals


def _flat(sequence: Seq) -> tuple[int, ...]:
    """A sequence of steps as the tokens a, o, a, o, …."""
    return sum(sequence, ())
