"""A mistake gets the user's own file, the line and a plain reason. `# here` marks the line."""

import re

import psutil
import pytest

from microgpt_tui.api import Shape
from microgpt_tui.errors import UserError
from microgpt_tui.model.model import Model
from microgpt_tui.model.recording import child_process
from microgpt_tui.model.recording.recording import record_model

from .edits import LAST_MATRIX, LOGITS, LOSS, REORDERED, edited

SHAPE = Shape(vocab_size=7, n_embd=8, n_head=2, block_size=6)
ATTENTION = "attention(w, layer, shape.n_head, rmsnorm(x), memory)"
HIDDEN = "    hidden = named"
MATRICES = ("-> dict[str, Matrix]:", "-> dict[str, Matrix]:  # here")
LOSSES = ("-> Iterator[Value]:", "-> Iterator[Value]:  # here")


def in_mlp(line):
    return edited((HIDDEN, f"    {line}  # here\n{HIDDEN}"))


MISTAKES = {
    "syntax": (in_mlp("x = = 1"), "SyntaxError: invalid syntax"),
    "indentation": (in_mlp("  x = 1"), "IndentationError"),
    "a name": (in_mlp("x = gelu(x)"), "NameError: name 'gelu' is not defined"),
    "a method": (in_mlp("x[0].gelu()"), "'Value' object has no attribute 'gelu'"),
    "a matrix that is not there": (in_mlp('w["bias"]'), "KeyError: 'bias'"),
    "an import": (edited(append="import no_such_module  # here\n"), "No module named 'no_such_module'"),
    "exit": (in_mlp("raise SystemExit(3)"), "SystemExit: 3"),
    "an interrupt": (in_mlp("raise KeyboardInterrupt"), "KeyboardInterrupt"),
    "input": (in_mlp("input()"), "EOFError"),
    "recursion": (in_mlp("mlp(w, layer, x)"), "RecursionError"),
    "a crash": (in_mlp("import os; os.abort()"), "Python ended with status -6"),
    "a dot of two lengths": (in_mlp("dot(x, x[1:])"), "equal lengths, not 8 and 7"),
    "a sum of two lengths": (
        edited(("strict=True)]", "strict=True)]  # here"), (HIDDEN, f"    add(x, x[1:])\n{HIDDEN}")),
        r"called from lines \d+, \d+, \d+\): these vectors need equal lengths",
    ),
    "an empty list": (in_mlp("total([])"), "list of Values is empty"),
    "a branch": (in_mlp("if x[0] > 0: x = x[::-1]"), "cannot branch on a Value.*a if x > 0 else b"),
    "sorting": (in_mlp("sorted(range(8), key=lambda i: x[i])"), r"or sort by it.*top_k\(xs, k\)"),
    "a filter": (in_mlp("[u for u in x if u > 0]"), "cannot branch on a Value"),
    "a number": (in_mlp("__import__('numpy').exp([float(x[0])])"), r"write x.exp\(\), not float"),
    "data": (in_mlp("x[0].data"), r"x.detach\(\)"),
    "a choice between words": (in_mlp("'a' if x[0] > 0 else 'b'"), "between numbers.* a str and a str"),
    "a choice between lengths": (in_mlp("x if x[0] > 0 else x[1:]"), "a list of 8 and a list of 7"),
    "a choice that appends": (in_mlp("seen = []; seen.append(1) if x[0] > 0 else None"), "changes a list"),
    "a choice with attention on one side": (
        edited((f"add(x, {ATTENTION})", f"add(x, {ATTENTION}) if x[0] > 0 else x  # here")),
        "changes a list, a dict or a variable",
    ),
    "a token for a word": (
        edited(("    meaning = ", '    list("abcdefg")[token]  # here\n    meaning = ')),
        "a number or a row from a list, but not a str",
    ),
    "a pick by a weight": (in_mlp("x[x[0]]"), r"only a token or a plain number can be an index.*top_k"),
    "a dropout of all": (in_mlp("__import__('microgpt_tui.api').api.dropout(x, 1)"), "from 0 up to 1"),
    "a seed": (in_mlp("__import__('random').Random(0).random()"), "every document's draws alike"),
    "an update without a rate": (edited(append="def update_weight(w, g):  # here\n    return w\n"), "must be update_w"),
    "state without a first value": (
        edited(append="def update_weight(w, g, step, rate, m=None):  # here\n    return w, m\n"),
        "with its first value",
    ),
    "state that is not returned": (
        edited(append="def update_weight(w, g, step, rate, m=0):  # here\n    return w - g\n"),
        "must return the new weight, m",
    ),
    "a rate on one path only": (
        edited(append="def rate_at(step, steps, lr):  # here\n    if step < 5:\n        return lr\n"),
        "rate_at must return the rate, on every path",
    ),
    "a loop in a rate": (
        edited(append="def rate_at(step, steps, lr):\n    while step > 9:  # here\n        step -= 9\n    return lr\n"),
        "over 256 paths",
    ),
    "noise in an update": (
        edited(append="import random\ndef update_weight(w, g, step, rate):\n    return w + random.random()  # here\n"),
        "only losses can draw",
    ),
    "a pick from too few": (
        edited(("    meaning = ", '    pick(w["wpe"][0][:3], token)  # here\n    meaning = ')),
        "each of the 7 tokens, not 3",
    ),
    "too few logits": (
        edited((f"{LOGITS})  #", '[dot(row, x) for row in w["wpe"]])  # here'), (LOSS, "total(logits)")),
        "there are 6 logits, but one is needed for each of the 7 tokens",
    ),
    "no logits, and no softmax to find them by": (
        edited(LOSSES, ('named("logits"', 'named("scores"'), (LOSS, "(1 - pick(logits, following)) ** 2")),
        r'named\("logits", scores\)',
    ),
    "return for yield": (edited(LOSSES, (f"yield {LOSS}", f"return {LOSS}")), "yields nothing"),
    "too few losses": (edited(LOSSES, ("pairwise(tokens)", "pairwise(tokens[1:])")), "6 positions, but it yields 5"),
    "endless losses": (edited(append="    while True: yield logits[0] * 2  # here\n"), "yields more"),
    "a number as a loss": (edited((LOSS, "1.0  # here")), "not a float"),
    "a weight as a loss": (edited(LOSSES, (LOSS, 'w["wte"][0][0]')), "must be a new Value"),
    "wrong parameters": (edited(append="def losses(w):  # here\n    yield\n"), "takes 1 positional argument"),
    "a fraction of a row": (edited(MATRICES, ("(4 * width, width)", "(width / 2, width)")), "whole numbers.* 4.0 by 8"),
    "a reserved name": (
        edited(MATRICES, (LAST_MATRIX, '    return sizes | {"history.loss": (1, 1)}\n')),
        "cannot be the name",
    ),
    "too many weights": (
        edited(MATRICES, ("(4 * width, width)", "(10**6, 10**6)")),
        r"about [\d,.]+ GB, over the limit",
    ),
    "the answer as input": (
        edited(
            ("shape, token, position, memory)\n", "shape, following, position, memory)\n"),
            ("# row `token` of wte", "# here"),
        ),
        "looks at the token that it must predict",
    ),
    "the answer as input, with all logits first": (
        REORDERED["all logits first"].replace("tokens[:-1]", "tokens[1:]").replace("# row `token` of wte", "# here"),
        "looks at the token that it must predict",
    ),
    "a loss that looks further": (edited((LOSS, "pick(logits, tokens[-1]) * 2  # here")), "at no later one"),
}


