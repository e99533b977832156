"""Reading and writing the user's files, with an InputError for whatever goes wrong."""

import gzip
import io
import os
import zlib
from pathlib import Path

from psrviz.errors import InputError, quoted

FilePath = str | os.PathLike[str]

MAX_WORD_MEGABYTES = 80
"""The longest word that has a use: a log of the most steps, with one letter of 4 bytes for each."""


def read_file(path: FilePath, megabytes: int | None = None) -> bytes:
    """The bytes of a file. One that is past the limit is refused."""
    try:
        with _resolved(path).open("rb") as file:
            data = file.read(-1 if megabytes is None else (megabytes << 20) + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise _refusal("read", path, error) from None
    if megabytes is not None and len(data) > megabytes << 20:
        raise InputError(f"The file is past the limit of {megabytes} MB.")
    return data


def unpacked(data: bytes, megabytes: int) -> bytes:
    """The content of a gzipped file, or any other as it is. Unpacking stops at the limit."""
    limit = megabytes << 20
    if data.startswith(b"\x1f\x8b"):
        try:
            data = _unzipped(gzip.GzipFile(fileobj=io.BytesIO(data)), limit)
        except (OSError, EOFError, zlib.error):
            raise InputError("The gzip file is damaged or cut short.") from None
    if len(data) > limit:
        raise InputError(f"The file is past the limit of {megabytes} MB, unpacked.")
    return data


def _unzipped(file: gzip.GzipFile, limit: int) -> bytes:
    """Unpack a piece at a time, to just past the limit, so that one endless word is met early."""
    content, word_megabytes = io.BytesIO(), 0
    while content.tell() <= limit and (piece := file.read(1 << 20)):
        word_megabytes = 0 if any(mark in piece for mark in b"\n\r\t ,;|") else word_megabytes + 1
        if word_megabytes > MAX_WORD_MEGABYTES:
            line = content.getvalue().count(b"\n") + 1
            raise InputError(f"A word is past the limit of {MAX_WORD_MEGABYTES} MB.", line)
        content.write(piece)
    return content.getvalue()


def decoded(data: bytes) -> str:
    """The text of a UTF-8 file, with or without a byte-order mark. Any other is refused."""
    try:
        if (fault := data.find(b"\0")) < 0:  # UTF-16 is full of zeros, which UTF-8 would accept
            return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        fault = error.start + len(data) - len(error.object)
    line = len((data[:fault] + b".").splitlines())
    raise InputError("This is not UTF-8 text. Save the file as UTF-8.", line)


def write_file(path: FilePath, data: bytes) -> None:
    try:
        _resolved(path).write_bytes(data)
    except (OSError, ValueError, RuntimeError) as error:
        raise _refusal("write", path, error) from None


def _resolved(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"expected a path, not {type(path).__name__}")
    return Path(path).expanduser()


def _refusal(verb: str, path: FilePath, error: Exception) -> InputError:
    reason = getattr(error, "strerror", None) or str(error).rstrip(".")
    return InputError(f"Cannot {verb} {quoted(str(path)[-60:])}: {reason}.")
