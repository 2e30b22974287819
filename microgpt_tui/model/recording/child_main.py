"""The process in which a user's model runs. It takes one job on standard input, and answers on standard output."""

import faulthandler
import io
import os
import pickle
import signal
import sys
import threading
from dataclasses import replace

from . import draws
from .mistakes import Mistake
from .source_to_tape import RecordedSource

MAX_PRINTED = 4000  # characters


class Tail(io.TextIOBase):
    """A stream that keeps the end of what is written to it."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text[-MAX_PRINTED:])[-MAX_PRINTED:]
        return len(text)


def main() -> None:
    jobs = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    stack_dumps = os.dup(2)
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    printed = Tail()
    sys.stdout = printed
    sys.stderr = printed
    faulthandler.enable(stack_dumps, all_threads=False)
    if hasattr(faulthandler, "register"):  # so that the parent learns on which line it stopped us
        faulthandler.register(signal.SIGTERM, stack_dumps, all_threads=True, chain=True)

    work, seconds = pickle.load(jobs)
    # These two end the process if the parent has gone. The timer works even while the model holds the GIL.
    threading.Thread(target=lambda: (jobs.read(), os._exit(1)), daemon=True).start()
    faulthandler.dump_traceback_later(2 * seconds, exit=True, file=stack_dumps)
    draws.seed()
    try:
        answer = work()
        if isinstance(answer, RecordedSource):
            answer = replace(answer, printed=printed.text)
    except BaseException as error:
        answer = Mistake.of(error)
    pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
    answers.flush()
    os._exit(0)  # without waiting for any threads of the model's


if __name__ == "__main__":
    main()
