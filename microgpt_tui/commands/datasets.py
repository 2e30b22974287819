"""The `microgpt-tui datasets` command."""

from argparse import Namespace

from ..data.sources import BUILT_IN


def main(_: Namespace) -> int:
    for name, about in BUILT_IN.items():
        print(f"{name:16}{about}")
    return 0
