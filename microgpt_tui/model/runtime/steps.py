"""What goes into a stretch of training steps, and what comes out."""

from typing import NamedTuple

from ...arrays import Documents, Floats

DIVERGED = 745.0  # beyond this loss a probability is 0 in float64, and the original stops at log(0)


class Batches(NamedTuple):
    documents: Documents  # of all the steps, in order
    size: int
    n_shards: int  # parts of a batch, each with a gradient of its own. Their sum is taken in a fixed order


class Updates(NamedTuple):
    kernel: int  # the optimiser's
    state: Floats  # from `Network.optimizer_memory`; it is changed in place
    step: int  # how many updates have been made before these
    rates: Floats  # one for each update
    weight_decay: float


class Steps(NamedTuple):
    losses: Floats  # [step]
    document_losses: Floats  # [step, document of the batch] the mean of its tokens' losses
    diverged: bool  # whether the step after these does
