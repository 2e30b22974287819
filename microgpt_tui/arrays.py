"""The kinds of array that the layers hand to each other."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]


class Documents(NamedTuple):
    """Documents as one stream of tokens, with a boundary token before, between and after them."""

    tokens: Ints  # int32
    starts: Ints  # int64 [document + 1] where each boundary stands

    @property
    def size(self) -> int:
        return len(self.starts) - 1
