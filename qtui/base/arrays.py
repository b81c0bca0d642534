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
