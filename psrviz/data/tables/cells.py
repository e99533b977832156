"""Converting the cells of a table to text, numbers or times."""

import re
import warnings
from unicodedata import normalize

import numpy as np
import pandas as pd

from psrviz.arrays import Floats
from psrviz.errors import InputError, quoted
from psrviz.systems.observations import name_of

TEXT = "string[pyarrow]"
"""The pandas dtype for text. It takes a quarter of the memory of Python's strings."""

_GUARDED_FORMULA = re.compile(r"'+[-=+@].*", re.DOTALL)
_WITH_DECIMAL_POINT = r"[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:[eE][-+]?\d+)?"
_WITH_DECIMAL_COMMA = r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?(?:[eE][-+]?\d+)?"
_YEAR_LAST = r"^(\d{1,2})[-/.](\d{1,2})([-/.]\d{4}|[/.]\d\d)((?:[ ,T].*)?)$"
_OTHER_TIME = r"\d{4}[-/.]\d|^\d{1,2}:\d\d|[A-Za-z]{3}.*\d\d"


def text_of(value: object) -> str:
    """Convert any value to text, with no space around it. A missing value gives ""."""
    if isinstance(value, str):
        text = normalize("NFC", value.strip())
        # When psrviz writes CSV, it puts an apostrophe before any text that a spreadsheet would run
        # as a formula. Remove that apostrophe.
        return text[1:] if _GUARDED_FORMULA.fullmatch(text) else text
    if isinstance(value, bytes):
        return text_of(str(value, errors="backslashreplace"))
    return "" if pd.api.types.is_scalar(value) and pd.isna(value) else name_of(value)


def numbers(texts: pd.Series, separator: str = "") -> Floats:
    """Parse a column of texts as numbers, with NaN for any text that is not a number.

    The decimal mark is a point or a comma for the whole column, whichever parses more cells. In a
    tie, the comma wins if the file's field `separator` is a semicolon. Otherwise a tie is refused
    if the two readings give different values.
    """
    values = _floats(texts)
    if not (np.isnan(values) & (texts != "").to_numpy(bool)).any():
        return values
    texts = texts.str.normalize("NFKC").str.replace("−", "-")
    texts = texts.str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True)
    with_point = _floats(texts.where(texts.str.fullmatch(_WITH_DECIMAL_POINT)).str.replace(",", ""))
    with_comma = texts.where(texts.str.fullmatch(_WITH_DECIMAL_COMMA))
    with_comma = _floats(with_comma.str.replace(".", "").str.replace(",", "."))
    comma_lead = np.isfinite(with_comma).sum() - np.isfinite(with_point).sum()
    if comma_lead == 0 and texts.str.contains(",").any():
        if separator == ";":  # Spreadsheets use semicolons if the decimal mark is a comma.
            return with_comma
        if (differ := np.abs(with_point - with_comma) > 0).any():
            at = int(differ.argmax())
            raise InputError(
                f"{quoted(texts.iloc[at])} could be {with_point[at]:g} or {with_comma[at]:g}. "
                "Write the numbers with a decimal point, and with no mark between the thousands."
            )
    return with_comma if comma_lead > 0 else with_point


def microseconds(texts: pd.Series, dates: str = "") -> Floats:
    """Parse a column of dates or times as microseconds since 1970, with NaN where that fails.

    `dates` is "day-first" or "month-first", for dates such as 01/02/2024. If it is empty, the order
    is inferred from the column.
    """
    times = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
    if times.isna().any():
        texts = _month_first(texts, dates)
        with warnings.catch_warnings(action="ignore"):  # pandas warns when it cannot infer a format
            times = pd.to_datetime(texts, utc=True, errors="coerce")
            if times.isna().any():
                times = pd.to_datetime(texts, format="mixed", utc=True, errors="coerce")
    elapsed = (times - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(microseconds=1)
    return elapsed.to_numpy(float, na_value=np.nan)


def _month_first(texts: pd.Series, dates: str) -> pd.Series:
    """Rewrite dates such as 31.01.2024 as month/day/year, which is pandas's default order.

    Texts that do not look like a date or a time become missing.
    """
    parts = texts.str.extract(_YEAR_LAST).dropna()
    day, month = parts[0], parts[1]
    if not dates and (unlike := day.astype(int) != month.astype(int)).any():
        fits = [(part.astype(int) <= 12).all() for part in (month, day)]
        if fits[0] == fits[1]:
            raise InputError(
                f"Dates such as {quoted(texts[unlike.idxmax()])} could have the day or the month "
                "first. Give the option dates as day-first or month-first."
            )
        dates = "day-first" if fits[0] else "month-first"
    if dates == "month-first":
        day, month = month, day
    rewritten = (month + "/" + day + "/" + parts[2].str[1:] + parts[3])[month.astype(int) <= 12]
    return texts.where(texts.str.contains(_OTHER_TIME) & ~texts.index.isin(parts.index)).fillna(
        rewritten
    )


def _floats(texts: pd.Series) -> Floats:
    """Parse plainly written numbers, with NaN for any other text."""
    try:
        return texts.mask(texts == "").astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    except ValueError:  # Some text is not a number. This slower parser gives NaN for it.
        return pd.to_numeric(texts, errors="coerce").to_numpy(float, na_value=np.nan)
