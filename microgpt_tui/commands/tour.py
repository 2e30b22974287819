"""`microgpt-tui tour`"""

from argparse import Namespace

from ..screen.tour.script import BUILT_IN


def main(_: Namespace) -> int:
    print(BUILT_IN.read_text(encoding="utf-8"), end="")
    return 0
