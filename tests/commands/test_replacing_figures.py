"""A figure replaces only one that the same command wrote."""

import shutil
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from microgpt_tui.experiments.experiment import Experiment
from microgpt_tui.figures.origin import is_free_for_comparison, is_free_for_slide
from microgpt_tui.figures.writing import write_comparison
from tests.support import FIXTURES, command, plan_of, refusal

KINDS = ["svg", "png", "pdf"]


def comparison(path):
    results = Experiment([plan_of(steps=5)], 1, with_curves=True).run(lambda: False, lambda _: None)
    write_comparison(results, path)
    return path


@pytest.mark.parametrize("kind", KINDS)
def test_compare_knows_its_own_figure_from_other_files(kind):
    path = comparison(Path(f"a.{kind.upper()}"))
    assert is_free_for_comparison(path)
    content = path.read_bytes()
    path.write_bytes(b"%PDF-1.5\n a paper that includes it: " + content)
    assert not is_free_for_comparison(path) and not is_free_for_slide(path)
    Figure().savefig(path)
    assert not is_free_for_comparison(path) and not is_free_for_slide(path)
    Figure((12.8, 7.2), 150).savefig(path)
    assert not is_free_for_comparison(path) and is_free_for_slide(path)
    path.write_bytes(b"")
    assert is_free_for_comparison(path)


def test_a_pdf_with_notes_added_is_kept():
    path = comparison(Path("a.pdf"))
    path.write_bytes(path.read_bytes() + b"99 0 obj\n<< /Type /Annot >>\nendobj\n%%EOF\n")
    assert not is_free_for_comparison(path)


def test_compare_replaces_an_svg_of_the_last_release():
    shutil.copy(FIXTURES / "comparison-0.2.0.svg", "a.svg")
    assert command("compare", "--steps", 5, "--seeds", 1, "--figure", "a.svg").returncode == 0
    assert b"microgpt-tui compare" in Path("a.svg").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "name"),
    [(["compare", "--figure", "paper.pdf"], "paper.pdf"), (["figures", ".", "--format", "pdf"], "05_summary.pdf")],
)
def test_another_file_is_refused_before_training(arguments, name):
    Path(name).write_bytes(b"%PDF-1.5 my thesis")
    assert f"would replace {name}" in refusal(*arguments, "--steps", 5_000_000)
    assert Path(name).read_bytes() == b"%PDF-1.5 my thesis"
