"""Array operations that are fast on millions of rows."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def bounds(points: Array) -> Array:
    """The (2, 3) lowest and highest coordinates. Column by column is ten times as fast as `axis=0`."""
    return np.array([[column.min() for column in points.T], [column.max() for column in points.T]], "f8")
