"""A talk as a list of stops."""
