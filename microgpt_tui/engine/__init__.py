"""Scalar autograd: define a graph on `Value`s, record it once, replay it compiled. Knows nothing of GPTs."""
