"""Files that may be gzipped."""

import gzip
import io
import zlib

from psrviz.errors import InputError


def unpacked(data: bytes, megabytes: int) -> bytes:
    """The content of a gzipped file, or any other as it is. Unpacking stops at the limit."""
    limit = megabytes << 20
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
        except (OSError, EOFError, zlib.error):
            raise InputError("The gzip file is damaged or cut short.") from None
    if len(data) > limit:
        raise InputError(f"The file is past the limit of {megabytes} MB, unpacked.")
    return data
