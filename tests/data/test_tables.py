import io

import numpy as np
import pandas as pd
import pytest

from psrviz.data.tables import cells, delimited
from psrviz.data.tables.reading import read_table
from psrviz.errors import InputError

FRAME = pd.DataFrame({"name": ["a, b", "007", "NA"], "level": [0.5, None, 2.0]})
ROWS = [["a, b", "0.5"], ["007", ""], ["NA", "2"]]
TEXT = 'name,level\n"a, b",0.5\n007,\nNA,2\n'


def workbook(frame, **options):
    frame.to_excel(file := io.BytesIO(), index=False, **options)
    return file.getvalue()


FILES = {
    "csv": lambda: TEXT.encode(),
    "a mark, a title and old line ends": lambda: (
        ("\ufeffMy data\n\n" + TEXT).replace("\n", "\r").encode()
    ),
    "a separator after each row": lambda: TEXT.replace("\n", ",\n").encode(),
    "empty rows": lambda: TEXT.replace("\n", "\n  \n,\n").encode(),
    "tabs": lambda: b"name\tlevel\na, b\t0.5\n007\t\nNA\t2",
    "parquet": FRAME.to_parquet,
    "excel": lambda: workbook(FRAME, startrow=2),
    "json lines": lambda: FRAME.to_json(orient="records", lines=True).encode(),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_cells(kind):
    table = read_table(FILES[kind]())
    assert (table.header, table.cells().to_numpy().tolist()) == (["name", "level"], ROWS)


@pytest.mark.parametrize("kind", ["parquet", "excel", "json lines"])
def test_a_file_that_is_cut_short_is_refused(kind):
    with pytest.raises(InputError, match="cannot be read as"):
        read_table(FILES[kind]()[:-10]).cells()


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_rows_may_have_names_as_r_writes_them(separator):
    table = read_table('"x" "y"\n"3" "a" "b"\n"7" "c" "d"\n'.replace(" ", separator).encode())
    assert (table.header, table.cells()[2].tolist()) == (["", "x", "y"], ["b", "d"])


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (b'title\n\na,b\n1,"two\nlines"\n\n5" disk,2\n3,4,5\n', 8),
        (b'a,b\n1,2\n\n3,"4\n5,6\n', 4),
        (b"a,b\n1,2\n3,caf\xe9\n", 3),
        (b"a,b\n" + b"1,2\n" * 600_000 + b"3,caf\xe9\n", 600_002),
        (b"a,b\n1,2\0\n", 2),
    ],
    ids=range(5),
)
def test_a_fault_has_its_line(data, line):
    with pytest.raises(InputError) as refusal:
        list(read_table(data).chunks([0]))
    assert refusal.value.line == line


def test_a_line_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(delimited, "MAX_LINE_MEGABYTES", 1)
    with pytest.raises(InputError, match="Line 2: The line is past the limit"):
        read_table(b"name\n" + b"a" * 4_000_000)


def column(*texts):
    return pd.Series(texts, dtype=cells.TEXT)


@pytest.mark.parametrize(
    "texts",
    [
        ("0.5", "1234.5", ""),
        ("5e-1", "1,234.5", ""),
        ("0,5", "1.234,5", "n/a"),
        ("0,5", "1\u00a0234,5", "#DIV/0!"),
        ("０.５", "1234.5", "about 3"),
    ],
)
def test_numbers_as_people_write_them(texts):
    np.testing.assert_array_equal(cells.numbers(column(*texts)), [0.5, 1234.5, np.nan])


def test_a_comma_that_could_be_either_mark_is_not_guessed():
    with pytest.raises(InputError, match=r"1234 or 1\.234"):
        cells.numbers(column("1,234", "5"))
    assert cells.numbers(column("1,234", "5"), ";").tolist() == [1.234, 5]


@pytest.mark.parametrize(
    ("texts", "dates"),
    [
        (("2024-01-31", "2024-02-01"), ""),
        (("2024-01-31T01:00:00+01:00", "2024-02-01T00:00:00Z"), ""),
        (("31/01/2024", "01/02/2024"), ""),
        (("1/31/24", "2/1/24"), ""),
        (("31.01.2024 00:00", "1.2.2024"), "day-first"),
        (("2024/01/31", "2024/02/01"), ""),
        (("31 Jan 2024", "February 1, 2024"), ""),
    ],
)
def test_dates_as_people_write_them(texts, dates):
    days = cells.microseconds(column(*texts, "t1"), dates) / 86_400e6
    np.testing.assert_array_equal(days, [19_753, 19_754, np.nan])


def test_a_date_that_could_be_read_in_two_ways_needs_the_option():
    texts = column("01/02/2024", "02/01/2024")
    with pytest.raises(InputError, match="option dates"):
        cells.microseconds(texts)
    assert np.diff(cells.microseconds(texts, "day-first")) < 0
    assert np.diff(cells.microseconds(texts, "month-first")) > 0
