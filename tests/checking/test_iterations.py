"""The core that a user chose at each iteration of AD."""

import pytest

import psrviz


def cores(name, **options):
    iterations = psrviz.discover(name, **options).iterations
    return [(list(at.core_tests), list(at.core_histories)) for at in iterations]


@pytest.mark.parametrize(
    "options", [{"select": "pivoted"}, {"select": "shortest"}, {"extend": "back"}]
)
@pytest.mark.parametrize("name", ["float-reset", "shuttle"])
def test_choices_that_differ_from_ours_are_valid(name, options):
    assert psrviz.check(name, iterations=cores(name, **options))


def test_the_first_invalid_choice_is_found():
    def fault(change):
        chosen = cores("shuttle")
        change(*chosen[1])
        return psrviz.check("shuttle", iterations=chosen)

    assert (
        "differ from ours"
        in psrviz.check("network", iterations=cores("network", select="shortest")).message
    )
    repeated = fault(lambda tests, _: tests.append(tests[0]))
    assert (repeated.message[:11], repeated.causes) == ("Iteration 2", ["dependent-tests"])
    assert fault(lambda tests, histories: (tests.pop(), histories.pop())).causes == ["missing-test"]
    assert "is not in that Z" in fault(lambda tests, _: tests.append(tests[0] * 5)).message
    assert "stop too soon" in psrviz.check("shuttle", iterations=cores("shuttle")[:2]).message
