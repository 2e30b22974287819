"""Follow the lines of a script's model, as those of a model's file are followed. This is a child process's job."""

from collections.abc import Iterator

from ..engine.recorder import Weights, run
from ..engine.value import Value, Vector
from ..model.lines.calls import RESULT, Pass
from ..model.lines.source import Source
from ..model.lines.tracer import LineTracer
from .anatomy import ModelFunction
from .model_graph import ScriptProgram, SharingRecorder
from .sandbox import Launch
from .vocabulary import Vocabulary


class _Tracer(LineTracer, SharingRecorder):
    outermost_result = RESULT


def trace_script(
    function: ModelFunction,
    vocabulary: Vocabulary,
    matrices: list[str],
    n_inputs: int,
    n_positions: int,
    launch: Launch,
) -> tuple[Source, list[Pass]]:
    script = ScriptProgram(launch, function, vocabulary, matrices)
    tracer = _Tracer(Source(launch.source))
    whole = script.program(tracer)

    def program(w: Weights, tokens: Vector) -> Iterator[Value]:
        losses = whole(w, tokens)
        for _ in range(n_positions):
            with tracer.next_pass():
                loss = next(losses)
            yield loss

    run(program, script.sizes, n_inputs, tracer)
    return tracer.source, tracer.passes
