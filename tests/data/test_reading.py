import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from psrviz.data import episodes
from psrviz.data.logs import reading
from psrviz.data.logs.columns import Columns
from psrviz.data.logs.reading import read_bytes, read_log
from psrviz.data.logs.writing import to_csv
from psrviz.data.tables import delimited, table
from psrviz.errors import InputError
from tests.data.conftest import seen

CLEAN = "episode,action,observation\n1,go,a\n1,stay,b\n2,go,b\n2,go,c\n"
STEPS = [[["go", "a"], ["stay", "b"]], [["go", "b"], ["go", "c"]]]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " ", ", ", " , ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", ",\n", "\n,,\n")),
        CLEAN.replace("episode,action,observation", " Episode ,ACTION, Observation"),
        CLEAN.replace("go", '"go"'),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        'Runs of 3 May, lab "B\n\n' + CLEAN,
        "Observation log,,\n,,\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("2,go,b", "episode,action,observation\n2,go,b"),
        "observation,time,episode,action\na,0.1,1,go\nb,0.2,1,stay\nb,0.3,2,go\nc,0.4,2,go\n",
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_a_log_as_it_is_really_saved(read, content):
    assert list(read(content)) == STEPS


@pytest.mark.parametrize(
    "source",
    [
        STEPS,
        [list(map(tuple, episode)) for episode in STEPS],
        np.array(STEPS),
        iter(STEPS),
        pd.DataFrame(
            {"episode": [7, 7, 3, 3], "action": ["go", "stay", "go", "go"], "obs": [*"abbc"]}
        ),
    ],
)
def test_a_log_in_memory(source):
    assert list(read_log(source)) == STEPS


@pytest.mark.parametrize(
    "source",
    [
        "1 0 0 1",
        "1,0,0,1\n",
        [1, 0, 0, 1],
        ["1 0 0 1"],
        [[1, 0, 0, 1]],
        np.array([[1], [0], [0], [1]]),
        np.array([[1, 0, 0, 1, np.nan]]),
        np.array([[1, 0, 0, 1, -1, -1]]),
        pd.Series([1.0, 0.0, 0.0, 1.0]),
        pd.DataFrame([1, 0, 0, 1]),
    ],
)
def test_one_sequence_with_no_actions(source, read):
    log = read(source) if isinstance(source, str) and "," in source else read_log(source)
    assert (seen(log), log.actions) == (["1 0 0 1"], ("tick",))


@pytest.mark.parametrize("content", ["1001", "1\n0\n0\n1\n", "coin\n1\n0\n0\n1", "1 0  0 1 \n"])
def test_a_file_of_symbols(read, content):
    assert seen(read(content)) == ["1 0 0 1"]


def test_each_line_of_symbols_is_an_episode(read):
    assert seen(read("a b a\nb a\n")) == ["a b a", "b a"]


def test_numbers_and_null_words_are_names(read):
    log = read("action,observation\nNone,nan\nNA,010\nNone,10\nNA,99999999999\nNA,9\n")
    assert (log.actions, log.observations) == (
        ("NA", "None"),
        ("9", "010", "10", "99999999999", "nan"),
    )


def test_several_columns_are_joined_and_a_reward_goes_last(read):
    content = "wall,light,pay\nno,dim,1.0\nyes,dim,-1\nno,dim,1\n"
    assert read(content, observation=["wall", "light"]).observations == ("no/dim", "yes/dim")
    assert seen(read(content, observation="light", reward="pay")) == ["dim/r=1 dim/r=-1 dim/r=1"]
    assert read(content, reward="pay").observations == ("r=-1", "r=1")


def test_one_hot_columns_name_the_observation(read):
    assert seen(read("x,y\n1,0\n0,1\n1,0\n", observation=["x", "y"])) == ["x y x"]
    assert seen(read("x,y\n1,0\n1,1\n", observation=["x", "y"])) == ["1/0 1/1"]


def test_a_row_is_an_episode_only_when_that_is_said(read):
    content = "who,d1,d2,d3\nann,in,NA,out\nbo,out,,\ncy,in,*,*\n"
    with pytest.raises(InputError, match="option wide"):
        read(content)
    assert seen(read(content, wide=True)) == ["in NA out", "out", "in"]


