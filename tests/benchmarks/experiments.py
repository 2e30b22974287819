"""`compare`, start to end, with its peak memory."""

from microgpt_tui.model.variants import VARIANTS

from .commands import measured

EVERY_VARIANT = "--model", *VARIANTS
EXPERIMENTS = {
    "all variants on 20 seeds": (*EVERY_VARIANT, "--seeds", 20),
    "on 200 seeds": (*EVERY_VARIANT, "--seeds", 200),
    "on 20 seeds, with `--figure`": (*EVERY_VARIANT, "--seeds", 20, "--figure", "figure.png"),
    "two variants of `small` on 3 seeds": ("--preset", "small", "--model", "original", "gelu", "--seeds", 3),
}


def rows(_):
    yield "`compare`", "measured"
    for label, flags in EXPERIMENTS.items():
        yield label, measured("compare", *flags)
