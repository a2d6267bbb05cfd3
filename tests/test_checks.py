import math

import numpy as np
import pytest

from alongside import AlongsideError
from alongside.checks import as_floats, check_number


@pytest.mark.parametrize("point", [(1, 2), [1.0, 2.0], np.array([1, 2], dtype=np.float32)])
def test_a_point_may_be_any_sequence(point):
    assert as_floats("goal", point, ("x", "y")) == (1.0, 2.0)


@pytest.mark.parametrize("point", ["12", {1: 5, 2: 6}, {1, 2}, (1,), (1, 2, 3), (1, math.nan), (1, None), 3])
def test_anything_else_is_named(point):
    with pytest.raises(AlongsideError, match=r"goal must be \(x, y\)"):
        as_floats("goal", point, ("x", "y"))


def test_a_whole_number_beyond_any_float_is_refused():
    for check in (lambda: check_number("a", 10**400, 0), lambda: as_floats("a", [10**400], ("x",))):
        with pytest.raises(AlongsideError, match="finite"):
            check()