def message_of(source):
    with pytest.raises(UserError) as caught:
        record_model(Model("mine.py", source), SHAPE)
    return str(caught.value)


def marked_line(source):
    return source[: source.index("# here")].count("\n") + 1


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_told_by_its_line(name):
    source, reason = MISTAKES[name]
    message = message_of(source)
    assert re.match(rf"mine\.py, line {marked_line(source)}\b", message), message
    assert re.search(reason, message) and "\n" not in message, message


GENERATORS = """
import os, random, secrets, time
import numpy as np
seeded = random.Random(1)
numpy_seeded = np.random.default_rng(1)
numpy_unseeded = np.random.default_rng()
legacy = np.random.RandomState(1)
chosen = np.random.Generator(np.random.Philox(1))
"""


@pytest.mark.parametrize(
    "draw",
    [
        "random.shuffle(x)",
        "seeded.sample(x, 2)",
        "secrets.randbelow(5)",
        "np.random.rand(3)",
        "numpy_seeded.binomial(1, 0.5)",
        "numpy_unseeded.random()",
        "np.random.default_rng().normal()",
        "legacy.permutation(3)",
        "chosen.integers(3)",
    ],
)
def test_a_draw_that_cannot_be_noise_is_refused_with_its_line(draw):
    source = in_mlp(draw) + GENERATORS
    assert re.match(rf"mine\.py, line {marked_line(source)}\b.*drawn only once.*top level", message_of(source))


