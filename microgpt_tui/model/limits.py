"""Where training stops making sense."""

DIVERGED = 745.0  # beyond this loss a probability is 0 in float64, and the original stops at log(0)
