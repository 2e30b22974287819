"""The colours that all figures share."""

BLUE = "#0b62a4"
ORANGE = "#c85a00"
GREY = "#666666"