def test_a_draw_through_another_library_is_refused_too():
    source = edited(LOSSES, (HIDDEN, f"    np.random.mtrand.rand()\n{HIDDEN}"), append=GENERATORS)
    assert re.match(rf"mine\.py, line {marked_line(source)}\b.*drawn only once", message_of(source))


@pytest.mark.parametrize(
    ("top_level", "line"),
    [
        ("noise = numpy_unseeded.random()", "x = [part * noise for part in x]"),
        ("noise = random.Random().random()", "x = [part + noise for part in x]"),
        ("", "x = [part * time.time_ns() for part in x]"),
        ("order = numpy_unseeded.permutation(4000) % 8", "x = [x[i] * 2 for i in order][:8]"),
    ],
)
def test_a_file_that_records_differently_twice_is_refused(top_level, line):
    source = in_mlp(line) + GENERATORS + top_level
    assert re.match(rf"mine\.py, line {marked_line(source)}\b.*something else each time", message_of(source))


def test_other_first_weights_or_lists_each_time_are_refused():
    first_weights = edited(MATRICES, ("(4 * width, width)", "(4 * width, width, std)"))
    lists = edited(LOSSES, (HIDDEN, f"    total([x[i] for i in order])\n{HIDDEN}"))
    for source in (first_weights, lists):
        source += GENERATORS + "std = numpy_unseeded.random()\norder = numpy_unseeded.permutation(99) % 8"
        assert re.match(rf"mine\.py, line {marked_line(source)}\b.*something else each time", message_of(source))


def test_a_file_that_is_no_model_says_where_to_start():
    assert message_of("") == "mine.py: it must define matrices(shape); microgpt-tui model prints a file to start from"


@pytest.mark.parametrize(
    ("line", "limit", "reason"),
    [
        ("while True: pass", "time", "is it an endless loop"),
        ("while True: x[0] * 2", "time", "is it an endless loop"),
        ("10**10**10", "time", "is it an endless loop"),
        ("[bytearray(b'x' * 10**6) for _ in iter(int, 1)]", "memory", "more memory than the limit"),
        ("b'x' * 2_000_000_000", "memory", "more memory than the limit"),
    ],
)
@pytest.mark.slow
def test_time_and_memory_are_bounded_and_nothing_is_left_running(line, limit, reason, monkeypatch):
    if limit == "time":
        monkeypatch.setattr(child_process, "MIN_SECONDS", 2)
    else:
        monkeypatch.setattr(child_process, "MAX_RECORDING_BYTES", 2e8)
    before = set(psutil.Process().children())
    source = in_mlp(line)
    message = message_of(source)
    assert re.match(rf"mine\.py, line {marked_line(source)}\b.*{reason}", message), message
    assert not psutil.wait_procs(set(psutil.Process().children()) - before, timeout=20)[1]


def test_what_a_model_prints_is_kept_apart_and_bounded(capfd):
    source = in_mlp("print('x' * 999, x[0]); import os; os.write(1, b'raw'); os.write(2, b'raw')")
    printed = record_model(Model("mine.py", source), SHAPE).printed
    assert re.search(r"x Value\(node \d+\)\n$", printed) and len(printed) == 4000
    assert capfd.readouterr() == ("", "")
