"""What goes into a stretch of training steps, and what comes out."""

from typing import NamedTuple

from ...arrays import Documents, Floats

DIVERGED = 745.0  # beyond this loss a probability is 0 in float64, and the original stops at log(0)


class Batches(NamedTuple):
    documents: Documents  # of all the steps, in order
    size: int
    n_shards: int  # parts of a batch, each with a gradient of its own. Their sum is taken in a fixed order
    first_document: int  # how many the run has read before these; each document's noise follows from its number


class Updates(NamedTuple):
    kernel: int  # the address of the optimiser's loop
    n_weights: int
    state: Floats  # [array, weight] the optimiser's, with padding; it is changed in place
    shared: Floats  # [update, number] what the optimiser's rule works out once for all weights
    trainable: Floats  # [1, weight] 0 for a weight that is frozen; it has no row if none is
    clip: float  # the longest that a step's gradient may be; 0 is no limit


class Steps(NamedTuple):
    losses: Floats  # [step]
    document_losses: Floats  # [step, document of the batch] the mean of its tokens' losses
    diverged: bool  # whether the step after these does
