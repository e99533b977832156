import pytest

from psrviz.data.logs.reading import read_log


@pytest.fixture
def read(tmp_path):
    """Reads a log from a file with the given content."""

    def read(content, name="log", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_log(tmp_path / name, **options)

    return read


def seen(log):
    """Each episode's observations as one text, with ? for one that is missing."""
    return [" ".join(o or "?" for _, o in episode) for episode in log]
