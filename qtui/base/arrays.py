"""Short names for the kinds of array in use."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

# An unsigned index spares compiled code the test for counting from the end.
as_index = cast("Callable[[Any], int]", np.uint32)


def top_values(q: Floats) -> Floats:
    """q.max(axis=-1) for four actions, and several times faster."""
    top: Floats = np.maximum(np.maximum(q[..., 0], q[..., 1]), np.maximum(q[..., 2], q[..., 3]))
    return top