def test_rows_are_grouped_by_episode_and_ordered_by_step(read):
    log = read("episode,step,observation\nx,11,c\ny,1,d\nx,9,a\nx,10,b\n")
    assert seen(log) == ["a b c", "d"]
    assert len(log.notes) == 2


def test_a_table_of_transitions(read):
    log = read(
        "obs,action,next_obs,terminated,truncated\n0,l,1,0,0\n1,r,2,1,0\n0,r,3,0,1\n0,l,1,0,0"
    )
    assert seen(log) == ["1 2", "3", "1"]
    assert "'next_obs'" in log.notes[0]


def test_continuous_numbers_are_cut_where_the_user_says(read):
    content = "id;x\n" + "".join(f"{i};{i // 10},{i % 10}\n" for i in range(40))
    with pytest.raises(InputError, match=r"continuous.*cuts"):
        read(content, observation="x")
    log = read(content, observation="x", cuts="x=1,2.5")
    assert (log.observations, np.bincount(log.observation_indices).tolist()) == (
        ("<1", "1..2.5", ">=2.5"),
        [10, 15, 15],
    )


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("title\n\n" + CLEAN + "\n,go,a\n", {}, "Line 9: This row has no episode"),
        ("day,observation\n1,\n2,\n", {}, "No step has an observation"),
        (CLEAN, {"group": "action"}, "Line 3: The group 'action' changes"),
        ("day,observation\n1,a\nsoon,b\n", {"order": "day"}, "Line 3: 'day' must be a number, a"),
        ("x\n0.5\nn/a\n", {"cuts": 1}, "Line 3: .*option missing"),
        ("Weather today\nsun\nlight rain\nsun\n", {}, "option observation.*option wide"),
        ("sky\nsun\nrain\n", {"observation": "skye"}, "Did you mean 'sky'"),
        ("2 4\n3 0 1 3\n0\n", {}, "PAutomaC"),
        (CLEAN + "2,go,a,b\n", {}, "Line 6: There are more fields"),
        (CLEAN + '2,go,"a\n', {}, "Line 6: A quote is not closed"),
        (CLEAN, {"action": "acton"}, "Did you mean 'action'"),
        (CLEAN, {"action": "episode", "episode": "episode"}, "chosen twice"),
        (CLEAN, {"cuts": 3}, "Line 2: 'observation' must be a number"),
        (CLEAN, {"cuts": [2, 1]}, "rising order"),
        ("step,observation\n1,a\n2,b\n1,a\n", {}, "Line 4: Step 1 comes twice"),
        ("go,a\nstay,b\ngo,b\n", {}, "no header"),
        ("episode,action,observation\n", {}, "no steps"),
        ("\n\n", {}, "empty"),
        (CLEAN.encode("utf-16"), {}, "not UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:20], {}, "gzip"),
        ("observation\n" + "\n".join(map(str, range(1001))), {}, "more than 1,000 distinct"),
    ],
)
def test_a_refusal_names_its_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    "source",
    [
        None,
        3,
        [],
        [[]],
        {"a": 1},
        np.array(3),
        [[0, 1], [1, 0]],
        [None, None],
        ["sun", "light rain"],
        (np.zeros((4, 1), int), [2, 3]),
        [[(1, 2, 3)]],
        ["a", ["b"]],
        "no such.csv",
    ],
)
def test_what_is_no_log_is_refused(source):
    with pytest.raises(InputError):
        read_log(source)


def test_a_log_past_a_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(episodes, "MAX_STEPS", 10)
    monkeypatch.setattr(reading, "MAX_MEGABYTES", 1)
    with pytest.raises(InputError, match="at most 10 steps"):
        read("observation\n" + "a\n" * 500)
    with pytest.raises(InputError, match="at most 10 steps"):
        read("a" * 500)
    with pytest.raises(InputError, match="1 MB, unpacked"):
        read(gzip.compress(b"a" * 2**21))


def test_the_spaces_that_align_columns_do_not_count_toward_the_limit(read, monkeypatch):
    monkeypatch.setattr(episodes, "MAX_STEPS", 30)
    line = "       1       0       0       1       1       0\n"
    assert read(line * 5, wide=True).steps == 30
    with pytest.raises(InputError, match="at most 30 steps"):
        read(line * 6, wide=True)


