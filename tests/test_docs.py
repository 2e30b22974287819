"""The manual's examples work, and it names every flag and key."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from microgpt_tui import api, cli
from microgpt_tui.model.variants import VARIANTS
from microgpt_tui.probes.facts import FACTS
from microgpt_tui.screen.tour import script
from microgpt_tui.screen.views import VIEWS
from tests.scripts import edited
from tests.support import COMMAND, ROOT, command, slow_if
from tests.terminal.emulator import Terminal

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
WITH_LONG_TRAININGS = {"commands.md", "long-runs.md", "talks.md"}
DEFINITION = f'microgpt-tui() {{ {shlex.join(COMMAND)} "$@"; }}; set -o pipefail; '


def text(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.S)


@pytest.mark.parametrize(
    "page", [slow_if(page in WITH_LONG_TRAININGS, page) for page in PAGES if blocks(page, "sh") and page != "README.md"]
)
def test_the_examples_run(page):
    if page == "scripts.md":
        for name in ("microgpt.py", "with_gelu.py"):
            edited.script(edited.HUNDREDS, ("0.7 *", "0.05 *"), name=name)
    for line in "".join(blocks(page, "sh")).splitlines():
        if re.match(r"microgpt-tui( --|$)", line):
            with Terminal(program=["bash", "-c", DEFINITION + line]) as terminal:
                terminal.wait("1/20" if "--tour" in line else r"step [1-9]\d*/")
                terminal.press("ctrl+c")
                assert terminal.finish() == 0
        else:
            subprocess.run(["bash", "-c", DEFINITION + line], check=True, capture_output=True)
    for code in blocks(page, "python"):
        subprocess.run([sys.executable, "-c", code], check=True)
    for tour in blocks(page, "toml"):
        Path("tour.toml").write_text(tour, encoding="utf-8")
        assert script.read(Path("tour.toml"))


def test_the_worked_change_to_the_model_learns():
    source = command("model").stdout
    for old, new in re.findall(r"((?:^-.*\n)+)((?:^\+.*\n)+)", blocks("models.md", "diff")[0], re.M):
        old, new = (re.sub(r"(?m)^.", "", lines) for lines in (old, new))
        assert source.count(old) == 1
        source = source.replace(old, new)
    Path("my_gpt.py").write_text(source, encoding="utf-8")
    result = command("train", "--model", "my_gpt.py")
    loss = float(result.stderr.split()[-1])
    assert "num params: 4208" in result.stdout and f"{loss:.3f}" in text("models.md")


def test_the_manual_lists_the_whole_api_and_every_variant():
    assert not [name for name in [*api.__all__, *VARIANTS] if f"`{name}" not in text("models.md")]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert heading in [title.lower().replace(",", "").replace(" ", "-") for title in titles]


def test_every_flag_key_and_word_of_a_tour_is_in_the_manual():
    parser = cli.build_parser()
    helps = [parser.format_help(), *(p.format_help() for p in parser._subparsers._group_actions[0].choices.values())]
    flags = set(re.findall(r"^  (--[\w-]+)", os.linesep.join(helps), re.M)) - {"--version"}
    assert len(flags) > 25 and not [flag for flag in flags if flag not in text("commands.md")]
    for view in VIEWS.values():
        row = next(line for line in text("dashboard.md").splitlines() if line.startswith(f"| {view.name} |"))
        letters = [binding.key for shortcut in view.shortcuts for binding in shortcut.bindings]
        assert not [key for key in letters if len(key) == 1 and f"`{key}`" not in row]
    assert not [
        word for word in [*script.STOP_KEYS, *(f"{{{name}}}" for name in FACTS)] if f"`{word}`" not in text("talks.md")
    ]


def test_the_worked_view_works(tmp_path):
    shutil.copytree(ROOT / "microgpt_tui", "microgpt_tui")
    views = Path("microgpt_tui/screen/views")
    (views / "sizes").mkdir()
    (views / "sizes/__init__.py").write_text(blocks("architecture.md", "py")[0])
    listed = (views / "__init__.py").read_text().replace("RUNS)", "RUNS, SIZES)")
    (views / "__init__.py").write_text(listed.replace("from .data", "from .sizes import SIZES\nfrom .data"))
    with Terminal("--pace", "max") as terminal:
        terminal.wait("done")
        terminal.open("sizes")
        terminal.wait(r"(?s)Deviations.*wte +0\.\d{3} █.*o sort")
        terminal.press("o")
        terminal.wait(lambda: (found := re.findall(r" (0\.\d{3}) █", terminal.text)) == sorted(found, reverse=True))
