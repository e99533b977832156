"""Gaps, dates, subjects, and the forms in which other libraries hand over sequences."""

import io

import numpy as np
import pandas as pd
import pytest

from psrviz.data.logs.options import ColumnOptions
from psrviz.data.logs.reading import read_bytes, read_log
from psrviz.data.logs.writing import to_csv
from psrviz.errors import InputError
from tests.data.conftest import seen

TRIALS = """who,block,arm,trial,choice,outcome
ann,1,drug,1,left,win
ann,1,drug,2,,
ann,1,drug,3,right,loss
ann,2,drug,1,left,NA
ann,2,drug,2,left,win
bo,1,placebo,1,right,loss
"""
SUBJECT = {"episode": ["who", "block"], "observation": "choice", "previous": "outcome"}
SUBJECT_STEPS = [
    [["start", "left"], ["win", None], ["blank", "right"]],
    [["start", "left"], ["blank", "left"]],
    [["start", "right"]],
]


def has_note(log, words):
    return any(words in note for note in log.notes)


def test_the_subject_is_modelled_from_the_outcome_in_the_row_before(read):
    header, *rows = TRIALS.splitlines()
    shuffled = "\n".join([header, rows[2], rows[0], rows[4], rows[5], rows[1], rows[3]])
    log = read(shuffled, **SUBJECT, order="trial", group="arm", missing="NA")
    assert list(log) == SUBJECT_STEPS
    assert (log.labels, log.groups) == (("ann/1", "ann/2", "bo/1"), ("drug", "drug", "placebo"))


def test_a_missed_trial_stays_a_step_of_the_task(read):
    log = read(TRIALS, episode="who", action="choice", observation="outcome", missing=["NA"])
    assert log[0][:4] == [["left", "win"], [None, None], ["right", "loss"], ["left", None]]
    assert has_note(log, "The action is missing at 1 step, starting with line 3")
    assert has_note(log, "The observation is missing at 2 steps, starting with line 3")
    assert list(read_bytes(to_csv(log), "log", ColumnOptions().columns())) == list(log)


def test_an_observation_after_an_unknown_action_is_left_out_with_a_note():
    log = read_log([("go", "a"), (None, "b"), ("go", "a")])
    assert (log[0][1], log.observations) == ([None, None], ("a",))
    assert has_note(log, "not used: 1")


@pytest.mark.parametrize("kind", ["frame", "dict", "records", "parquet", "excel", "json lines"])
def test_other_formats_give_the_same_log(kind, read):
    frame = pd.read_csv(io.StringIO(TRIALS))
    if kind == "excel":
        frame.to_excel(file := io.BytesIO())
        log = read(file.getvalue(), **SUBJECT)
    elif kind == "parquet":
        log = read(frame.set_index("who").to_parquet(), **SUBJECT)
    elif kind == "json lines":
        log = read(frame.to_json(orient="records", lines=True), **SUBJECT)
    else:
        source = frame if kind == "frame" else frame.to_dict("list" if kind == "dict" else kind)
        log = read_log(source, **SUBJECT)
    assert list(log) == SUBJECT_STEPS


@pytest.mark.parametrize(
    ("content", "options", "expected", "note"),
    [
        ('observation\na\n""\nb\n', {}, "a ? b", "missing at 1 step, starting with line 3"),
        ("observation\na\n\nb\n", {}, "a b", "Blank lines are skipped"),
        ("action,observation\ngo,a\n,\ngo,b\n,\n", {}, "a ? b", "action is missing"),
        ("day,observation\n1,a\n,\n3,b\n", {}, "a b", "Skipped 1 empty row"),
        (
            "day,x\n1,0.5\n2,\n3,-1.0\n",
            {"observation": "x", "cuts": 1, "missing": -1},
            "<1 ? ?",
            "2",
        ),
        ("x,y\na,b\na,\n", {"observation": ["x", "y"]}, "a/b ?", "only some"),
        ("x,y\na,b\nNA,NA\n", {"observation": ["x", "y"]}, "a/b NA/NA", "option missing"),
        ("x,y\n1,0\n,\n0,1\n", {"observation": ["x", "y"]}, "x ? y", "missing"),
        ("day,observation\n1,a\n2,b\n5,c\n6,d", {"order": "day"}, "a b c d", "absent: 3 and 4."),
        ("id,t1,t2,t3\np,a,,b\n", {"wide": True}, "a ? b", "missing at 1 step"),
        ("day,observation\n1,1\n2,0\nTotal,1\n", {}, "1 0", "Skipped line 4"),
        ("```csv\nday,observation\n1,a\n```\n", {}, "a", "Skipped line 4"),
        ("```\nobservation\na\n```\n", {}, "a", "Skipped line 4"),
        ("login\nview\nview\n", {}, "login view view", "'login', is read as a step"),
        ("sky\nsun\nlight rain\n", {"name": "a.csv"}, "sun light rain", "is read as a header"),
    ],
)
def test_no_step_is_dropped_joined_or_invented_without_a_note(
    read, content, options, expected, note
):
    log = read(content, **options)
    assert seen(log) == [expected]
    assert has_note(log, note)


