"""The server's copies of users' files. Their browsers hold the originals, so any may be dropped."""

import base64
import threading
import zlib

from cachetools import TTLCache

from psrviz.errors import InputError
from psrviz.pages.base.context import File, MissingFile
from psrviz.pages.base.domains import CARRIED, STORED

HELD_BYTES, HELD_SECONDS = 1 << 30, 3600
MAX_CARRIED = 4000
"""Characters of a link that carries its file. Proxies refuse much longer addresses."""

MAX_UNPACKED = 1 << 20


class Store:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._files: TTLCache[str, tuple[File, set[str]]] = TTLCache(
            HELD_BYTES, HELD_SECONDS, getsizeof=lambda held: len(held[0].data) + 10_000
        )

    def put(self, user: str, file: File) -> str:
        """Keep a file for this user, and give its reference."""
        reference = STORED + file.digest[:24]
        with self._lock:
            file, users = self._files.get(reference, (file, set()))
            self._files[reference] = file, users | {user}
        return reference

    def get(self, user: str, reference: str) -> File:
        """A reference is not enough to see a stored file: the user must have sent it too."""
        if reference.startswith(CARRIED):
            return _unpacked(reference)
        with self._lock:
            file, users = self._files.get(reference, (None, set()))
        if not file or user not in users:
            raise MissingFile(reference)
        return file


def carrying(file: File) -> str | None:
    """A reference that holds the file itself, if that is small enough for a link."""
    if len(file.data) >= MAX_UNPACKED // 2:
        return None
    packed = zlib.compress(f"{file.name}\0".encode() + file.data, 9)
    reference = CARRIED + base64.urlsafe_b64encode(packed).decode().rstrip("=")
    return reference if len(reference) <= MAX_CARRIED else None


def _unpacked(reference: str) -> File:
    stream = zlib.decompressobj()
    try:
        packed = base64.urlsafe_b64decode(reference.removeprefix(CARRIED) + "==")
        name, _, data = stream.decompress(packed, MAX_UNPACKED).partition(b"\0")
    except (ValueError, zlib.error):
        name = data = b""
    if not stream.eof:
        raise InputError("The model in this link is damaged, or the link was cut short.")
    return File(name.decode(errors="replace"), data)
