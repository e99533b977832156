from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from psrviz.data.reset import sampler
from psrviz.data.reset.codes import Codes
from psrviz.data.reset.prefixes import PrefixCounts
from psrviz.data.reset.sampler import Sampler
from psrviz.errors import OverBudget
from psrviz.systems.catalogue import built_in


def sample(system, plans, episodes):
    counts = PrefixCounts(system.alphabet)
    counts.add(Sampler(system, np.random.default_rng(0)).run(np.array(plans), np.array(episodes)))
    return counts


def every_way(system, plan):
    seen = product(range(len(system.observations)), repeat=len(plan))
    return [tuple(zip(plan, observations, strict=True)) for observations in seen]


def one_episode(system, plan, rng):
    """Move a hidden state along the arcs, with no beliefs anywhere."""
    state, episode = rng.choice(system.size, p=system.start), []
    for a in plan:
        arcs = np.array([system.operators[a, o][state] for o in range(len(system.observations))])
        o, state = divmod(np.searchsorted(arcs.cumsum(), rng.random()), system.size)
        episode.append((a, int(o)))
    return tuple(episode)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("domain", "plans"),
    [
        ("tiger", [(0, 0, 0), (0, 1, 0)]),
        ("float-reset", [(0, 0, 1, 1), (0, 0, 0, 1)]),
        ("4x3", [(0, 2, 1), (3, 3, 0)]),
    ],
)
def test_batches_are_distributed_like_single_episodes(domain, plans):
    system, rng, episodes = built_in(domain), np.random.default_rng(1), 4000
    counts = sample(system, plans, [episodes] * len(plans))
    for plan in plans:
        ways = every_way(system, plan)
        plain = Counter(one_episode(system, plan, rng) for _ in range(episodes))
        table = np.array([counts.seen(Codes.of(system.alphabet, ways)), [plain[w] for w in ways]])
        assert table[0].sum() == episodes
        assert chi2_contingency(table[:, table.any(axis=0)]).pvalue > 1e-3


@pytest.mark.parametrize("domain", ["bridge-repair", "cheese", "probability-clock"])
def test_a_huge_batch_gives_the_true_probabilities_and_nothing_impossible(domain):
    system, episodes = built_in(domain), 10**17
    plan = (0, len(system.actions) - 1, 0)
    ways = every_way(system, plan)
    seen = sample(system, [plan], [episodes]).seen(Codes.of(system.alphabet, ways))
    true = system.matrix([()], ways)[0]
    assert seen.sum() == episodes
    assert seen / episodes == pytest.approx(true, abs=1e-8)
    assert not seen[true == 0].any()


def test_the_cost_is_exact_past_64_bits():
    counts = sample(built_in("cycle-5"), [(0,) * 10], [4 * 10**18])
    assert (counts.resets, counts.steps) == (4 * 10**18, 4 * 10**19)


@pytest.mark.parametrize("budget", ["MAX_NUMBERS", "MAX_BRANCHES"])
def test_a_batch_that_branches_too_far_is_stopped(budget, monkeypatch):
    monkeypatch.setattr(sampler, budget, 100)
    with pytest.raises(OverBudget, match="too large to sample"):
        sample(built_in("tiger"), [(0,) * 12], [10**6])
