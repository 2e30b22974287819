"""The colours that all figures share."""

BLUE = "#0b62a4"
ORANGE = "#c85a00"
GREY = "#666666"
OTHERS = ("#7b3294", "#1b7837", "#b2182b", "#8c6d00", "#008b8b", "#333333")
DASHES = ("-", "--", "-.", ":")  # so that lines differ in print too


def line_style(index: int) -> tuple[str, str]:
    colours = (BLUE, ORANGE, *OTHERS)
    return colours[index % len(colours)], DASHES[(index + index // len(colours)) % len(DASHES)]


def other_run_style(number: int) -> tuple[str, str]:
    """Unlike those of the run shown."""
    return OTHERS[(number - 1) % len(OTHERS)], DASHES[(number - 1) % len(DASHES)]
