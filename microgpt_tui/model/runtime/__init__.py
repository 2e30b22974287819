"""Run a recorded model: the compiled loops that train it, evaluate it and sample from it."""
