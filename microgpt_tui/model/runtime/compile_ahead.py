"""On the very first start, compile the other precision too, in a process of its own, so that no later run waits."""

import contextlib
import functools
import subprocess
import sys

from ...engine import cache

PROGRAM = """
from microgpt_tui.model.model import built_in
from microgpt_tui.model.runtime.network import Network
from microgpt_tui.model.recording.recording import record_model
from microgpt_tui.shape import Shape

for precision in {precisions}:
    Network(record_model(built_in(), Shape(vocab_size=2)), precision).warm_up()
"""


@functools.cache
def start(own_precision: int) -> None:
    """Start that process. The caller compiles only the loops that it needs, so its own precision comes last."""
    if cache.claim_first_start():
        program = PROGRAM.format(precisions=(32, 64) if own_precision == 64 else (64, 32))
        nowhere = subprocess.DEVNULL
        with contextlib.suppress(OSError):
            subprocess.Popen([sys.executable, "-P", "-c", program], stdin=nowhere, stdout=nowhere, stderr=nowhere)
