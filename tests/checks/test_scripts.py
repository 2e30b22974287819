"""`check` on a script of our own, with one planted change at a time. `# here` marks the line that it must name."""

import re
from pathlib import Path

import pytest

from microgpt_tui.scripts import child
from tests.scripts.edited import script
from tests.support import command, refusal, serving

pytestmark = pytest.mark.no_compiled_code

BACKWARD = ("loss.backward()", "loss.backward()  # here")
PREDICT = ("letter, past):", "letter, past):  # here")
LEAKY = ("def leaky(self):", "def leaky(self):  # here")
LEAKY_RESULT = "Scalar(slope * self.data, [(self, slope)])"
OUTPUT = '    net["output"] = '
SKIP_KEY = ("for rows in net.values() for", 'for name, rows in net.items() if name != "key" for')
KEY = ('("query", "key", "value")}', '("query", "key", "value")}  # here')


def findings(output, label):
    return re.findall(rf"^  {label} +(.*)", output, re.MULTILINE)


PLANTED = {
    "a wrong slope": (
        [LEAKY, ("[(self, slope)]", "[(self, 1.0)]")],
        "error",
        r"Scalar.leaky, line @: at x = -0.5 its slope is 1.000, but the true one is 0.100",
    ),
    "a wrong power": (
        [("power):", "power):  # here"), ("** (power - 1)", "** power")],
        "error",
        r"Scalar.__pow__, line @: at x = .* and power = .* its slope is",
    ),
    "a wrong slope in a function": (
        [
            (
                "def table(",
                "def bend(x):  # here\n    return Scalar(math.tanh(x.data), [(x, 1 - x.data**2)])\n\n\ndef table(",
            ),
            ("(a + b).leaky()", "bend(a + b)"),
        ],
        "error",
        r"bend, line @: at x = -0.5 its slope is 0.750, but the true one is 0.786",
    ),
    "a subtraction that is not swapped": (
        [("__rsub__(self, other):", "__rsub__(self, other):  # here"), ("self * -1 + other", "self + -other")],
        "error",
        r"Scalar.__rsub__, line @: 3 - 0.5 gives -2.5, and not 2.5",
    ),
    "= for +=": (
        [("backward(self):", "backward(self):  # here"), ("source.grad +=", "source.grad =")],
        "error",
        r"backward, line @: a value that is used twice .* the true one is 56",
    ),
    "an unused matrix": (
        [(OUTPUT, f'    net["spare"] = table(2, 2)  # here\n{OUTPUT}')],
        "error",
        r"spare, line @: the loss never reaches this",
    ),
    "a matrix that is left out": (
        [SKIP_KEY, KEY, ("WIDTH = 6", "WIDTH = 6  # LoRA would freeze some.")],
        "error",
        r"key, line @: the optimiser leaves this out",
    ),
    "gradients that are not cleared": (
        [BACKWARD, ("            weight.grad = 0.0\n", "")],
        "error",
        r"line @: gradients are never cleared",
    ),
    "the answer as input": (
        [BACKWARD, ("codes[place], past", "codes[place + 1], past")],
        "error",
        r"predict, line @: the model is given the token that it must predict",
    ),
    "a softmax that does not divide": (
        [("def softmax(scores):", "def softmax(scores):  # here"), ("sum(powers) ** -1", "(sum(powers) + 1) ** -1")],
        "error",
        r"softmax, line @: attention over 4 tokens adds up to 0\.\d+",
    ),
    "no positions": (
        [PREDICT, ('net["places"][place]', "[0] * WIDTH"), ('    net["places"] = table(CONTEXT, WIDTH)\n', "")],
        "error",
        r"predict, line @: it is blind to order",
    ),
    "large first weights": (
        [BACKWARD, ("gauss(0, 0.2)", "gauss(0, 1.5)")],
        "error",
        r"line @: the first loss is \d+\.\d+, but guessing among 12 tokens gives 2.48",
    ),
    "going uphill": ([BACKWARD, ("-= 0.7", "+= 0.01")], "error", r"line @: it does not learn"),
    "a crash": ([("        loss.backward()", "        loss.backwards()  # here")], "error", r"line @: AttributeError"),
    "a question": ([("random.seed(3)", "input()  # here")], "error", r"line @: EOFError"),
    "a syntax error": ([("WIDTH = 6", "WIDTH = = 6  # here")], "error", r"line @: SyntaxError"),
    "a stop of the gradient": (
        [("    def leaky(", "    def detach(self):  # here\n        return Scalar(self.data)\n\n    def leaky(")],
        "remark",
        r"Scalar.detach, line @: it stops the gradient",
    ),
    "rounding": (
        [
            (
                "    def leaky(",
                "    def snap(self):  # here\n        return Scalar(round(self.data), [(self, 1)])\n\n    def leaky(",
            )
        ],
        "remark",
        r"Scalar.snap, line @: it passes the gradient straight through",
    ),
    "a part of the gradient that is dropped": (
        [PREDICT, ("(a + b).leaky()", "(a + b).leaky() * (1 + a.data)")],
        "remark",
        r"predict, line @: a part of the gradient is stopped",
    ),
    "a matrix that is frozen": (
        [SKIP_KEY, KEY, ("    for step in", "    # The keys are frozen.\n    for step in")],
        "remark",
        r"key, line @: the optimiser leaves this out",
    ),
    "a bigram": (
        [
            PREDICT,
            ("    past.append(", '    return times(net["output"], state)\n    past.append('),
            ('("query", "key", "value")', "()"),
        ],
        "remark",
        r"predict, line @: it looks at no earlier token",
    ),
    "a low rate": ([BACKWARD, ("-= 0.7", "-= 0.03")], "remark", r"line @: it learns slowly"),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_change_is_found_with_its_line_and_evidence(name):
    edits, severity, expected = PLANTED[name]
    result = command("check", script(*edits))
    source = Path("gpt.py").read_text(encoding="utf-8")
    line = source[: source.index("# here")].count("\n") + 1
    assert any(re.match(expected.replace("@", str(line)), each) for each in findings(result.stdout, severity)), (
        result.stdout
    )
    assert result.returncode == (severity == "error"), result.stdout


HARMLESS = {
    "nothing": [],
    "dropout": [("(a + b).leaky()", "(a + b).leaky() * (random.random() > 0.05)")],
    "a guarded log": [
        ("math.log(self.data), [(self, 1 / self.data)]", "math.log(x := max(self.data, 1e-9)), [(self, 1 / x)]")
    ],
    "a matrix of zeros": [
        (OUTPUT, f'    net["value"] = [[Scalar(0.0) for _ in row] for row in net["value"]]\n{OUTPUT}')
    ],
    "a backward for each position": [
        ("        loss.backward()\n", ""),
        ("        loss = sum(surprises) * (1 / len(surprises))\n", "        loss = surprises[0]\n"),
        (
            "[place + 1]].log())\n",
            "[place + 1]].log())\n            (surprises[-1] * 0.2).backward()\n            past = []\n",
        ),
    ],
    "clearing just before backward": [
        ("            weight.grad = 0.0\n", ""),
        (
            "        loss.backward()",
            "        for weight in weights:\n            weight.grad = 0.0\n        loss.backward()",
        ),
    ],
}


@pytest.mark.parametrize("name", HARMLESS)
def test_right_code_has_no_finding(name):
    result = command("check", script(*HARMLESS[name]))
    assert result.stdout.startswith("gpt.py: 0 errors, 0 remarks\n  in order"), result.stdout
    assert len(findings(result.stdout, "in order")[0].split("; ")) == 10
    assert (result.returncode, result.stderr) == (0, "")


def test_a_model_that_takes_a_whole_document_still_has_its_derivatives_checked():
    wrong = ("[(self, slope)]", "[(self, 1.0)]")
    whole = ("predict(net, place, codes[place], past)", "predict(net, [place], [codes[place]], past)")
    unpacked = ("    state = [a + b", "    [place], [letter] = place, letter\n    state = [a + b")
    output = command("check", script(wrong, whole, unpacked)).stdout
    assert "Scalar.leaky" in findings(output, "error")[0]
    assert "no function was found" in findings(output, "not checked")[0]


def test_words_after_two_dashes_are_the_scripts_own():
    assert "it took only one step" in command("check", script(), "--", "1").stdout
    assert "without a call of backward" in command("check", script(), "--", "0").stdout


def test_several_files_get_a_row_each_even_if_one_cannot_be_read():
    wrong = script(("[(self, slope)]", "[(self, 1.0)]"), name="b/gpt.py")
    result = command("check", script(name="a/gpt.py"), wrong, "c/gpt.py")
    rows = [line.split() for line in result.stdout.splitlines()[-3:]]
    assert rows == [["a/gpt.py", "0", "0", "0"], ["b/gpt.py", "1", "0", "0"], ["c/gpt.py", "1", "0", "0"]]
    assert result.returncode == 1
    assert "no such file" in refusal("check", "c/gpt.py")


def test_a_script_reads_its_own_folder_and_changes_nothing_there():
    chores = """
import os, pathlib, shutil
from beside import FACTOR
assert open("log.txt").read() == "old" and FACTOR == 2
open("log.txt", "a").write(" and new")
assert pathlib.Path("log.txt").read_text() == "old and new"
os.makedirs("out/deep", exist_ok=True)
os.makedirs("runs", exist_ok=True)
pathlib.Path("out/deep/x").write_text("x")
os.replace("out/deep/x", "runs/best.json")
assert open("runs/best.json").read() == "x" and os.path.exists("out/deep")
os.close(os.open("raw", os.O_CREAT | os.O_WRONLY))
os.rename("log.txt", "log.old")
os.remove("beside.py")
shutil.rmtree("runs")
"""
    name = script(("random.seed(3)", chores), name="mine/gpt.py")
    Path("mine/runs").mkdir()
    for path, text in {"log.txt": "old", "beside.py": "FACTOR = 2", "runs/best.json": "best"}.items():
        Path("mine", path).write_text(text)

    def content():
        return {path: path.is_file() and path.read_text() for path in Path("mine").rglob("*")}

    before = content()
    assert command("check", name).stdout.startswith("mine/gpt.py: 0 errors")
    assert content() == before


@pytest.mark.parametrize("case", ["new", "cut off", "there already"])
def test_only_a_new_and_complete_download_is_kept(case):
    if case == "there already":
        Path("words.txt").write_text("mine")
    with serving(b"owl", {"Content-Length": 99} if case == "cut off" else {}) as (address, _):
        download = f"import urllib.request\nurllib.request.urlretrieve('http://{address}/', 'words.txt')"
        result = command("check", script(("random.seed(3)", f"{download}\nassert open('words.txt').read() == 'owl'")))
    assert result.returncode == (case == "cut off"), result.stdout
    kept = {path.name: path.read_text() for path in Path().glob("words*")}
    assert kept == {"new": {"words.txt": "owl"}, "cut off": {}, "there already": {"words.txt": "mine"}}[case]


@pytest.mark.slow
def test_an_endless_loop_is_stopped_with_its_line_but_waiting_does_not_count(monkeypatch):
    monkeypatch.setattr(child, "LIMIT", child.LIMIT._replace(seconds=3))
    assert command("check", script(("random.seed(3)", "import time; time.sleep(4)"))).returncode == 0
    assert re.search(
        r"line 12: still running after 3 s", command("check", script(("random.seed(3)", "while True: pass"))).stdout
    )


def test_what_a_script_raises_reaches_the_terminal_as_text():
    output = command("check", script(("random.seed(3)", r"raise ValueError('\x1b[2J')"))).stdout
    assert "ValueError" in output and "\x1b" not in output


@pytest.mark.slow
def test_the_original_has_no_finding(original_script):
    result = command("check", original_script)
    assert "0 errors, 0 remarks" in result.stdout and "derivatives" in findings(result.stdout, "in order")[0]
