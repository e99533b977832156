import numpy as np
import pytest

from psrviz.web.packing import pack
from tests.pages.scenes import unpack


def test_a_repeated_part_is_sent_once():
    part = {"values": list(range(1000))}
    packed = pack([dict(part) for _ in range(50)])
    assert unpack(packed) == [part] * 50
    assert packed.count(b"999") == 1


@pytest.mark.parametrize("fill", [0, np.nan])
@pytest.mark.parametrize("share", [0, 0.1, 0.9])
def test_a_matrix_comes_back_and_a_sparse_one_is_small(fill, share):
    rng = np.random.default_rng(0)
    matrix = np.where(rng.random((40, 50)) < share, rng.random((40, 50)), fill)
    np.testing.assert_allclose(unpack(pack([matrix]))[0], matrix, rtol=1e-6)
    assert (len(pack([matrix])) < 2 * matrix.size) == (share < 0.5)