def test_the_sheet_that_has_the_columns_is_read(read):
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        pd.DataFrame().to_excel(book, sheet_name="empty")
        pd.DataFrame({"about": ["Pilot study"]}).to_excel(book, sheet_name="cover")
        pd.read_csv(io.StringIO(TRIALS)).to_excel(book, sheet_name="trials")
    log = read(file.getvalue(), **SUBJECT)
    assert (list(log), has_note(log, "'trials'")) == (SUBJECT_STEPS, True)


def test_one_column_is_not_split_at_its_spaces_or_commas(read):
    log = read("Sky today\nsun\nlight rain, cold\n", observation="sky today")
    assert log.observations == ("light rain, cold", "sun")
    assert seen(read("level\n0,5\n2,25\n", observation="level", cuts=1)) == ["<1 >=1"]


def test_a_column_whose_name_has_a_comma_can_be_chosen():
    data = b'"Light, colour",wall\nred,no\nblue,yes\n'
    for names, expected in (
        ("Light, colour", "red blue"),
        ('"Light, colour",wall', "red/no blue/yes"),
    ):
        assert seen(read_bytes(data, "log", ColumnOptions(observation=names).columns())) == [
            expected
        ]


def test_several_columns_make_one_action(read):
    log = read("hand,force,observation\nl,1,a\nr,2,b\n", action=["hand", "force"])
    assert log.actions == ("l/1", "r/2")


def test_episodes_that_look_alike_get_a_note_and_accents_do_not_split_them(read):
    log = read("episode,observation\nanna,a\nAnna,a\nanna.,a\nzoé,a\nzoe\u0301,a\n")
    assert log.lengths.tolist() == [1, 1, 1, 2]
    assert has_note(log, "different episodes: 'anna', 'Anna', 'anna.'")


def test_rows_are_ordered_by_dates_and_times(read):
    content = "day,at,observation\n02/01/2024,10:00,b\n02/01/2024,9:30,a\n01/02/2024,8:00,c\n"
    with pytest.raises(InputError, match="option dates"):
        read(content, order=["day", "at"])
    assert seen(read(content, order=["day", "at"], dates="day-first")) == ["a b c"]
    assert seen(read(content, order=["day", "at"], dates="month-first")) == ["c a b"]
    tied = read(content, order="day", dates="day-first")
    assert (seen(tied), has_note(tied, "keep the order")) == (["b a c"], True)


def test_a_datetime_column_orders_and_its_gaps_are_noted():
    days = pd.to_datetime(["2024-03-05", "2024-03-01", "2024-03-02", "2024-03-03"])
    log = read_log(pd.DataFrame({"observation": [*"dabc"]}, days.rename("day")), order="day")
    assert (seen(log), has_note(log, "absent: 1 between 2024-03-03")) == (["a b c d"], True)


FRAME = pd.DataFrame({"episode": [1, 1, 1, 2, 2], "observation": [*"01110"]})
X = np.array([[0], [1], [1], [1], [0]])


@pytest.mark.parametrize(
    "source",
    [
        [g.observation.values for _, g in FRAME.groupby("episode")],
        [
            g.observation.values
            for _, g in FRAME.astype("category").groupby("episode", observed=True)
        ],
        [g.observation for _, g in FRAME.groupby("episode")],
        FRAME.groupby("episode").observation.apply(list),
        (X, [3, 2]),
        [X, np.array([3, 2])],
        (X[:, 0], [3, 2]),
        [X[:3], X[3:]],
        {"ann": [0, 1, 1], "bo": (1, 0)},
        [[0, 1, 1], [], [1, 0]],
    ],
)
def test_sequences_as_other_libraries_hand_them_over(source):
    assert seen(read_log(source)) == ["0 1 1", "1 0"]


def test_values_are_taken_as_given():
    assert read_log(pd.Series(["sun", "light rain"])).observations == ("light rain", "sun")
    assert seen(read_log([1.0, np.nan, None, pd.NA, 2])) == ["1 ? ? ? 2"]
    assert read_log({"ann": [0], "bo": [1]}).labels == ("ann", "bo")
    paid = pd.DataFrame({"observation": "a", "pay": [True, False, None]})
    assert seen(read_log(paid, reward="pay")) == ["a/r=1 a/r=0 ?"]


def test_a_wide_table_keeps_its_labels_and_groups(read):
    log = read("sex,id,t1,t2\nf,p1,a,b\nm,p2,b,\n", wide=True, group="sex")
    assert (seen(log), log.labels, log.groups) == (["a b", "b"], ("p1", "p2"), ("f", "m"))


def test_a_table_of_transitions_keeps_how_episodes_begin_and_end(read):
    header = "obs,action,reward,next_obs,terminated,truncated\n"
    log = read(header + "L,l,1,goal,1,0\nR,l,0,hall,0,0\nhall,r,0,hall,0,1\n", reward="reward")
    assert log[0] == [["reset", "L/r=0"], ["l", "goal/r=1"]]
    assert [log.observations[o] for o in log.alphabet.terminal] == ["goal/r=1"]
    again = read(to_csv(log))
    assert list(again) == list(log)
    assert [again.observations[o] for o in again.alphabet.terminal] == ["goal/r=1"]
