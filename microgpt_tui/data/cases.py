"""Documents of a task, and which of them a model answers correctly."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ints, ranges
from .tasks import Task
from .tokenizer import Tokenizer


class Cases:
    def __init__(self, texts: list[str], task: Task, tokenizer: Tokenizer, block_size: int) -> None:
        self.texts = texts
        self.documents = tokenizer.documents(texts)
        starts = self.documents.starts
        lengths = self.documents.lengths
        self._fits = lengths <= block_size
        predicted = lengths.clip(max=block_size)
        # `_case`, `_target` and `_is_in_answer` have an entry for each prediction.
        self._case = np.repeat(np.arange(len(texts)), predicted)
        positions = ranges(0, predicted)
        self._target = self.documents.tokens[starts[self._case] + positions + 1]
        self._is_in_answer = positions >= task.question_lengths(texts)[self._case]

    def are_right(self, guesses: Ints) -> NDArray[np.bool_]:
        """Tell for each case whether every letter of the answer, and then its end, is the model's likeliest."""
        is_right: NDArray[np.bool_] = self._fits.copy()
        is_right[self._case[self._is_in_answer & (guesses != self._target)]] = False
        return is_right
