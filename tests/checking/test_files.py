import io
import json
import pickle

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import psrviz
from psrviz import InputError
from psrviz.checking.formats import read_fields
from psrviz.cli import main
from psrviz.pages.shared.downloads import z_csv

RUN = psrviz.discover("tiger")
AT = RUN.iterations[0]
CSV = z_csv(RUN.system.alphabet, AT.histories, AT.tests, AT.to_frame().to_numpy()).decode(
    "utf-8-sig"
)
SAVED = json.loads(RUN.psr.to_json())


def npz(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def workbook(frame):
    frame.to_excel(file := io.BytesIO())
    return file.getvalue()


def command(tmp_path, data, *flags):
    (tmp_path / "work").write_bytes(data if isinstance(data, bytes) else data.encode())
    return CliRunner().invoke(main, ["check", "tiger", str(tmp_path / "work"), *flags])


RIGHT = {
    "a saved PSR": RUN.psr.to_json(),
    "parameters at the top": json.dumps(SAVED["psr"]),
    "a NaN beside the work": json.dumps(SAVED["psr"] | {"loss": float("nan")}),
    "a byte-order mark": json.dumps(SAVED).encode("utf-8-sig"),
    "tests alone": json.dumps({"core_tests": ["listen hear-left", "open-left hear-left"]}),
    "npz, with tests as text": npz(core_tests=["Lhl", "Lhr"], **SAVED["psr"]),
    "npz, with tests as pairs": npz(core_tests=SAVED["core_tests"], **SAVED["psr"]),
    "npz, with a Z": npz(Z=[[0.5], [0.745]], histories=["", "Lhl"], tests=["Lhl"]),
    "the download": CSV.encode("utf-8-sig"),
    "a data frame's CSV": AT.to_frame().to_csv(),
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".", ","),
    "a workbook": workbook(AT.to_frame()),
    "tabs": CSV.replace(",", "\t"),
    "a title, blank rows and a last comma": "My Z\n\n" + CSV.replace("\r\n", ",\n\n"),
    "missing entries": CSV.replace("0.745", "").replace("0.255", "NA"),
    "fractions and percentages": "h,Lhl,Lhr\n-,1/2,50%",
}


@pytest.mark.parametrize("data", RIGHT.values(), ids=RIGHT)
def test_right_work_however_it_was_saved(tmp_path, data):
    result = command(tmp_path, data, "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["ok"], found["witness"], found["causes"]) == (0, True, None, [])


@pytest.mark.parametrize("source", ["discover", "learn", "fit"])
def test_the_output_of_a_command_can_be_checked_as_it_is(tmp_path, source):
    log = str(tmp_path / "log.csv")
    CliRunner().invoke(
        main, ["sample", "tiger", "--steps", "10", "--episodes", "20", "--output", log]
    )
    arguments = [log, "--rank", "2", "--model", "tiger"] if source == "fit" else ["tiger"]
    printed = CliRunner().invoke(main, [source, *arguments, "--json"]).stdout
    report = psrviz.check("tiger", read_fields(printed.encode()))
    assert (report.work.unread, report.psr.solved) == ((), ())
    assert report.ok == (source == "discover")


def test_wrong_work_exits_with_1(tmp_path):
    wrong = npz(**SAVED["psr"] | {"update": np.swapaxes(SAVED["psr"]["update"], 2, 3)})
    result = command(tmp_path, wrong)
    assert result.exit_code == 1
    assert "It is right if each M_ao is transposed." in result.stdout
    noisy = "h,Lhl\n-,0.51"
    assert [
        command(tmp_path, noisy, *flags).exit_code
        for flags in ([], ["--counts", "1000"], ["--counts", "1e6"], ["--tolerance", "0.02"])
    ] == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pickle.dumps(SAVED), "pickle"),
        (npz(core_tests=np.array([{}], object)), "Python objects, which are never loaded"),
        (npz(initial=[1])[:60], "damaged"),
        ('{"initial":\n[1,}', "Line 2: This is not valid JSON"),
        ('{"initial": [1], "initial": [2]}', "'initial' is given twice"),
        ("[1]", "Expected a JSON object"),
        ("", "empty"),
        ("Lhl\n0.5", "Expected JSON, .npz, or a Z as CSV"),
        ("h,Lhl\n-,0.5\nLhl,0.745\nLhr,0.255,0.3", "Line 4: There are more fields"),
        ("h,Lhl\n-,0.5\nLhl,high", "Line 3: Expected a probability, not 'high'"),
        (CSV.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_exits_with_2_and_says_why(tmp_path, data, message):
    result = command(tmp_path, data, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@settings(max_examples=200)
@given(
    st.sampled_from([x if isinstance(x, bytes) else x.encode() for x in RIGHT.values()]), st.data()
)
@pytest.mark.slow
def test_a_damaged_file_gives_a_report_or_a_message(file, data):
    at = data.draw(st.integers(0, len(file)))
    scrap = data.draw(
        st.sampled_from([b"", b"null", b"[]", b"1e999", b",", b'"', b"-", b"\0", b"9"])
    )
    try:
        report = psrviz.check(
            "tiger", read_fields(file[:at] + scrap + file[at + data.draw(st.integers(0, 6)) :])
        )
    except InputError:
        return
    assert report.message.startswith(("Your ", "Not checked"))