def test_reading_in_pieces_changes_nothing(read, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 30)
    for module in table, delimited:
        monkeypatch.setattr(module, "ROWS_AT_ONCE", 2)
    assert list(read(CLEAN.replace("2,go,b", "\n\n\n2,go,b"))) == STEPS


def test_a_written_log_reads_back_and_runs_no_formula():
    names = ["=1+1", "'=x", "@a", "-1", "a,b", 'say "hi"', "007", "NA", "two words", "é"]
    log = read_log([[("+", name) for name in names] * 2])
    data = to_csv(log)
    assert not any(start in data for start in (b",=", b",@", b",+"))
    assert list(read_bytes(data, "log", Columns())) == list(log)


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.integers(0, 60), st.integers(0, 9), st.text('",;\t\n\r 1a.', max_size=4))
    ),
    st.booleans(),
)
def test_a_damaged_log_is_read_or_refused(edits, wide):
    content = CLEAN
    for at, lost, added in edits:
        content = content[:at] + added + content[at + lost :]
    try:
        log = read_bytes(content.encode(), "log", Columns(wide=wide))
    except InputError:
        return
    assert all(log.observations)
    assert log.lengths.min() > 0
    assert log.lengths.sum() == log.steps


def test_the_geyser_has_the_published_counts():
    eruptions = "".join(o[0] for _, o in read_log("geyser")[0])
    assert (eruptions.count("s"), eruptions.count("l"), "ss" in eruptions) == (105, 194, False)


@pytest.mark.parametrize(
    ("content", "symbols"),
    [
        ("genre\ndrama\naction\ndone\naction\n", "genre drama action done action"),
        ("a\nobs\na\nb\n", "a obs a b"),
        ("action drama step action", "action drama step action"),
    ],
)
def test_a_symbol_with_the_name_of_a_column_is_no_header(read, content, symbols):
    assert seen(read(content)) == [symbols]


def test_likely_slips_are_kept_and_noted(read):
    log = read("Day 1\naction,observation\nGo,1\ngo,1.0\ngo,NaN\n")
    assert log.notes == (
        "Skipped 1 line above the header.",
        "These are read as different symbols: 'Go', 'go'.",
        "These are read as different symbols: '1', '1.0'.",
        "Read as a symbol, not as a missing value: 'NaN'. The option missing changes that.",
    )


def test_a_chosen_column_may_have_the_name_of_one_of_its_symbols(read):
    assert seen(read("wall\nopen\nwall\n", observation="wall")) == ["open wall"]


def test_episodes_can_be_sliced_but_not_read_again_with_options():
    log = read_log([[1, 2], [2], [3, 1]])
    assert log[1:] == [log[1], log[2]]
    assert read_log(log) is log
    with pytest.raises(InputError, match="read already"):
        read_log(log, cuts=2)


def test_continuous_rewards_cut_as_advised_carry_their_means():
    paid = np.random.default_rng(0).normal(size=500)
    frame = pd.DataFrame({"observation": "a", "pay": paid})
    with pytest.raises(InputError, match="such as pay=") as refusal:
        read_log(frame, reward="pay")
    log = read_log(frame, reward="pay", cuts=str(refusal.value).split("such as ")[1][:-1])
    means = np.array([float(name.removeprefix("a/r=")) for name in log.observations])
    assert len(means) == 5
    assert means[log.observation_indices].mean() == pytest.approx(paid.mean(), abs=1e-3)


def test_close_means_stay_apart_and_an_empty_range_has_none(read):
    log = read("pay\n1000.01\n1000.03\n1000.05\n", reward="pay", cuts="0,1000.02")
    assert log.observations == ("r=1000.01", "r=1000.04")
    assert "its mean: 1000.01 for 0..1000.02, 1000.04 for >=1000.02." in log.notes[-1]


def test_an_endless_word_is_refused_before_the_rest_is_unpacked(read, monkeypatch):
    monkeypatch.setattr("psrviz.systems.files.MAX_WORD_MEGABYTES", 2)
    damaged_later = gzip.compress(b"a b\n" + b"a" * 20_000_000)[:-100]
    with pytest.raises(InputError, match="word") as refusal:
        read(damaged_later)
    assert refusal.value.line == 2
