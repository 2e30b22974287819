import os
import sys
from pathlib import Path

import matplotlib
import pytest
from fontTools.ttLib import TTFont

from tests.support import process, refusal

RARE = "\U00016a40"  # a letter of Mro


def install_font(path):
    """One of matplotlib's own fonts under a new name, with its A standing for the rare letter."""
    font = TTFont(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSansMono.ttf"))
    for record in font["name"].names:
        record.string = "Rare"
    font["cmap"].getcmap(3, 10).cmap[ord(RARE)] = "A"
    path.parent.mkdir(parents=True)
    font.save(path)


@pytest.mark.skipif(sys.platform != "linux", reason="installs a font as on Linux")
@pytest.mark.slow
def test_figures_see_a_font_come_and_go_after_matplotlib_made_its_list(tmp_path):
    Path("input.txt").write_text(RARE, encoding="utf-8")
    font = tmp_path / "share" / "fonts" / "rare.ttf"
    words = ["figures", "out", "--steps", 1, "--format", "pdf"]

    def with_list(name):
        return os.environ | {"XDG_DATA_HOME": str(tmp_path / "share"), "MPLCONFIGDIR": str(tmp_path / name)}

    if process(*words, env=with_list("without")).returncode == 0:
        pytest.skip("a font for Mro is installed")
    install_font(font)
    assert process(*words, env=with_list("without")).returncode == 0
    assert b"Rare" in Path("out/02_generated_names.pdf").read_bytes()
    process(*words, "--word", "unknown", env=with_list("with"))
    assert "rare.ttf" in next((tmp_path / "with").glob("fontlist*")).read_text()
    font.unlink()
    assert "no installed font has" in refusal(*words, run=process, env=with_list("with"))
